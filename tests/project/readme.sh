#!/bin/bash
# Usage: readme.sh CASE SOURCE_DIR
# Builds the README's example with the README's CMake lines, as a user's project would.
# shellcheck source-path=SCRIPTDIR
here=$(realpath "$(dirname "$0")")
source "$here/harness.sh"
source "$here/consumer.sh"
ln -s "$2" tarn

test_example() {
    block tarn/README.md c >main.c
    # shellcheck disable=SC2119 # It takes no options here.
    cmake_project < <(block tarn/README.md cmake)
    exits 0 build/game
    [[ -f build/tarn/libtarn.a ]] || fail "the default is not static"
    nothing_leaks
}

"test_$1"

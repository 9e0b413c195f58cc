#!/bin/bash
# Usage: readme.sh CASE SOURCE_DIR
# Builds the README's example with the README's CMake lines, as a user's project would.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
ln -s "$2" tarn

# The README's first block of code in a language.
block() {
    awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' tarn/README.md
}

build_and_run() {
    block c >main.c
    {
        echo 'cmake_minimum_required(VERSION 3.21)'
        echo 'project(game C)'
        echo 'add_executable(game main.c)'
        echo 'target_compile_options(game PRIVATE -std=c11 -Wall -Wextra -pedantic -Werror)'
        block cmake
    } >CMakeLists.txt
    exits 0 env -u CFLAGS -u CMAKE_BUILD_TYPE cmake -B build -G Ninja "$@"
    exits 0 cmake --build build
    exits 0 build/game
}

test_example_with_the_static_library() {
    build_and_run
    [[ -f build/tarn/libtarn.a ]] || fail "the default is not static"

    exits 0 ninja -C build -t commands CMakeFiles/game.dir/main.c.o
    for flag in " -D" " -O" " -f" " -m" " -Wconversion" tarn/src; do
        lacks out "$flag"
    done
    exits 0 ninja -C build -t targets all
    lacks out tarn/tests
    lacks out tarn/examples
}

test_example_with_the_shared_library() {
    build_and_run -DTARN_SHARED=ON
    exits 0 readelf -d build/tarn/libtarn.so
    has out NODELETE
    exits 0 nm -D --defined-only build/tarn/libtarn.so
    has out " tarn_pool_get"
    ! grep -v ' tarn_' out || fail "a symbol without the prefix is exported"
}

"test_$1"

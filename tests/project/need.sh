#!/bin/bash
# Usage: need.sh CASE NEED
# Runs the package installer on a PATH of mocks, so that it installs nothing.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

mkdir bin
cp "$2" need
printf 'build present absent\nlint linter\nbuild later\n' >packages.txt
for tool in dirname env grep sed xargs echo; do
    ln -s "$(type -P $tool)" bin/
done

mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# debian UID
debian() {
    mock id "echo $1"
    mock dpkg-query 'case $* in *present | *linter) echo installed ;; *later) echo config-files ;; esac'
    mock apt-get 'echo "apt-get $*"'
}

need() {
    PATH=$PWD/bin ./need "$@"
}

test_installs_only_what_is_missing() {
    debian 0
    exits 0 need build lint
    has err "Installing missing packages: absent later"
    has out "--no-install-recommends absent later"
    exits 0 need lint
    lines out 0
    lines err 0
}

test_uses_sudo_unless_root() {
    debian 1000
    exits 1 need build
    has err "As root, run: apt-get install absent later"
    mock sudo 'echo "sudo $*"'
    exits 0 need build
    has out "sudo apt-get update"
    has out "sudo env DEBIAN_FRONTEND=noninteractive apt-get install"
}

test_stops_if_installing_fails() {
    debian 0
    mock apt-get 'exit 100'
    exits 100 need build
}

test_names_packages_elsewhere() {
    exits 0 need build
    has err "present absent later"
}

test_refuses_an_unknown_purpose() {
    exits 2 need nothing
    has err "no purpose 'nothing'"
}

"test_$1"

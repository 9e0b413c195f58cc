# shellcheck shell=bash
# Sourced by the shell tests, which then run in an empty directory of their own.
set -euo pipefail

scratch=$(mktemp -d)
trap 'chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    tail -n 300 out err >&2
    exit 1
}

# exits STATUS COMMAND... runs a command, and leaves what it printed in the files out and err.
exits() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "${*:2} exited $status, not $1"
}

# has FILE TEXT
has() {
    grep -qF -- "$2" "$1" || fail "$1 lacks: $2"
}

# lacks FILE TEXT
lacks() {
    ! grep -qF -- "$2" "$1" || fail "$1 has: $2"
}

# lines FILE COUNT
lines() {
    (($(wc -l <"$1") == $2)) || fail "$1 does not have $2 lines"
}

#!/bin/bash
# Usage: printers.sh CASE PROGRAM SCRIPT
# The gdb script on stuck.c, live and from a core file.
# shellcheck disable=SC2016
source_file=$(realpath "$(dirname "$0")/stuck.c")
# shellcheck source=tests/project/harness.sh
source "$(dirname "$0")/../../project/harness.sh"
program=$2
gdb=(gdb -nx -batch -iex 'set debuginfod enabled off' -x "$3")
stop=(-ex 'break stop_here' -ex run)
export TARN_CHECK=0

# The place of the await with that comment.
at() {
    echo "$source_file:$(grep -n "// $1\$" "$source_file" | cut -d: -f1)"
}

# Runs gdb with these arguments first, and checks all that it prints.
prints_everything() {
    exits 0 "${gdb[@]}" "$@" -ex 'p *pool' -ex 'p success' -ex 'p failure' -ex 'p timed_out' \
        -ex 'p ready' -ex 'p stale' -ex 'p moment' -ex 'p failed' -ex 'p outer' -ex 'p reply' \
        -ex 'p pool' -ex 'tarn-awaits inner' -ex 'tarn-awaits walker' -ex 'tarn-awaits stale'
    lacks err Python
    has out '$1 = pool "red\x1b[31m" of 24 B: 197 idle, 3 in use, ceiling 256, 200 created'
    has out '$2 = ok 7'
    has out '$3 = failed with 5 (Input/output error)'
    has out '$4 = failed with TARN_TIMED_OUT'
    has out 'ok 7' && grep -qE '^\$5 = .*ok 7' out || fail "the ready task is wrong"
    has out '$6 = stale task'
    has out '$7 = wait for tick 1'
    has out '$8 = promise, failed with 5'
    has out "\$9 = load at $(at load), pending"
    has out '$10 = promise, pending'
    grep -qE '^\$11 = 0x[0-9a-f]+ pool "red' out || fail "the pointer is wrong"
    sed -n '/^\$11/,$p' out | tail -n +2 >chains
    diff - chains >err <<EOF || fail "the chains differ"
  load at $(at load), pending, forgotten
    timeout, pending
>     fetch at $(at fetch), pending
        promise, pending
      timer, pending
  group join, pending, not awaited yet
>   walk at $(at walk), pending, waits for a tick
stale task
EOF
}

test_in_a_live_process() {
    prints_everything "$program" "${stop[@]}"
}

test_in_checked_mode() {
    TARN_CHECK=1 prints_everything "$program" "${stop[@]}"
}

test_from_a_core_file() {
    exits 0 "${gdb[@]}" "$program" "${stop[@]}" -ex 'generate-core-file dump'
    prints_everything "$program" dump
}

test_all_tasks_and_a_bad_argument() {
    exits 1 "${gdb[@]}" "$program" "${stop[@]}" -ex tarn-awaits -ex 'tarn-awaits pool'
    has out '  load at' && has out '  group join' && has out '  promise, failed'
    has err 'needs a tarn_task or a tarn_promise'
}

"test_$1"

#!/bin/bash
# Usage: pack.sh CASE PACK FAULTY_ZSTD
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
pack=$2
faulty_zstd=$3
mkdir tree

# Root reads anything, unless it gives up these capabilities.
unprivileged() {
    local capabilities=-dac_override,-dac_read_search
    ((EUID != 0)) || set -- setpriv --bounding-set=$capabilities --inh-caps=$capabilities "$@"
    "$@"
}

test_counts_files_and_bytes() {
    mkdir -p tree/a/b
    seq 100000 >tree/a/b/text
    head -c 2097153 /dev/urandom >tree/a/noise
    touch tree/empty
    exits 0 "$pack" tree
    has out "3 files, $(cat tree/a/b/text tree/a/noise | wc -c) bytes"
    lines err 0
    local packed
    packed=$(awk 'NR == 1 { print $7 }' out)
    ((packed > 2097153 && packed < 2097153 + 400000)) || fail "only the text can shrink"
}

test_pooling_saves_allocations() {
    seq 100000 | split -l 100 -a 3 - tree/
    TARN_CHECK=0 exits 0 "$pack" tree
    has out "1000 files"
    local threads
    threads=$(awk 'NR == 1 { print $(NF - 1) }' out)
    # Each file takes three buffers, two contexts and the compressor's workspace. The rest is tarn's.
    awk -v n="$threads" '/^without pooling/ { ok = $4 >= 6000 && $4 < 6000 + 20 * n }
        END { exit !ok }' out || fail "unpooled count"
    awk -v n="$threads" '/^with pooling/ { ok = $4 >= 6 && $4 < 100 * n } END { exit !ok }' out ||
        fail "pooled count"
    awk -v n="$threads" '/ (de)?compressors$/ { ok += $6 <= n && $1 == 0 } END { exit ok != 2 }' out ||
        fail "each thread needs one context of a kind, and gives it back"
}

nothing_in_use() {
    awk '!NF { table = 0 } table { rows++; used += $1 } / pool$/ { table = 1 }
        END { exit used || !rows }' out || fail "something is still in use"
}

test_bounds_the_files_in_flight() {
    seq 1000 | split -l 1 -a 3 - tree/
    TARN_CHECK=0 TARN_WORKERS=3 exits 0 prlimit --nofile=32 "$pack" tree
    has out "1000 files"
    has out "on 3 workers"
    awk '/ pack_file$/ { ok = $6 >= 1 && $6 <= 6 } END { exit !ok }' out || fail "two frames a worker"
    has out "promise"
    nothing_in_use
}

was_interrupted() {
    has err "pack: stopped: Interrupted"
    lines err 1
    lacks out "files"
    has out "pack_file"
    nothing_in_use
}

test_interrupt_in_the_middle_of_a_file() {
    truncate -s 1T tree/endless
    "$pack" tree >out 2>err &
    local pid=$! status=0
    until [[ $(readlink /proc/$pid/fd/*) == *endless* ]]; do
        kill -0 $pid || fail "it ended by itself"
        sleep 0.01
    done
    kill -INT $pid
    wait $pid || status=$?
    ((status == 130)) || fail "it exited $status"
    was_interrupted
}

test_interrupt_while_workers_hold_pooled_objects() {
    seq 1000 | split -l 1 -a 3 - tree/
    # The first 1000 round trips are those without pooling.
    INTERRUPT_AT=1010 ASAN_OPTIONS=verify_asan_link_order=0 \
        exits 130 env LD_PRELOAD="$faulty_zstd" "$pack" tree
    has out "decompressors"
    was_interrupted
}

test_empty_directory() {
    exits 0 "$pack" tree
    has out "0 files, 0 bytes"
}

test_huge_file_takes_small_buffers() {
    truncate -s 100M tree/huge
    exits 0 "$pack" tree
    has out "1 files, 104857600 bytes"
    awk '!NF { table = 0 } table && $5 > 2^21 * ($1 + $2) { exit 1 } / pool$/ { table = 1 }' out ||
        fail "a large buffer"
}

test_skips_links_and_pipes() {
    echo text >tree/file
    ln -s . tree/loop
    ln -s self tree/self
    ln -s file tree/alias
    mkfifo tree/pipe
    ln -s tree root
    exits 0 "$pack" root
    has out "1 files, 5 bytes"
    has out "0 failed; 4 links and special files skipped"
}

test_names_unreadable_and_carries_on() {
    mkdir tree/closed tree/unsearchable
    echo text | tee tree/{a,secret,z,closed/x,unsearchable/y} >/dev/null
    chmod 0 tree/secret tree/closed
    chmod 400 tree/unsearchable
    exits 1 unprivileged "$pack" tree
    has err "pack: tree/secret: Permission denied"
    has err "pack: tree/closed: Permission denied"
    has err "pack: tree/unsearchable/y: Permission denied"
    lines err 3
    has out "2 files, 10 bytes"
    has out "3 failed"
}

test_odd_names_stay_text() {
    local name=$'%s é\n\e[2J\xff\xc2\x9b\\'
    echo text | tee "tree/$name" "tree/-$name" >/dev/null
    chmod 0 "tree/$name"
    LC_ALL=C.UTF-8 exits 1 unprivileged "$pack" tree
    has err 'pack: tree/%s é\x0a\x1b[2J\xff\xc2\x9b\x5c: Permission denied'
    lines err 1
    has out "1 files, 5 bytes"
}

test_catches_a_bad_round_trip() {
    echo text >tree/file
    ASAN_OPTIONS=verify_asan_link_order=0 exits 1 env LD_PRELOAD="$faulty_zstd" "$pack" tree
    has err "pack: tree/file: The round trip changed the contents"
    has out "1 failed"
}

test_progress_on_a_terminal() {
    seq 4 | split -l 1 - tree/
    PACK=$pack exits 0 script -qec "\"\$PACK\" tree" /dev/null </dev/null
    has out "with pooling: 50%"
}

test_bad_arguments() {
    exits 2 "$pack" tree tree
    has err "usage: pack"
    ln -s missing dangling
    for path in missing dangling ""; do
        exits 1 "$pack" "$path"
        has err "pack: $path: "
        lines out 0
    done
}

test_full_output() {
    exits 1 sh -c "\"\$0\" tree >/dev/full" "$pack"
    has err "standard output: No space left on device"
}

"test_$1"

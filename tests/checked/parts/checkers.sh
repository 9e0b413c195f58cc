#!/bin/bash
# Usage: checkers.sh CASE PLAIN WITH_ASAN WITH_ASAN_SHARED
# Real memory checkers on three builds of suspect.c. The library has no sanitizer in any of them.
source_file=$(realpath "$(dirname "$0")/suspect.c")
# shellcheck source=tests/project/harness.sh
source "$(dirname "$0")/../../project/harness.sh"
plain=$2 with_asan=("$3" "$4")
unset TARN_CHECK TARN_POOLING
export ASAN_OPTIONS=exitcode=9 LSAN_OPTIONS=exitcode=9
memcheck=(valgrind -q --error-exitcode=9 --leak-check=full)
uses=(use_after_put use_of_an_array use_of_a_buffer use_of_a_frame)

# The report names the line with that comment.
blames() {
    has err "suspect.c:$(grep -n "// $1\$" "$source_file" | cut -d: -f1)"
}

test_asan_sees_a_use_after_put_where_it_happens() {
    for program in "${with_asan[@]}"; do
        for use in "${uses[@]}"; do
            exits 9 "$program" "$use"
            has err use-after-poison
            blames "$use"
            TARN_CHECK=0 exits 0 "$program" "$use"
        done
    done
}

test_valgrind_sees_a_use_after_put_where_it_happens() {
    for use in "${uses[@]}"; do
        exits 9 "${memcheck[@]}" "$plain" "$use"
        has err Invalid
        blames "$use"
    done
    TARN_CHECK=0 exits 0 "${memcheck[@]}" "$plain" use_after_put
}

test_a_correct_program_passes_both() {
    for deed in correct shuts_down; do
        exits 0 "${with_asan[0]}" $deed
        lines err 0
    done
    exits 0 "${memcheck[@]}" "$plain" correct
    exits 0 "${memcheck[@]}" --errors-for-leak-kinds=all "$plain" shuts_down
}

# Of the 100, a few may still be in registers or on the stack.
test_lost_objects_show_as_leaks() {
    exits 9 "${with_asan[0]}" leaks
    grep -qE 'leaked in (9[5-9]|100) allocation' err || fail "LeakSanitizer missed some"
    exits 9 "${memcheck[@]}" "$plain" leaks
    grep -qE 'in (9[5-9]|100) blocks are definitely lost' err || fail "Valgrind missed some"
}

test_the_environment_chooses() {
    exits 0 "$plain" settings
    has out 'check 0 pooling 1'
    exits 0 valgrind -q --tool=none "$plain" settings
    has out 'check 0 pooling 1'
    TARN_CHECK=1 TARN_POOLING=0 exits 0 "$plain" settings
    has out 'check 1 pooling 0'
    exits 0 "$plain" takes_twice
    ulimit -c 0
    TARN_CHECK=1 exits 134 "$plain" takes_twice
    has err 'consumed twice'
}

"test_$1"

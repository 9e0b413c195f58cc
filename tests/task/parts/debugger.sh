#!/bin/bash
# Usage: debugger.sh CASE PROGRAM
# gdb in the body of an async function. PROGRAM is stepped.c, built at -O0.
source_file=$(realpath "$(dirname "$0")/stepped.c")
# shellcheck source=tests/project/harness.sh
source "$(dirname "$0")/../../project/harness.sh"
program=$2

# debug LABEL COMMAND... stops at the line with that comment, and runs gdb's commands.
debug() {
    local line commands=()
    line=$(grep -n "// $1\$" "$source_file" | cut -d: -f1)
    for command in "break stepped.c:$line" run "${@:2}"; do
        commands+=(-ex "$command")
    done
    exits 0 gdb -nx -batch -iex 'set debuginfod enabled off' "${commands[@]}" "$program"
}

# The labels of the lines that it stopped at, in order.
visited() {
    [[ $(sed -n 's|^[0-9].*// \([a-z]*\)$|\1|p' out | xargs) == "$*" ]] || fail "did not visit: $*"
}

test_steps_line_by_line_to_the_first_suspension() {
    debug first next next next
    visited first ready added parks
}

test_steps_on_after_a_resume_and_into_the_cleanup() {
    debug resumed next next next next next next
    visited resumed last returns cleans
}

test_shows_the_function_its_parameters_and_its_locals() {
    debug last 'print turns' 'print self->sum' backtrace
    # shellcheck disable=SC2016
    has out '$1 = 3' && has out '$2 = 14'
    has out 'stepped_tarn_body_'
    has out 'tarn_tick'
}

"test_$1"

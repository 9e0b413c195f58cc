#!/bin/bash
# Usage: mistakes.sh CASE SOURCE_DIR
# Mistakes that must not compile, each beside a control that must, under every compiler.
# shellcheck source=tests/project/harness.sh
source "$(dirname "$0")/../../project/harness.sh"
root=$2

gcc=('gcc -std=c11 -x c')
clang=('clang -std=c11 -x c')
cplusplus=('g++ -std=c++20 -x c++' 'clang++ -std=c++20 -x c++')
all=("${gcc[@]}" "${clang[@]}" "${cplusplus[@]}")

# program BODY [LOCALS] [PARAMETER] writes an async function.
program() {
    cat >program.c <<END
#include <tarn/tarn.h>
#ifdef __cplusplus
#include <string>
#endif
void use(int);
TARN_ASYNC(function, (int, n), (char *, text)${3:+, $3})
{
    TARN_BEGIN(int kept; ${2-});
    use(n + *text);
    $1
    TARN_END;
}
END
}

# compiles STATUS COMPILER [FLAG...]
compiles() {
    # shellcheck disable=SC2086
    LC_ALL=C exits "$1" $2 -I "$root/include" -c program.c "${@:3}"
}

# rejects DIAGNOSTIC MISTAKE CONTROL COMPILER... The mistake gets no help from warning flags.
rejects() {
    for compiler in "${@:4}"; do
        program "$3"
        compiles 0 "$compiler" -Wall -Wextra -pedantic -Werror
        program "$2"
        compiles 1 "$compiler"
        grep -qE -- "error: .*($1)" err || fail "$compiler did not say: $1"
    done
}

test_bare_return() {
    rejects 'return' 'if (n) return;' 'if (n) TARN_RETURN(tarn_ok());' "${all[@]}"
}

test_bare_return_in_cleanup() {
    rejects 'return' 'TARN_FINALLY; if (n) return;' 'TARN_FINALLY; use(n);' "${all[@]}"
}

test_returning_a_value() {
    for value in 0 'tarn_ok()' 'tarn_yield()'; do
        rejects 'tarn_impl_step' "return $value;" 'TARN_RETURN(tarn_ok());' "${all[@]}"
    done
}

test_assigning_a_parameter() {
    rejects 'read-only|const' 'n--;' 'self->kept--;' "${all[@]}"
    rejects 'read-only|const' 'text++;' '++*text;' "${all[@]}"
}

test_initialised_local_across_an_await() {
    rejects 'jump' 'int local = n; TARN_AWAIT(tarn_yield()); use(local);' \
        '{ int local = n; use(local); } TARN_AWAIT(tarn_yield());' "${gcc[@]}" "${cplusplus[@]}"
}

test_loop_counter_across_an_await() {
    rejects 'jump' 'for (int i = 0; i < n; i++) TARN_TRY(tarn_yield());' \
        'for (self->kept = 0; self->kept < n; self->kept++) TARN_TRY(tarn_yield());' \
        "${gcc[@]}" "${cplusplus[@]}"
}

test_lost_local_under_clang() {
    rejects 'uninitialized' 'int local = n; TARN_AWAIT(tarn_yield()); use(local);' \
        'self->kept = n; TARN_AWAIT(tarn_yield()); use(self->kept);' "${clang[@]}"
}

test_awaiting_what_is_no_task() {
    rejects 'tarn_result|overloaded' 'TARN_TRY(tarn_ok());' 'TARN_TRY(tarn_ready(tarn_ok()));' "${all[@]}"
}

test_two_cleanups() {
    rejects 'duplicate case' 'TARN_FINALLY; TARN_FINALLY;' 'TARN_FINALLY;' "${all[@]}"
}

test_ignoring_a_task() {
    local calls=('function(0, text)' 'tarn_delay(1)' 'tarn_when_all(0, 0, 0)' 'tarn_run(0, 0)')
    for compiler in "${all[@]}"; do
        program "$(printf 'tarn_forget(%s);' "${calls[@]}")"
        compiles 0 "$compiler" -Werror
        program "$(printf '%s;' "${calls[@]}")"
        compiles 0 "$compiler"
        (($(grep -c 'warning: ignoring return value' err) == ${#calls[@]})) || fail "$compiler"
    done
}

# A frame is zeroed and copied as bytes, and never destructed.
test_state_that_needs_a_constructor() {
    for compiler in "${cplusplus[@]}"; do
        program '' 'std::string *name;' '(const std::string *, given)'
        compiles 0 "$compiler"
        program '' 'std::string name;'
        compiles 1 "$compiler"
        has err 'trivial'
        program '' '' '(std::string, given)'
        compiles 1 "$compiler"
        has err 'trivial'
    done
}

test_the_stricter_errors_end_with_the_body() {
    program ''
    echo 'void after(int n) { if (n) goto out; int local = n; use(local); out:; }' >>program.c
    compiles 0 "${gcc[@]}" -Wall -Wextra -pedantic -Werror
}

test_a_function_leaves_ordinary_names_free() {
    program ''
    echo 'int function_body, function_frame, function_resume;' >>program.c
    compiles 0 "${gcc[@]}"
}

test_every_form_compiles_without_a_warning() {
    cat >program.c <<END
#include "$root/tests/task/parts/forms.h"
int main(void) { return !forms_work(); }
END
    for compiler in "${all[@]}"; do
        for level in -O0 -O2; do
            compiles 0 "$compiler" $level -Wall -Wextra -pedantic -Wshadow -Wconversion -Werror
        done
    done
}

"test_$1"

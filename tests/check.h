// The test harness. Include it in one file of a program, and write cases:
//
//     TEST(sums_add_up) { CHECK_EQ(1 + 1, 2); }
//
// The program runs every case, or those named as arguments. A failed check, on any thread, ends
// it. Every case starts on the counting allocator, and must leave the library able to free all
// of its memory. A file that only wants the checks defines CHECK_NO_MAIN first.
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "support/heap.h"
#include "support/sanitizer.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tarn/tarn.h>

#ifndef CHECK_EXIT
#define CHECK_EXIT _Exit(EXIT_FAILURE)
#endif

#define CHECK(test) ((test) ? (void)0 : check_failed(__FILE__, __LINE__, #test))
#define CHECK_EQ(a, b) CHECK_BETWEEN_(a, b, CHECK_IS_, #a " == " #b)
#define CHECK_LE(a, b) CHECK_BETWEEN_(a, b, CHECK_AT_MOST_, #a " <= " #b)
#define CHECK_GE(a, b) CHECK_BETWEEN_(a, b, CHECK_AT_LEAST_, #a " >= " #b)
#define CHECK_STR(a, b) CHECK(strcmp(a, b) == 0)

// `call` returns NULL, false or 0, and sets errno to `error`.
#define CHECK_FAILS(call, error) (errno = 0, CHECK(!(call)), CHECK_EQ(errno, error))

// Leaves a case that this platform cannot run, and says so.
#define NEEDS(feature)                                               \
    do {                                                             \
        if (!(feature)) {                                            \
            (void)fputs("skipped: it needs " #feature "\n", stderr); \
            return;                                                  \
        }                                                            \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define CHECK_BETWEEN_(a, b, relation, text) \
    check_between((long long)(a), (long long)(b), relation, __FILE__, __LINE__, text)

enum check_relation { CHECK_IS_, CHECK_AT_MOST_, CHECK_AT_LEAST_ };

__attribute__((noreturn)) static inline void check_failed(const char *file, int line,
                                                          const char *text)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    CHECK_EXIT;
}

static inline void check_between(long long a, long long b, enum check_relation relation,
                                 const char *file, int line, const char *text)
{
    if (a == b || relation == (a < b ? CHECK_AT_MOST_ : CHECK_AT_LEAST_))
        return;
    (void)fprintf(stderr, "the values are %lld and %lld\n", a, b);
    check_failed(file, line, text);
}

#ifndef CHECK_NO_MAIN

typedef struct check_case {
    const char *name;
    void (*run)(void);
    struct check_case *next;
} check_case;

static check_case *check_cases;
static check_case **check_cases_end = &check_cases;

#define TEST(name)                                               \
    static void name(void);                                      \
    __attribute__((constructor)) static void name##_enlist(void) \
    {                                                            \
        static check_case entry = {#name, name, NULL};           \
        *check_cases_end = &entry;                               \
        check_cases_end = &entry.next;                           \
    }                                                            \
    static void name(void)

static void check_run(const check_case *test)
{
    (void)fprintf(stderr, "%s\n", test->name);
    tarn_settings settings = tarn_settings_get();
    CHECK(heap_install());
    test->run();
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(heap_blocks(), 0);
    CHECK(tarn_settings_set(&settings));
    tarn_on_misuse(NULL, NULL);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program gets it.
int main(int argc, char **argv)
{
    CHECK(check_cases);
    // Sanitizers would turn checked mode on, and many cases count on exact reuse.
    static char unchecked[] = "TARN_CHECK=0";
    CHECK(getenv("TARN_CHECK") || putenv(unchecked) == 0);
    for (const check_case *test = check_cases; argc == 1 && test; test = test->next)
        check_run(test);
    for (int i = 1; i < argc; i++) {
        const check_case *named_case = check_cases;
        while (named_case && strcmp(named_case->name, argv[i]) != 0)
            named_case = named_case->next;
        CHECK(named_case);
        check_run(named_case);
    }
    return EXIT_SUCCESS;
}

#endif
#endif

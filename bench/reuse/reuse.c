// Real objects that are dear to make, used briefly: zstd contexts and PCRE2 match data. Built once
// for each way to come by one: REUSE_POOLED, REUSE_THREAD_LOCAL, or else creating it each time.
#include "harness.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>
#include <tarn/pool.h>
#include <zstd.h>

enum { MOST_BYTES = 1 << 20, LINE_BYTES = 80, CAPTURES = 8 };

static void *compressor_create(void *ctx)
{
    (void)ctx;
    return ZSTD_createCCtx();
}

__attribute__((unused)) static void compressor_destroy(void *compressor, void *ctx)
{
    (void)ctx;
    ZSTD_freeCCtx(compressor);
}

static void *match_create(void *ctx)
{
    (void)ctx;
    return pcre2_match_data_create(CAPTURES, NULL);
}

__attribute__((unused)) static void match_destroy(void *match, void *ctx)
{
    (void)ctx;
    pcre2_match_data_free(match);
}

#if defined(REUSE_POOLED)
TARN_POOL_OPAQUE(compressor, ZSTD_CCtx, .create = compressor_create, .destroy = compressor_destroy);
TARN_POOL_OPAQUE(match, pcre2_match_data, .create = match_create, .destroy = match_destroy);
#define BORROW(kind) kind##_get()
#define GIVE_BACK(kind, object) kind##_put(object)
#elif defined(REUSE_THREAD_LOCAL)
static _Thread_local void *compressor_kept, *match_kept;
#define BORROW(kind) (kind##_kept ? kind##_kept : (kind##_kept = kind##_create(NULL)))
#define GIVE_BACK(kind, object) (void)(object)
#else
#define BORROW(kind) kind##_create(NULL)
#define GIVE_BACK(kind, object) kind##_destroy(object, NULL)
#endif

static char *input, *output;
static size_t input_size, output_size;
static pcre2_code *pattern;

// Lines of an access log.
static void make_input(void)
{
    input_size = bench_parameter("size", MOST_BYTES);
    input = bench_allocate(input_size + LINE_BYTES, 1);
    for (size_t at = 0; at < input_size;)
        at += (size_t)snprintf(input + at, LINE_BYTES, "GET /items/%zu?page=%zu 200 %zu\n",
                               at * 7919 % 100003, at % 17, at * 31 % 9973);
}

BENCH_INLINE void compress_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        ZSTD_CCtx *compressor = BORROW(compressor);
        size_t size = ZSTD_compressCCtx(compressor, output, output_size, input, input_size, 1);
        GIVE_BACK(compressor, compressor);
        if (ZSTD_isError(size))
            bench_fail("zstd: %s", ZSTD_getErrorName(size));
    }
}
BENCH_PLACE(compress_loop);

static void zstd(void)
{
    make_input();
    output_size = ZSTD_compressBound(input_size);
    output = bench_allocate(output_size, 1);
    bench_time(compress_loop_placed, 1);
}

BENCH_INLINE void match_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        pcre2_match_data *match = BORROW(match);
        int found = pcre2_match(pattern, (PCRE2_SPTR)input, input_size, 0, 0, match, NULL);
        GIVE_BACK(match, match);
        if (found <= 0)
            bench_fail("no match in %zu bytes", input_size);
    }
}
BENCH_PLACE(match_loop);

static void pcre2(void)
{
    make_input();
    int error = 0;
    PCRE2_SIZE offset = 0;
    pattern = pcre2_compile((PCRE2_SPTR) "^(\\w+) (/[^? ]*)\\?page=(\\d+) (\\d{3})",
                            PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    if (!pattern)
        bench_fail("PCRE2 error %d", error);
    bench_time(match_loop_placed, 1);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"zstd", zstd}, {"pcre2", pcre2}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

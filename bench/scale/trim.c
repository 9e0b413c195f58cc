// What trimming costs those around it, and what it leaves behind.
#include "scale.h"

#include <malloc.h>
#include <stdlib.h>

static void add_idle(const tarn_pool_info *info, void *idle)
{
    *(size_t *)idle += info->idle;
}

static size_t idle_objects(void)
{
    size_t idle = 0;
    tarn_pools_visit(add_idle, &idle);
    return idle;
}

void scale_hitch(void)
{
    enum { TICKS = 3000 };
    size_t pools = bench_parameter("pools", MOST);
    size_t count = bench_parameter("count", MOST);
    void **held = bench_allocate(count, sizeof *held);
    for (size_t i = 0; i < pools; i++)
        scale_burst(scale_pool(TARN_TRIM_GRADUAL, count), held, count);
    tarn_poll();
    int64_t slowest = 0;
    for (size_t i = 0; i < TICKS; i++) {
        int64_t start = bench_now();
        tarn_tick();
        int64_t took = bench_now() - start;
        slowest = took > slowest ? took : slowest;
    }
    if (idle_objects() > pools * count / 2)
        bench_fail("the ticks did not trim");
    free(held);
    bench_report((double)slowest / 1000);
}

static TARN_ASYNC(one_tick)
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    TARN_END;
}

void scale_residue(void)
{
    enum { CHECKS = 60 };
    size_t count = bench_parameter("count", MOST);
    size_t before = bench_resident_bytes();
    for (size_t i = 0; i < count; i++)
        tarn_forget(one_tick());
    tarn_tick();
    for (size_t i = 0; i < CHECKS; i++)
        tarn_trim_all();
    malloc_trim(0);
    bench_report((double)(bench_resident_bytes() - before) / (double)count);
}

// Each call is timed alone, so the figure is over that of a call that hits: the median.
void scale_tail(void)
{
    enum { CALLS = 1000000 };
    size_t count = bench_parameter("count", CALLS / 2);
    void **held = bench_allocate(count, sizeof *held);
    int64_t *took = bench_allocate(CALLS, sizeof *took);
    tarn_pool *pool = scale_pool(TARN_TRIM_GRADUAL, 0);
    for (int round = 0; round < 3; round++)
        scale_burst(pool, held, count);
    tarn_trimmer_start(TARN_MS(10));
    for (size_t call = 0; call < CALLS; call++) {
        void **object = &held[call % count];
        bool puts = call / count % 2;
        int64_t start = bench_now();
        if (puts)
            tarn_pool_put(pool, *object);
        else
            *object = tarn_pool_get(pool);
        took[call] = bench_now() - start;
    }
    bench_report(scale_quantile(took, CALLS, 0.999) - scale_quantile(took, CALLS, 0.5));
    free(took);
    free(held);
}

// The cost for each object, pool, timer or task, at a given count of them.
#include "scale.h"

#include <stdlib.h>

static size_t count;
static void **held;

// A round is long, so each is timed once, after the three that warm the pools.
static void time_rounds(void (*round)(void))
{
    count = bench_parameter("count", MOST);
    held = bench_allocate(count, sizeof *held);
    for (int i = 0; i < 3; i++)
        round();
    int64_t start = bench_now();
    round();
    bench_report((double)(bench_now() - start) / (double)count);
}

static tarn_pool *objects;

static void objects_round(void)
{
    scale_burst(objects, held, count);
}

void scale_objects(void)
{
    objects = scale_pool(TARN_TRIM_GRADUAL, 0);
    time_rounds(objects_round);
}

static void pools_round(void)
{
    for (size_t i = 0; i < count; i++) {
        void *object;
        held[i] = scale_pool(TARN_TRIM_GRADUAL, 0);
        scale_burst(held[i], &object, 1);
    }
    for (size_t i = 0; i < count; i++)
        tarn_pool_destroy(held[i]);
}

void scale_pools(void)
{
    time_rounds(pools_round);
}

static int64_t clock_now;

static int64_t read_clock(void *ctx)
{
    (void)ctx;
    return clock_now;
}

static void timers_round(void)
{
    enum { SPREAD = 1000003 };
    for (size_t i = 0; i < count; i++)
        tarn_forget(tarn_delay(1 + (int64_t)(i * 7919 % SPREAD)));
    clock_now += SPREAD;
    tarn_poll();
    bench_expect((int64_t)tarn_loop_pending(), 0);
}

void scale_timers(void)
{
    tarn_set_clock(read_clock, NULL);
    time_rounds(timers_round);
}

static TARN_ASYNC(one_yield)
{
    TARN_BEGIN();
    TARN_TRY(tarn_yield());
    TARN_END;
}

static void tasks_round(void)
{
    for (size_t i = 0; i < count; i++)
        tarn_forget(one_yield());
    tarn_poll();
    bench_expect((int64_t)tarn_loop_pending(), 0);
}

void scale_tasks(void)
{
    time_rounds(tasks_round);
}

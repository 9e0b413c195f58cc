// The pool's other calls.
#include "scale.h"

static tarn_pool *pool;

BENCH_INLINE void try_get_loop(void *state, size_t rounds)
{
    (void)state;
    tarn_pool *const from = pool;
    for (; rounds > 0; rounds--) {
        void *object = tarn_pool_try_get(from);
        bench_escape(object);
        tarn_pool_put(from, object);
    }
}
BENCH_PLACE(try_get_loop);

void scale_try_get(void)
{
    pool = scale_pool(TARN_TRIM_GRADUAL, 0);
    bench_expect((int64_t)tarn_pool_reserve(pool, 1), 1);
    bench_time(try_get_loop_placed, 1);
}

BENCH_INLINE void discard_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--)
        tarn_pool_discard(pool, tarn_pool_get(pool));
}
BENCH_PLACE(discard_loop);

void scale_discard(void)
{
    pool = scale_pool(TARN_TRIM_GRADUAL, 0);
    bench_time(discard_loop_placed, 1);
}

void scale_reserve(void)
{
    size_t count = bench_parameter("count", MOST);
    pool = scale_pool(TARN_TRIM_GRADUAL, 0);
    int64_t start = bench_now();
    bench_expect((int64_t)tarn_pool_reserve(pool, count), count);
    bench_report((double)(bench_now() - start) / (double)count);
}

#include "scale.h"

#include <stdlib.h>

tarn_pool *scale_pool(tarn_trim_policy trim, size_t max_idle)
{
    tarn_pool *pool =
        tarn_pool_create(&(tarn_pool_options){.size = 64, .max_idle = max_idle, .trim = trim});
    if (!pool)
        bench_fail("%s", tarn_last_error());
    return pool;
}

void scale_burst(tarn_pool *pool, void **held, size_t n)
{
    for (size_t i = 0; i < n; i++)
        held[i] = tarn_pool_get(pool);
    for (size_t i = 0; i < n; i++)
        tarn_pool_put(pool, held[i]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

double scale_quantile(int64_t *figures, size_t n, double share)
{
    qsort(figures, n, sizeof *figures, ascending);
    return (double)figures[(size_t)((double)(n - 1) * share)];
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"hitch", scale_hitch},     {"residue", scale_residue}, {"tail", scale_tail},
        {"miss", scale_miss},       {"check", scale_check},     {"first-use", scale_first_use},
        {"objects", scale_objects}, {"pools", scale_pools},     {"timers", scale_timers},
        {"tasks", scale_tasks},     {"try-get", scale_try_get}, {"discard", scale_discard},
        {"reserve", scale_reserve},
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

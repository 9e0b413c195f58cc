// A cache handle for each thread.
#include "tarn_created.h"

#define SUBJECT_PER_THREAD

static void *subject_enter(void *pool)
{
    tarn_cache *cache = tarn_cache_open(pool, 0);
    if (!cache)
        bench_fail("%s", tarn_last_error());
    return cache;
}

#define subject_leave tarn_cache_close
#define subject_get tarn_cache_get
#define subject_put tarn_cache_put

#include "workloads.h"

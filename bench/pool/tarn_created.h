// The start of every subject that uses a run-time pool.
#ifndef BENCH_POOL_TARN_CREATED_H
#define BENCH_POOL_TARN_CREATED_H

#include "subject.h"

#include <tarn/buffer.h>

static void *subject_start(const pool_shape *given)
{
    tarn_pool *pool = tarn_pool_create(
        &(tarn_pool_options){.name = "objects", .size = given->size, .max_idle = given->max_idle});
    if (!pool)
        bench_fail("%s", tarn_last_error());
    return pool;
}

#endif

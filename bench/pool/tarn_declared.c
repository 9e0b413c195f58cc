// TARN_POOL and the arrays, in a program or in a plugin. With WITH_RESET the pool has a reset, and
// with WITH_TRIMMER it is trimmed a hundred times a second.
#include "subject.h"

#include <stdlib.h>
#include <tarn/buffer.h>

#define SUBJECT_ARRAYS

static size_t object_size;

// A declared pool's size is a constant, and the workloads choose theirs at run time. Once the
// pool is warm, neither callback runs.
static void *create(void *ctx)
{
    (void)ctx;
    return calloc(1, object_size);
}

static void destroy(void *object, void *ctx)
{
    (void)ctx;
    free(object);
}

#ifdef WITH_RESET
#define RESET reset
static bool reset(void *object, void *ctx)
{
    (void)ctx;
    *(size_t *)object = 0;
    return true;
}
#else
#define RESET NULL
#endif

TARN_POOL_OPAQUE(pooled, void, .size = 64, .create = create, .reset = RESET, .destroy = destroy);

static void *subject_start(const pool_shape *given)
{
    object_size = given->size;
#ifdef WITH_TRIMMER
    if (!tarn_trimmer_start(TARN_MS(10)))
        bench_fail("%s", tarn_last_error());
#endif
    return NULL;
}

BENCH_INLINE void *subject_get(void *local)
{
    (void)local;
    return pooled_get();
}

BENCH_INLINE void subject_put(void *local, void *object)
{
    (void)local;
    pooled_put(object);
}

BENCH_INLINE void *subject_rent(void *local, size_t bytes)
{
    (void)local;
    return tarn_array_rent(bytes);
}

BENCH_INLINE void subject_return(void *local, void *array, size_t bytes)
{
    (void)local;
    tarn_array_return(array, bytes);
}

#include "workloads.h"

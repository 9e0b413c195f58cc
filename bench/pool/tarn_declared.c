// TARN_POOL and the arrays, in a program or in a plugin. With WITH_RESET the pool has a reset, with
// WITH_TRIMMER it is trimmed a hundred times a second, and with HEAVY its objects are over 64 KiB.
#include "subject.h"

#include <stdlib.h>
#include <tarn/buffer.h>

#define SUBJECT_ARRAYS
#define SUBJECT_KINDS

#ifndef HEAVY
#define HEAVY false
#endif

enum { HEAVIEST_LIGHT = 64 << 10 };

static size_t object_sizes[KINDS];

// A declared pool's size is a constant, and the workloads choose theirs at run time. Once the
// pool is warm, neither callback runs.
static void *create(void *size)
{
    return calloc(1, *(size_t *)size);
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

#define POOL_OF_KIND(kind)                                                                         \
    TARN_POOL_OPAQUE(pool_##kind, void, .size = HEAVY ? 2 * HEAVIEST_LIGHT : 64, .create = create, \
                     .reset = RESET, .destroy = destroy, .ctx = &object_sizes[kind])
POOL_OF_KIND(0);
POOL_OF_KIND(1);
POOL_OF_KIND(2);
POOL_OF_KIND(3);

static void *subject_start(const pool_shape *given)
{
    if (given->arrays ? HEAVY : (given->size > HEAVIEST_LIGHT) != HEAVY)
        exit(BENCH_NOT_OFFERED);
    for (size_t kind = 0; kind < KINDS; kind++)
        object_sizes[kind] = given->size << kind;
    tarn_settings settings = tarn_settings_get();
    if (given->max_idle)
        settings.max_idle = given->max_idle;
    if (!tarn_settings_set(&settings))
        bench_fail("%s", tarn_last_error());
#ifdef WITH_TRIMMER
    if (!tarn_trimmer_start(TARN_MS(10)))
        bench_fail("%s", tarn_last_error());
#endif
    return NULL;
}

BENCH_INLINE void *subject_get(void *local)
{
    (void)local;
    return pool_0_get();
}

BENCH_INLINE void subject_put(void *local, void *object)
{
    (void)local;
    pool_0_put(object);
}

BENCH_INLINE void *subject_get_kind(size_t kind)
{
    return kind == 0   ? pool_0_get()
           : kind == 1 ? pool_1_get()
           : kind == 2 ? pool_2_get()
                       : pool_3_get();
}

BENCH_INLINE void subject_put_kind(size_t kind, void *object)
{
    kind == 0   ? pool_0_put(object)
    : kind == 1 ? pool_1_put(object)
    : kind == 2 ? pool_2_put(object)
                : pool_3_put(object);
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

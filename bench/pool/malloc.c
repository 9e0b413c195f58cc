// glibc, or whichever allocator is linked in its place.
#include "subject.h"

#include <stdlib.h>

// Some builds of mimalloc export no malloc, and glibc would then be timed under its name.
#ifdef BENCH_MIMALLOC
#include <mimalloc.h>
#define ALLOCATE mi_malloc
#define RELEASE mi_free
#else
#define ALLOCATE malloc
#define RELEASE free
#endif

#define SUBJECT_ARRAYS
#define SUBJECT_KINDS

static size_t object_size;

static void *subject_start(const pool_shape *given)
{
    object_size = given->size;
    return NULL;
}

BENCH_INLINE void *subject_rent(void *local, size_t bytes)
{
    (void)local;
    return ALLOCATE(bytes);
}

BENCH_INLINE void subject_return(void *local, void *array, size_t bytes)
{
    (void)local;
    (void)bytes;
    RELEASE(array);
}

BENCH_INLINE void *subject_get(void *local)
{
    return subject_rent(local, object_size);
}

BENCH_INLINE void subject_put(void *local, void *object)
{
    subject_return(local, object, object_size);
}

BENCH_INLINE void *subject_get_kind(size_t kind)
{
    return ALLOCATE(object_size << kind);
}

#define subject_put_kind(kind, object) RELEASE(object)

#include "workloads.h"

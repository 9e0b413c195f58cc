// The least that a pool can do: an inlined stack for each thread, filled ahead, with no checks.
#include "subject.h"

#include <stdlib.h>

#define SUBJECT_PER_THREAD
#define SUBJECT_ARRAYS

enum { CLASSES = 32 };

typedef struct stacks {
    void **objects;         // Above the top.
    void **arrays[CLASSES]; // Likewise, by size class. They fill on demand, and end in NULL.
    void **memory;
} stacks;

static pool_shape wanted;

static void *subject_start(const pool_shape *given)
{
    // A stack cannot cross threads: floor_ring.c is the floor there.
    if (given->crossing)
        exit(BENCH_NOT_OFFERED);
    wanted = *given;
    return NULL;
}

static void *subject_enter(void *unused)
{
    (void)unused;
    size_t depth = wanted.held + 1;
    stacks *own = bench_allocate(1, sizeof *own);
    own->objects = own->memory = bench_allocate(depth * (1 + CLASSES), sizeof(void *));
    for (size_t i = 0; i < wanted.held; i++)
        *own->objects++ = malloc(wanted.size);
    for (size_t i = 0; i < CLASSES; i++)
        own->arrays[i] = own->memory + depth * (1 + i) + 1;
    return own;
}

static void subject_leave(void *local)
{
    stacks *own = local;
    while (own->objects > own->memory)
        free(*--own->objects);
    for (size_t i = 0; i < CLASSES; i++)
        while (own->arrays[i][-1])
            free(*--own->arrays[i]);
    free(own->memory);
    free(own);
}

BENCH_INLINE void *subject_get(void *local)
{
    return *--((stacks *)local)->objects;
}

BENCH_INLINE void subject_put(void *local, void *object)
{
    *((stacks *)local)->objects++ = object;
}

BENCH_INLINE int class_of(size_t bytes)
{
    return 64 - __builtin_clzll(bytes - 1);
}

BENCH_INLINE void *subject_rent(void *local, size_t bytes)
{
    void ***top = &((stacks *)local)->arrays[class_of(bytes)];
    return (*top)[-1] ? *--*top : malloc((size_t)1 << class_of(bytes));
}

BENCH_INLINE void subject_return(void *local, void *array, size_t bytes)
{
    *((stacks *)local)->arrays[class_of(bytes)]++ = array;
}

#include "workloads.h"

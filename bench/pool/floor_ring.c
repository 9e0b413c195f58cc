// The floor of the handoff, which is its ring alone: a get goes round a fixed set of objects, and
// a put does nothing.
#include "subject.h"

#include <stdlib.h>

#define SUBJECT_PER_THREAD

typedef struct circle {
    char *next, *first, *end;
    size_t stride;
} circle;

static pool_shape wanted;

static void *subject_start(const pool_shape *given)
{
    if (!given->crossing)
        exit(BENCH_NOT_OFFERED);
    wanted = *given;
    return NULL;
}

static void *subject_enter(void *unused)
{
    (void)unused;
    circle *own = bench_allocate(1, sizeof *own);
    own->stride = (wanted.size + 15) / 16 * 16;
    own->next = own->first = bench_allocate(wanted.held, own->stride);
    own->end = own->first + wanted.held * own->stride;
    return own;
}

static void subject_leave(void *local)
{
    free(((circle *)local)->first);
    free(local);
}

BENCH_INLINE void *subject_get(void *local)
{
    circle *own = local;
    char *object = own->next == own->end ? own->first : own->next;
    own->next = object + own->stride;
    return object;
}

BENCH_INLINE void subject_put(void *local, void *object)
{
    (void)local;
    bench_escape(object);
}

#include "workloads.h"

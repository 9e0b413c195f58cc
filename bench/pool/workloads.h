// The pool workloads, compiled once for each subject: see subject.h. go/pool mirrors most.
#ifndef BENCH_POOL_WORKLOADS_H
#define BENCH_POOL_WORKLOADS_H

#include "draws.h"
#include "ring.h"
#include "subject.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 4096,
    MOST_HELD = 1 << 24,
    MOST_OBJECT_BYTES = 1 << 20,
    MOST_ARRAY_BYTES = 1 << 30,
};

static pool_shape shape;
static void *shared;
static ring *rings; // One for each two threads.

typedef struct worker {
    size_t index;
    void *local;
    void **held;
    size_t *bytes; // Of each held array.
} worker;

static void *enter(size_t thread)
{
    worker *self = bench_allocate(1, sizeof *self);
    self->index = thread;
    self->held = bench_allocate(shape.held, sizeof *self->held);
    self->bytes = bench_allocate(shape.held, sizeof *self->bytes);
#ifdef SUBJECT_PER_THREAD
    self->local = subject_enter(shared);
#else
    self->local = shared;
#endif
    return self;
}

static void leave(void *state)
{
    worker *self = state;
#ifdef SUBJECT_PER_THREAD
    subject_leave(self->local);
#endif
    free(self->bytes);
    free(self->held);
    free(self);
}

static void read_shape(size_t held, size_t most_bytes)
{
    shape.size = bench_parameter("size", most_bytes);
    shape.threads = bench_parameter("threads", MOST_THREADS);
    shape.max_idle = bench_option("max_idle", MOST_HELD);
    shape.held = held;
    if (shape.size < sizeof(uint64_t))
        bench_fail("size must be at least %zu", sizeof(uint64_t));
}

static void measure(bench_job job)
{
    shared = subject_start(&shape);
    job.threads = shape.threads;
    job.enter = job.enter ? job.enter : enter;
    job.leave = job.leave ? job.leave : leave;
    bench_measure(&job);
}

BENCH_INLINE void *written(void *object, size_t value)
{
    *(uint64_t *)object = value;
    bench_escape(object);
    return object;
}

BENCH_INLINE void get_batch(void *local, void **objects, size_t n)
{
#ifdef SUBJECT_BULK
    subject_get_many(local, objects, n);
    for (size_t i = 0; i < n; i++)
        written(objects[i], i);
#else
    for (size_t i = 0; i < n; i++)
        objects[i] = written(subject_get(local), i);
#endif
}

BENCH_INLINE void put_batch(void *local, void **objects, size_t n)
{
#ifdef SUBJECT_BULK
    subject_put_many(local, objects, n);
#else
    for (size_t i = 0; i < n; i++)
        subject_put(local, objects[i]);
#endif
}

BENCH_INLINE void burst_loop(void *state, size_t rounds)
{
    const worker self = *(worker *)state;
    const size_t count = shape.held;
    for (; rounds > 0; rounds--) {
        get_batch(self.local, self.held, count);
        put_batch(self.local, self.held, count);
    }
}
BENCH_PLACE(burst_loop);

static void burst(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_OBJECT_BYTES);
    measure((bench_job){.loops = burst_loop_placed, .operations = shape.held});
}

// The burst on more threads than cores, so the wall time is divided over all threads' pairs.
static void crowd(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_OBJECT_BYTES);
    measure((bench_job){.loops = burst_loop_placed, .operations = shape.held * shape.threads});
}

// A process's first bursts, timed once: the pool is made, fills, and raises its ceiling.
static void cold(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_OBJECT_BYTES);
    size_t rounds = bench_parameter("bursts", MOST_HELD);
    shared = subject_start(&shape);
    void *state = enter(0);
    int64_t start = bench_now();
    burst_loop_placed[0](state, rounds);
    bench_report((double)(bench_now() - start) / (double)(rounds * shape.held));
    leave(state);
}

// Even threads get, and each one's neighbour puts.
BENCH_INLINE void handoff_loop(void *state, size_t rounds)
{
    const worker self = *(worker *)state;
    ring *between = &rings[self.index / 2];
    const size_t count = between->batch;
    if (self.index % 2 == 0) {
        for (; rounds > 0; rounds--) {
            get_batch(self.local, ring_await_room(between), count);
            ring_advance(&between->writer);
        }
    } else {
        for (; rounds > 0; rounds--) {
            put_batch(self.local, ring_await_batch(between), count);
            ring_advance(&between->reader);
        }
    }
}
BENCH_PLACE(handoff_loop);

static void handoff(void)
{
    size_t count = bench_parameter("count", MOST_HELD / RING_BATCHES);
    read_shape(count * RING_BATCHES, MOST_OBJECT_BYTES);
    if (shape.threads % 2 != 0)
        bench_fail("handoff needs an even number of threads");
    shape.crossing = true;
    rings = rings_create(shape.threads / 2, count);
    measure((bench_job){.loops = handoff_loop_placed, .operations = count});
}

#ifndef SUBJECT_BULK
static const draw *draws;

BENCH_INLINE void pair_loop(void *state, size_t rounds)
{
    void *local = ((worker *)state)->local;
    for (; rounds > 0; rounds--)
        subject_put(local, written(subject_get(local), rounds));
}
BENCH_PLACE(pair_loop);

static void pair(void)
{
    read_shape(1, MOST_OBJECT_BYTES);
    measure((bench_job){.loops = pair_loop_placed, .operations = 1});
}

static const uint32_t *order;

BENCH_INLINE void shuffled_loop(void *state, size_t rounds)
{
    const worker self = *(worker *)state;
    const uint32_t *const first = order;
    const size_t count = shape.held;
    for (; rounds > 0; rounds--) {
        get_batch(self.local, self.held, count);
        for (const uint32_t *next = first; next < first + count; next++)
            subject_put(self.local, self.held[*next]);
    }
}
BENCH_PLACE(shuffled_loop);

static void shuffled(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_OBJECT_BYTES);
    order = draws_order(shape.held);
    measure((bench_job){.loops = shuffled_loop_placed, .operations = shape.held});
}

static void *enter_holding(size_t thread)
{
    worker *self = enter(thread);
    get_batch(self->local, self->held, shape.held);
    return self;
}

static void leave_holding(void *state)
{
    worker *self = state;
    put_batch(self->local, self->held, shape.held);
    leave(self);
}

BENCH_INLINE void replace_loop(void *state, size_t rounds)
{
    const worker self = *(worker *)state;
    const draw *const first = draws;
    for (; rounds > 0; rounds--) {
        for (const draw *next = first; next < first + DRAWS; next++) {
            void **slot = &self.held[next->slot];
            subject_put(self.local, *slot);
            *slot = written(subject_get(self.local), rounds);
        }
    }
}
BENCH_PLACE(replace_loop);

static void replace(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_OBJECT_BYTES);
    draws = draws_create(shape.held, shape.size);
    measure(
        (bench_job){replace_loop_placed, DRAWS, .enter = enter_holding, .leave = leave_holding});
}
#endif

#ifdef SUBJECT_KINDS
BENCH_INLINE void several_loop(void *state, size_t rounds)
{
    void **const first = ((worker *)state)->held;
    void **const end = first + shape.held;
    for (; rounds > 0; rounds--) {
        for (void **held = first; held < end; held += KINDS) {
#pragma GCC unroll KINDS
            for (size_t kind = 0; kind < KINDS; kind++)
                held[kind] = written(subject_get_kind(kind), rounds);
        }
        for (void **held = first; held < end; held += KINDS) {
#pragma GCC unroll KINDS
            for (size_t kind = 0; kind < KINDS; kind++)
                subject_put_kind(kind, held[kind]);
        }
    }
}
BENCH_PLACE(several_loop);

static void several(void)
{
    read_shape(KINDS * bench_parameter("count", MOST_HELD / KINDS), MOST_OBJECT_BYTES);
    measure((bench_job){.loops = several_loop_placed, .operations = shape.held});
}
#endif

#ifdef SUBJECT_ARRAYS
static void *enter_renting(size_t thread)
{
    worker *self = enter(thread);
    for (size_t i = 0; i < shape.held; i++) {
        self->bytes[i] = draws[i % DRAWS].bytes;
        self->held[i] = subject_rent(self->local, self->bytes[i]);
    }
    return self;
}

static void leave_renting(void *state)
{
    worker *self = state;
    for (size_t i = 0; i < shape.held; i++)
        subject_return(self->local, self->held[i], self->bytes[i]);
    leave(self);
}

BENCH_INLINE void arrays_loop(void *state, size_t rounds)
{
    const worker self = *(worker *)state;
    const draw *const first = draws;
    for (; rounds > 0; rounds--) {
        for (const draw *next = first; next < first + DRAWS; next++) {
            size_t slot = next->slot;
            subject_return(self.local, self.held[slot], self.bytes[slot]);
            self.bytes[slot] = next->bytes;
            self.held[slot] = written(subject_rent(self.local, next->bytes), rounds);
        }
    }
}
BENCH_PLACE(arrays_loop);

static void arrays(void)
{
    read_shape(bench_parameter("count", MOST_HELD), MOST_ARRAY_BYTES);
    shape.arrays = true;
    draws = draws_create(shape.held, shape.size);
    measure((bench_job){arrays_loop_placed, DRAWS, .enter = enter_renting, .leave = leave_renting});
}
#endif

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"burst", burst},     {"crowd", crowd},    {"handoff", handoff},   {"cold", cold},
#ifndef SUBJECT_BULK
        {"pair", pair},       {"random", replace}, {"shuffled", shuffled},
#endif
#ifdef SUBJECT_KINDS
        {"several", several},
#endif
#ifdef SUBJECT_ARRAYS
        {"arrays", arrays},
#endif
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

#endif

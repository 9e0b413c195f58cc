// Carries batches of objects from one thread to another.
#ifndef BENCH_POOL_RING_H
#define BENCH_POOL_RING_H

#include "harness.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

enum { RING_BATCHES = 16, RING_SPINS = 4096 };

typedef struct ring_end {
    alignas(128) atomic_size_t published; // `done`, for the other end.
    alignas(128) size_t done;             // Batches that this end has finished.
    size_t seen;                          // The other end's count, when last read.
} ring_end;

typedef struct ring {
    ring_end writer, reader;
    size_t batch;
    void **slots;
} ring;

static inline ring *rings_create(size_t count, size_t batch)
{
    ring *all = bench_allocate(count, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        all[i].batch = batch;
        all[i].slots = bench_allocate(batch * RING_BATCHES, sizeof(void *));
    }
    return all;
}

// The next batch of `self`, once it is fewer than `lead` batches ahead of `other`.
static inline void **ring_await(ring *between, ring_end *self, ring_end *other, size_t lead)
{
    for (size_t spins = 0; self->done == self->seen + lead; spins++) {
        if (spins > RING_SPINS)
            sched_yield();
        self->seen = atomic_load_explicit(&other->published, memory_order_acquire);
    }
    return between->slots + self->done % RING_BATCHES * between->batch;
}

static inline void **ring_await_room(ring *between)
{
    return ring_await(between, &between->writer, &between->reader, RING_BATCHES);
}

static inline void **ring_await_batch(ring *between)
{
    return ring_await(between, &between->reader, &between->writer, 0);
}

// Release: hands the batch's slots to the other end.
static inline void ring_advance(ring_end *self)
{
    atomic_store_explicit(&self->published, ++self->done, memory_order_release);
}

#endif

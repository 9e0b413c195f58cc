// The jobs that wait for a worker, under the workers' lock. They are queued in the batches that
// workers will take, so taking one holds the lock for no longer than adding a job does.
#ifndef TARN_SYNC_BACKLOG_H
#define TARN_SYNC_BACKLOG_H

#include "sync/job.h"

enum {
    TARN_BATCH = 127,     // With its header, it fills a pooled array.
    TARN_BATCH_AHEAD = 8, // The places that are prefetched: a worker had their lines last.
};

struct tarn_batch {
    struct tarn_batch *next;
    uint32_t count;
    bool pooled;
    tarn_job jobs[TARN_BATCH];
};

// All zeros is empty. There is only one.
struct tarn_backlog {
    _Atomic size_t count; // Relaxed: whoever watches it takes the lock once it has changed.
    struct tarn_batch *oldest, *newest;
    struct tarn_batch *spare;
    size_t usual_taken;
};

static inline size_t tarn_backlog_count(const struct tarn_backlog *backlog)
{
    return atomic_load_explicit(&backlog->count, memory_order_relaxed);
}

// How many more jobs fit in the newest batch.
static inline size_t tarn_backlog_room(const struct tarn_backlog *backlog)
{
    return backlog->newest ? TARN_BATCH - backlog->newest->count : 0;
}

// Adds an empty batch, which must not be left so. False for lack of memory.
bool tarn_backlog_extend(struct tarn_backlog *backlog);

// It must have room.
static inline void tarn_backlog_add(struct tarn_backlog *backlog, tarn_job job)
{
    struct tarn_batch *batch = backlog->newest;
    size_t count = batch->count++;
    batch->jobs[count] = job;
    if (TARN_LIKELY_(count + TARN_BATCH_AHEAD < TARN_BATCH))
        TARN_PREFETCH_(&batch->jobs[count + TARN_BATCH_AHEAD]);
    atomic_store_explicit(&backlog->count, tarn_backlog_count(backlog) + 1, memory_order_relaxed);
}

// The oldest batch, which is not empty, or NULL. It is the caller's until tarn_backlog_recycle.
struct tarn_batch *tarn_backlog_take(struct tarn_backlog *backlog);
void tarn_backlog_recycle(struct tarn_backlog *backlog, struct tarn_batch *batch);

#endif

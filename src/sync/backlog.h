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

// Adds an empty batch. NULL for lack of memory.
struct tarn_batch *tarn_backlog_extend(struct tarn_backlog *backlog);

// The place for one more job, which the caller must fill. NULL for lack of memory.
static inline tarn_job *tarn_backlog_add(struct tarn_backlog *backlog)
{
    struct tarn_batch *batch = backlog->newest;
    if (TARN_UNLIKELY_(!batch || batch->count == TARN_BATCH))
        batch = tarn_backlog_extend(backlog);
    if (TARN_UNLIKELY_(!batch))
        return NULL;
    if (batch->count + TARN_BATCH_AHEAD < TARN_BATCH)
        TARN_PREFETCH_(&batch->jobs[batch->count + TARN_BATCH_AHEAD]);
    atomic_store_explicit(&backlog->count, tarn_backlog_count(backlog) + 1, memory_order_relaxed);
    return &batch->jobs[batch->count++];
}

// The oldest batch, which is not empty, or NULL. It is the caller's until tarn_backlog_recycle.
struct tarn_batch *tarn_backlog_take(struct tarn_backlog *backlog);
void tarn_backlog_recycle(struct tarn_backlog *backlog, struct tarn_batch *batch);

#endif

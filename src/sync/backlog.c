#include "sync/backlog.h"

#include "base/memory.h"

#include <tarn/buffer.h>

// Up to here, how far the workers lag costs no memory.
enum { USUAL_BATCHES = 128 };
static _Alignas(TARN_LINE) struct tarn_batch usual_batches[USUAL_BATCHES];

static struct tarn_batch *empty_batch(struct tarn_backlog *backlog)
{
    struct tarn_batch *batch = backlog->spare;
    if (batch) {
        backlog->spare = batch->next;
        return batch;
    }
    if (backlog->usual_taken < USUAL_BATCHES)
        return &usual_batches[backlog->usual_taken++];
    batch = tarn_array_rent(sizeof *batch);
    if (batch)
        batch->pooled = true;
    return batch;
}

bool tarn_backlog_extend(struct tarn_backlog *backlog)
{
    struct tarn_batch *batch = empty_batch(backlog);
    if (!batch)
        return false;
    for (size_t i = 1; i < TARN_BATCH_AHEAD; i++)
        TARN_PREFETCH_(&batch->jobs[i]);
    batch->next = NULL;
    batch->count = 0;
    *(backlog->newest ? &backlog->newest->next : &backlog->oldest) = batch;
    backlog->newest = batch;
    return true;
}

struct tarn_batch *tarn_backlog_take(struct tarn_backlog *backlog)
{
    struct tarn_batch *batch = backlog->oldest;
    if (!batch)
        return NULL;
    backlog->oldest = batch->next;
    if (!batch->next)
        backlog->newest = NULL;
    atomic_store_explicit(&backlog->count, tarn_backlog_count(backlog) - batch->count,
                          memory_order_relaxed);
    return batch;
}

void tarn_backlog_recycle(struct tarn_backlog *backlog, struct tarn_batch *batch)
{
    if (batch->pooled) {
        tarn_array_return(batch, sizeof *batch);
    } else {
        batch->next = backlog->spare;
        backlog->spare = batch;
    }
}

// Taking objects and capacity back from caches, whether their owners are busy or asleep.
#ifndef TARN_POOL_RECLAIM_H
#define TARN_POOL_RECLAIM_H

#include "pool/pool.h"

static inline bool tarn_local_try_lock(struct tarn_local *local)
{
    return !atomic_exchange_explicit(&local->busy, true, memory_order_acquire);
}

static inline void tarn_local_unlock(struct tarn_local *local)
{
    atomic_store_explicit(&local->busy, false, memory_order_release);
}

// For the owner, holding the flag: moves all but the newest `keep` objects to `shelf`, gives up
// the capacity, and closes the gap that trims have left. Objects that find no credit or magazine
// stay in the cache.
void tarn_reclaim_own(struct tarn_local *local, struct tarn_shelf *shelf, size_t keep);

// For the owner, holding the flag: does whatever a trim has asked of it, and closes that gap.
void tarn_reclaim_settle(struct tarn_local *local);

// The three steps of reclaiming, each with the control lock held. One barrier serves any number of
// pools that were closed before it.
void tarn_reclaim_close(tarn_pool *pool, struct tarn_shelf *shelf);
void tarn_reclaim_barrier(bool allowed);
void tarn_reclaim_collect(tarn_pool *pool);

// All three for one pool, to the depot. Takes the control lock.
void tarn_reclaim(tarn_pool *pool);

#endif

// Counting a pool's objects. Hits keep no count, so it is derived from the tiers: exact at rest,
// and close otherwise. Lock-free, and linear in the pool's threads.
#ifndef TARN_POOL_CENSUS_H
#define TARN_POOL_CENSUS_H

#include "pool/pool.h"

struct tarn_census {
    size_t idle;
    size_t cached; // Of those, the ones in caches,
    size_t aged;   // and the ones in the victim.
    size_t filled; // Caches that hold any.
};

struct tarn_census tarn_census(tarn_pool *pool);

size_t tarn_cached_in(struct tarn_local *local);

#endif

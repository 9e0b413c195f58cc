// Where an empty magazine comes from, before one is allocated:
//
//   small:  own spares -> rack -> as for a large one
//   large:  own emptied stack -> rack -> other threads' emptied stacks
//
// A thread keeps those that it has emptied itself, since their arrays are in its processor's cache.
// All lock-free, apart from the allocator.
#ifndef TARN_POOL_SPARES_H
#define TARN_POOL_SPARES_H

#include "pool/pool.h"

// An empty magazine with room for 1 to TARN_LARGE_LOAD objects, or NULL if none is to be had. It is
// large if `n` is over TARN_SMALL_LOAD. `local` is the caller's own, or NULL.
struct tarn_magazine *tarn_magazine_for(tarn_pool *pool, struct tarn_local *local, size_t n,
                                        bool may_allocate);

// The same, filled.
struct tarn_magazine *tarn_magazine_load(tarn_pool *pool, void *const *objects, size_t n);

// For the owner: takes back an empty magazine.
void tarn_spares_keep(struct tarn_local *local, struct tarn_magazine *magazine);

// For the owner: gives the rack its small ones, which other threads cannot take.
void tarn_spares_return(struct tarn_local *local);

// Makes magazines ahead of need. A pool calls it as it gains objects or threads, so that a later
// trim check, which shelves what each cache holds, allocates nothing.
void tarn_spares_provide(tarn_pool *pool, size_t live);

// Frees at most `most` empty magazines that the live objects could never need. Returns how many.
size_t tarn_spares_shed(tarn_pool *pool, size_t most);

#endif

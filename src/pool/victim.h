// The older generation. Each thread's objects age on a shelf of its own, and it looks there first.
// On a common one, every check would deal them out anew, and threads would come to share the cache
// lines between neighbours. All lock-free.
//
// `owner` is NULL for the pool's own shelf, which has the objects of no thread. Heavy ones go there
// too: threads that take turns should share those.
#ifndef TARN_POOL_VICTIM_H
#define TARN_POOL_VICTIM_H

#include "pool/pool.h"

void tarn_victim_add(tarn_pool *pool, struct tarn_local *owner, struct tarn_magazine *magazine);

// These take at most `most` objects from one magazine, and return how many. Their credits become
// the caller's. The second tries every shelf, starting with that of `asker`, which may be NULL.
size_t tarn_victim_draw(tarn_pool *pool, struct tarn_local *owner, void **objects, size_t most);
size_t tarn_victim_draw_any(tarn_pool *pool, struct tarn_local *asker, void **objects, size_t most);

#endif

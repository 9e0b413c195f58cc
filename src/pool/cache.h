// What a get or put does when it misses its cache. `local` is the caller's own, or NULL if it has
// none: it is exiting, or there was no memory for one.
#ifndef TARN_POOL_CACHE_H
#define TARN_POOL_CACHE_H

#include "pool/pool.h"

void *tarn_get_slow(tarn_pool *pool, struct tarn_local *local, bool may_create);

void tarn_put_slow(tarn_pool *pool, struct tarn_local *local, void *object);

// The tiers alone, with no check or callback: an idle object or NULL; and false if there is no
// room.
void *tarn_tiers_take(tarn_pool *pool, struct tarn_local *local);
bool tarn_tiers_keep(tarn_pool *pool, struct tarn_local *local, void *object);

#endif

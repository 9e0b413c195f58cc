// The tiers past the cache, as one store: own deque, depot, other deques, victim. All lock-free.
// `local` is the caller's own, or NULL if it has none.
#ifndef TARN_POOL_STOCK_H
#define TARN_POOL_STOCK_H

#include "pool/pool.h"

// Takes at most `most` objects from one magazine, or `most_aged` if that is the victim's.
// Returns how many: 0 only if all tiers seemed empty.
size_t tarn_stock_take(tarn_pool *pool, struct tarn_local *local, void **objects, size_t most,
                       size_t most_aged);

// Takes at most `most` objects from the victim alone.
size_t tarn_stock_take_aged(tarn_pool *pool, void **objects, size_t most);

// Takes credits and a magazine for as many as it can of the first of `*n` objects, at most
// TARN_LARGE_LOAD, and sets `*n` to that. NULL if for none. They are the caller's until it calls
// tarn_stock_add.
struct tarn_magazine *tarn_stock_pack(tarn_pool *pool, struct tarn_local *local,
                                      void *const *objects, size_t *n);
void tarn_stock_add(tarn_pool *pool, struct tarn_local *local, struct tarn_magazine *magazine);

// Whether `object` is the last that `local` added, and certainly still there. For heavy objects,
// whose cache may have no capacity.
bool tarn_stock_is_newest(struct tarn_local *local, const void *object);

// Moves one magazine from the depot or a deque to the victim. Returns its count, or 0.
size_t tarn_stock_age(tarn_pool *pool);

#endif

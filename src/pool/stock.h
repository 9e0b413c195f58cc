// The tiers past the cache, as one store, in the order that pool.h gives. All lock-free.
// `local` is the caller's own, or NULL if it has none.
#ifndef TARN_POOL_STOCK_H
#define TARN_POOL_STOCK_H

#include "pool/roster.h"

// Whether a take would find nothing. It may say no when it would.
static inline bool tarn_stock_is_bare(struct tarn_local *local)
{
    tarn_pool *pool = local->pool;
    bool bare = tarn_count(&local->stocked) == tarn_count(&local->stolen) &&
                !tarn_count(&local->victim.objects) && !tarn_count(&pool->depot.objects) &&
                !tarn_count(&pool->victim.objects);
    for (struct tarn_bank *bank = tarn_roster_newest(pool); bare && bank; bank = bank->next)
        bare =
            !(tarn_bank_offers(bank, TARN_OFFER_OBJECTS) | tarn_bank_offers(bank, TARN_OFFER_AGED));
    return bare;
}

// Takes at most `most` objects from one magazine. Returns how many: 0 only if all tiers seemed
// empty.
size_t tarn_stock_take(tarn_pool *pool, struct tarn_local *local, void **objects, size_t most);

// The same from the victim alone.
size_t tarn_stock_take_aged(tarn_pool *pool, void **objects, size_t most);

// Takes one object, or NULL. Its credit becomes the caller's.
void *tarn_stock_take_with_credit(tarn_pool *pool);

// Adds one object. False if there is no room.
bool tarn_stock_keep(tarn_pool *pool, struct tarn_local *local, void *object);

// These two need the local's flag. They may give its cache another array, so its bounds must be set
// again afterwards.

// Fills the slots of an empty cache with at most `most` objects, or `most_aged` of the victim's.
// Returns how many, and leaves the caller to set the top.
size_t tarn_stock_refill(struct tarn_local *local, size_t most, size_t most_aged);

// Moves up to `n` objects, at most TARN_LARGE_LOAD, out of the cache, and returns how many. The
// oldest go, so the tiers together are one stack. Any other order would shuffle a recurring burst,
// and the processor could no longer prefetch its objects.
size_t tarn_stock_spill(struct tarn_local *local, size_t n);

// Whether `object` is the last that `local` added, and certainly still there. For heavy objects,
// whose cache may have no capacity.
bool tarn_stock_is_newest(struct tarn_local *local, const void *object);

// Moves one magazine from the depot or a deque to the victim. Returns its count, or 0.
size_t tarn_stock_age(tarn_pool *pool);

#endif

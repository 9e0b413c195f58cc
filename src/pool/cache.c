#include "pool/cache.h"

#include "base/arith.h"
#include "base/report.h"
#include "pool/ceiling.h"
#include "pool/check.h"
#include "pool/object.h"
#include "pool/order.h"
#include "pool/reclaim.h"
#include "pool/stock.h"
#include "pool/trim.h"

enum {
    LEAST_GROWTH = TARN_CACHE_SLOTS_ < 4 ? TARN_CACHE_SLOTS_ : 4,
    // A refill takes one aged object, and one more for each 16 already drawn. Larger steps would
    // let a trickle of use keep whole magazines from being trimmed.
    AGED_STEP = 16,
    // A thread that has both drawn and spilled this many since the last check needs a larger cache
    // for good.
    HABIT = 4096,
    CROWDED_CACHE = 256, // The largest that the ceiling rises for.
    // Heavy objects stay where other threads can take them, until one has drawn this many.
    HEAVY_HABIT = 32,
    PATIENCE = 16,
    // So many objects outgrow a core's own caches. With fewer, order costs more than it saves.
    ORDER_FROM = 32 << 10,
};

static void *no_object;
struct tarn_cache tarn_impl_empty_cache = {.top = &no_object, .floor = UINTPTR_MAX};

// Whether a trim takes its newest object too.
static bool keeps_none(const struct tarn_local *local)
{
    return local->pool->heavy && !local->real_time;
}

// Such a cache has no uncharged place: a trim must have a credit for every object in it.
static size_t limit_of(struct tarn_local *local)
{
    return tarn_max(tarn_count(&local->capacity), !keeps_none(local));
}

// How many objects go in or out at once. What stays lets a turn in either direction hit.
static size_t batch_of(size_t objects)
{
    return objects - tarn_min(objects / 4, TARN_CACHE_SLOTS_ - TARN_LARGE_LOAD);
}

// Takes the cache for the slow path. False if there is none to use, or a trim has it just now.
static inline bool enter(struct tarn_local *local)
{
    if (!local || !tarn_local_try_lock(local))
        return false;
    if (TARN_UNLIKELY_(local->marked || tarn_count(&local->taken)))
        tarn_reclaim_settle(local);
    return true;
}

static inline void leave(struct tarn_local *local)
{
    if (!local->pool->diverted && (!local->pool->hitless || local->real_time)) {
        tarn_local_set_floor(local, !keeps_none(local));
        tarn_local_set_limit(local, limit_of(local));
    }
    tarn_local_unlock(local);
}

// Doubles the capacity if `grow`, and in any case brings it within the cache's share.
static void resize(struct tarn_local *local, bool grow)
{
    size_t capacity = tarn_count(&local->capacity);
    if (local->real_time || !(grow || capacity) ||
        (keeps_none(local) && local->drawn < HEAVY_HABIT))
        return;
    size_t wanted = grow ? tarn_max(2 * capacity, LEAST_GROWTH) : capacity;
    wanted = tarn_min(wanted, TARN_CACHE_SLOTS_);
    size_t top = tarn_local_top(local);
    if (wanted > capacity && top && local->drawn == HABIT && local->spilled == HABIT &&
        !keeps_none(local))
        tarn_ceiling_note_crowding(local->pool, tarn_min(wanted, CROWDED_CACHE));
    tarn_capacity_adjust(local, wanted, top);
    local->patience = grow && tarn_count(&local->capacity) == capacity ? PATIENCE : 0;
}

// A cache that could not grow waits some misses before it asks again, unless it has been closed.
static inline void resize_when_due(struct tarn_local *local, bool grow)
{
    if (local->patience && TARN_LOAD_RELAXED_(&local->cache.limit))
        local->patience--;
    else
        resize(local, grow);
}

static void *refill_and_pop(struct tarn_local *local)
{
    size_t top = tarn_local_top(local);
    if (!top) {
        resize_when_due(local, local->drawn >= limit_of(local));
        size_t batch = batch_of(tarn_max(limit_of(local), 1));
        top = tarn_stock_refill(local, batch, tarn_min(batch, 1 + local->drawn / AGED_STEP));
        local->drawn = tarn_min(local->drawn + top, HABIT);
        if (top > 1 && tarn_pool_live(local->pool) >= ORDER_FROM)
            tarn_order_refill(&local->slots[1], top);
    }
    if (!top)
        return NULL;
    tarn_local_set_top(local, top - 1);
    return local->slots[top];
}

static inline void *take(tarn_pool *pool, struct tarn_local *local)
{
    void *object = NULL;
    if (enter(local)) {
        object = refill_and_pop(local);
        leave(local);
    } else {
        tarn_stock_take(pool, local, &object, 1);
    }
    return object;
}

void *tarn_tiers_take(tarn_pool *pool, struct tarn_local *local)
{
    return take(pool, local);
}

// Whether there is no object to take, and nobody has closed the cache to be heard. A pool that is
// filling up meets this at every get.
static inline bool nothing_to_take(struct tarn_local *local)
{
    const struct tarn_cache *cache = &local->cache;
    return tarn_stock_is_bare(local) && TARN_LOAD_RELAXED_(&cache->limit) &&
           (uintptr_t)TARN_LOAD_RELAXED_(&cache->top) == TARN_LOAD_RELAXED_(&cache->floor);
}

TARN_NOINLINE_ static void *take_or_create(tarn_pool *pool, struct tarn_local *local,
                                           bool may_create)
{
    if (TARN_UNLIKELY_(pool->diverted))
        return tarn_diverted_get(pool, local, may_create);
    void *object = local && nothing_to_take(local) ? NULL : take(pool, local);
    return object || !may_create ? object : tarn_object_create(pool);
}

void *tarn_get_slow(tarn_pool *pool, struct tarn_local *local, bool may_create)
{
    void *object = pool->heavy && local ? tarn_impl_pop_wary(&local->cache) : NULL;
    return object ? object : take_or_create(pool, local, may_create);
}

static bool spill_and_push(struct tarn_local *local, void *object)
{
    size_t top = tarn_local_top(local);
    bool full = top >= limit_of(local);
    if (full || !local->pool->hitless)
        resize_when_due(local, full);
    size_t limit = limit_of(local);
    if (!limit)
        return tarn_stock_keep(local->pool, local, object);
    while (top >= limit) {
        size_t n = tarn_stock_spill(local, batch_of(top));
        if (!n)
            return false;
        top -= n;
        local->spilled = tarn_min(local->spilled + n, HABIT);
    }
    tarn_impl_place(&local->cache, &local->slots[top], object);
    return true;
}

bool tarn_tiers_keep(tarn_pool *pool, struct tarn_local *local, void *object)
{
    tarn_trim_note_put(pool);
    if (!enter(local))
        return tarn_stock_keep(pool, local, object);
    bool kept = spill_and_push(local, object);
    leave(local);
    return kept;
}

static bool is_newest(struct tarn_local *local, const void *object)
{
    if (keeps_none(local) && tarn_stock_is_newest(local, object))
        return true;
    // If a trim took the object and it was lent again, this thread has seen the new `taken`.
    size_t top = tarn_local_top(local);
    return local->slots[top] == object && top > tarn_count(&local->taken);
}

// Whether there is anything to put.
static bool admit(tarn_pool *pool, struct tarn_local *local, void *object)
{
    if (!object || !local || !is_newest(local, object))
        return object != NULL;
    tarn_report_misuse(TARN_MISUSE_DOUBLE_PUT, pool->options.name, "%p was put twice", object);
    return false;
}

static void finish_put(tarn_pool *pool, struct tarn_local *local, void *object, bool reusable)
{
    if (!reusable)
        tarn_object_destroy(pool, object);
    else if (!tarn_tiers_keep(pool, local, object))
        tarn_object_turn_away(pool, object);
}

void tarn_put_slow(tarn_pool *pool, struct tarn_local *local, void *object)
{
    if (TARN_UNLIKELY_(pool->diverted))
        tarn_diverted_put(pool, local, object);
    else if (admit(pool, local, object))
        finish_put(pool, local, object, tarn_object_reset(pool, object));
}

void tarn_impl_put_after_reset(struct tarn_cache *cache, void *object, bool reusable)
{
    finish_put(tarn_local_of(cache)->pool, tarn_local_of(cache), object, reusable);
}

void *tarn_impl_cache_get(tarn_cache *cache, bool may_create)
{
    return tarn_get_slow(tarn_local_of(cache)->pool, tarn_local_of(cache), may_create);
}

void tarn_impl_cache_put(tarn_cache *cache, void *object)
{
    tarn_put_slow(tarn_local_of(cache)->pool, tarn_local_of(cache), object);
}

bool tarn_cache_try_put(tarn_cache *cache, void *object)
{
    struct tarn_local *local = tarn_local_of(cache);
    if (TARN_UNLIKELY_(local->pool->diverted))
        return tarn_diverted_try_put(local, object);
    if (!admit(local->pool, local, object))
        return true;
    return tarn_object_reset(local->pool, object) &&
           (tarn_impl_push(cache, object) || tarn_tiers_keep(local->pool, local, object));
}

void tarn_pool_discard(tarn_pool *pool, void *object)
{
    struct tarn_cache *cache = TARN_POOL_CACHE_(pool);
    if (TARN_UNLIKELY_(pool->diverted))
        tarn_diverted_discard(pool, object);
    else if (admit(pool, cache == &tarn_impl_empty_cache ? NULL : tarn_local_of(cache), object))
        tarn_object_destroy(pool, object);
}

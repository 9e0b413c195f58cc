#include "pool/stock.h"

#include "pool/ceiling.h"
#include "pool/roster.h"
#include "pool/spares.h"
#include "pool/victim.h"

#include <string.h>

static bool may_allocate(const struct tarn_local *local)
{
    return !local || !local->real_time;
}

static void count_stocked(struct tarn_local *local, size_t change)
{
    atomic_store_explicit(&local->stocked, tarn_count(&local->stocked) + change,
                          memory_order_relaxed);
}

static void add_to_stock(tarn_pool *pool, struct tarn_local *local, struct tarn_magazine *magazine)
{
    size_t count = magazine->count;
    const void *newest = magazine->slots[count];
    if (local && tarn_deque_push(&local->deque, magazine, may_allocate(local))) {
        local->last_stocked = newest;
        count_stocked(local, count);
        tarn_roster_offer(local, TARN_OFFER_OBJECTS);
    } else if (may_allocate(local)) {
        tarn_shelf_push(&pool->depot, &pool->rack, magazine);
    } else {
        tarn_shelf_pack(&pool->depot, &pool->rack, magazine);
    }
}

static struct tarn_magazine *take_back_newest(struct tarn_local *local)
{
    struct tarn_magazine *magazine = tarn_deque_pop(&local->deque);
    if (magazine) {
        local->last_stocked = NULL;
        count_stocked(local, 0 - (size_t)magazine->count);
    }
    return magazine;
}

// A small cache spills an object or two at a time. Once it is out of spare magazines these join its
// last spill, or each would cost a visit to the rack, and a steal of its own. Heavy objects never
// do: while a magazine is out of the deque, other threads may create in place of its objects.
//
// A real-time cache fills every magazine, since the rack has only so many and it cannot add one.
static struct tarn_magazine *magazine_to_share(struct tarn_local *local, size_t n)
{
    if (!local || (!local->real_time &&
                   (n > TARN_SMALL_LOAD / 2 || local->spare_count || local->pool->heavy)))
        return NULL;
    struct tarn_magazine *magazine = take_back_newest(local);
    if (!magazine || (local->real_time ? tarn_magazine_has_room(magazine, n)
                                       : magazine->count + n <= TARN_SMALL_LOAD))
        return magazine;
    add_to_stock(local->pool, local, magazine);
    return NULL;
}

// Takes credits for as many as it can of `*n` objects, sets `*n` to that, and returns a magazine
// with room for them. NULL if for none.
static inline struct tarn_magazine *find_room(tarn_pool *pool, struct tarn_local *local, size_t *n)
{
    *n = tarn_credits_take(pool, local, *n);
    if (!*n)
        return NULL;
    struct tarn_magazine *magazine = magazine_to_share(local, *n);
    if (!magazine)
        magazine = tarn_magazine_for(pool, local, *n, may_allocate(local));
    if (!magazine)
        tarn_credits_give(pool, *n);
    return magazine;
}

bool tarn_stock_keep(tarn_pool *pool, struct tarn_local *local, void *object)
{
    struct tarn_magazine *magazine = find_room(pool, local, &(size_t){1});
    if (!magazine)
        return false;
    tarn_magazine_top_up(magazine, &object, 1);
    add_to_stock(pool, local, magazine);
    return true;
}

// Gives the cache's array to a large magazine, as `n` objects, and takes the magazine's for it.
static void trade_arrays(struct tarn_local *local, struct tarn_magazine *magazine, size_t n)
{
    void **slots = magazine->slots;
    magazine->slots = local->slots;
    magazine->count = (uint32_t)n;
    TARN_STORE_RELAXED_(&local->slots, slots);
}

size_t tarn_stock_spill(struct tarn_local *local, size_t n)
{
    struct tarn_magazine *magazine = find_room(local->pool, local, &n);
    if (!magazine)
        return 0;
    void **slots = local->slots;
    size_t left = tarn_local_top(local) - n;
    // A thread that only puts gets its magazines from other cores, and a copy fetches their lines
    // all at once.
    if (n > TARN_SMALL_LOAD && local->drawn && !magazine->count)
        trade_arrays(local, magazine, n);
    else
        tarn_magazine_top_up(magazine, &slots[1], n);
    // Out of the cache first, so that nobody finds an object in two places.
    if (left)
        memmove(&local->slots[1], &slots[1 + n], left * sizeof *slots);
    tarn_local_set_top(local, left);
    add_to_stock(local->pool, local, magazine);
    return n;
}

// A magazine of the younger generation, from the depot or any deque. It sets `*owner` to that
// deque's, or NULL.
static struct tarn_magazine *find_young(tarn_pool *pool, const struct tarn_local *asker,
                                        struct tarn_local **owner)
{
    *owner = NULL;
    struct tarn_magazine *magazine = tarn_shelf_pop(&pool->depot, &pool->rack);
    while (!magazine && (*owner = tarn_roster_find(pool, TARN_OFFER_OBJECTS, asker))) {
        magazine = tarn_deque_steal(&(*owner)->deque);
        if (magazine)
            atomic_fetch_add_explicit(&(*owner)->stolen, magazine->count, memory_order_relaxed);
    }
    return magazine;
}

// From any tier but the caller's deque. It leaves the objects' credits with the caller.
static size_t draw_shared(tarn_pool *pool, struct tarn_local *local, void **objects, size_t most,
                          size_t most_aged)
{
    struct tarn_local *owner;
    struct tarn_magazine *magazine = find_young(pool, local, &owner);
    if (!magazine)
        return tarn_victim_draw_any(pool, local, objects, most_aged);
    size_t n = tarn_magazine_unload(magazine, objects, most);
    // Where objects flow one way, it is the putting thread that needs the magazine and the credits.
    if (magazine->count)
        add_to_stock(pool, local, magazine);
    else
        tarn_rack_put(&pool->rack, magazine);
    return n;
}

static size_t release_credits(tarn_pool *pool, size_t n)
{
    tarn_credits_give(pool, n);
    return n;
}

size_t tarn_stock_take_aged(tarn_pool *pool, void **objects, size_t most)
{
    return release_credits(pool, tarn_victim_draw_any(pool, NULL, objects, most));
}

void *tarn_stock_take_with_credit(tarn_pool *pool)
{
    void *object;
    return draw_shared(pool, NULL, &object, 1, 1) ? object : NULL;
}

// Once `n` objects have left a magazine from the caller's deque.
static inline size_t finish_own(struct tarn_local *local, struct tarn_magazine *magazine, size_t n)
{
    if (magazine->count)
        add_to_stock(local->pool, local, magazine);
    else
        tarn_spares_keep(local, magazine);
    tarn_credits_keep(local, n);
    return n;
}

size_t tarn_stock_take(tarn_pool *pool, struct tarn_local *local, void **objects, size_t most)
{
    struct tarn_magazine *magazine = local ? take_back_newest(local) : NULL;
    return magazine ? finish_own(local, magazine, tarn_magazine_unload(magazine, objects, most))
                    : release_credits(pool, draw_shared(pool, local, objects, most, most));
}

// After a check a thread goes back to its own objects, but only for a cache's worth. Beyond that,
// threads that take turns must share the young ones, or none would ever stay unused.
static size_t refill_from_shared(struct tarn_local *local, size_t most, size_t most_aged)
{
    tarn_pool *pool = local->pool;
    void **objects = &local->slots[1];
    size_t n =
        local->drawn < TARN_CACHE_SLOTS_ ? tarn_victim_draw(pool, local, objects, most_aged) : 0;
    return release_credits(pool, n ? n : draw_shared(pool, local, objects, most, most_aged));
}

size_t tarn_stock_refill(struct tarn_local *local, size_t most, size_t most_aged)
{
    struct tarn_magazine *magazine = take_back_newest(local);
    if (!magazine)
        return refill_from_shared(local, most, most_aged);
    size_t n = magazine->count;
    if (n > TARN_SMALL_LOAD && n <= most)
        trade_arrays(local, magazine, 0);
    else
        n = tarn_magazine_unload(magazine, &local->slots[1], most);
    return finish_own(local, magazine, n);
}

bool tarn_stock_is_newest(struct tarn_local *local, const void *object)
{
    return local->last_stocked == object && tarn_deque_holds_last(&local->deque);
}

size_t tarn_stock_age(tarn_pool *pool)
{
    struct tarn_local *owner;
    struct tarn_magazine *magazine = find_young(pool, NULL, &owner);
    if (!magazine)
        return 0;
    size_t count = magazine->count;
    tarn_victim_add(pool, owner, magazine);
    return count;
}

#include "pool/stock.h"

#include "pool/ceiling.h"
#include "pool/roster.h"

static struct tarn_spares *spares_of(struct tarn_local *local)
{
    return local ? &local->spares : NULL;
}

static bool may_allocate(const struct tarn_local *local)
{
    return !local || !local->real_time;
}

static void count_stocked(struct tarn_local *local, size_t change)
{
    atomic_store_explicit(&local->stocked, tarn_count(&local->stocked) + change,
                          memory_order_relaxed);
}

void tarn_stock_add(tarn_pool *pool, struct tarn_local *local, struct tarn_magazine *magazine)
{
    size_t count = magazine->count;
    const void *newest = magazine->objects[count - 1];
    if (local && tarn_deque_push(&local->deque, magazine, may_allocate(local))) {
        local->last_stocked = newest;
        count_stocked(local, count);
        tarn_roster_offer(local, TARN_OFFER_OBJECTS);
    } else {
        tarn_shelf_push(&pool->depot, &pool->rack, magazine);
    }
}

struct tarn_magazine *tarn_stock_pack(tarn_pool *pool, struct tarn_local *local,
                                      void *const *objects, size_t n)
{
    size_t credits = tarn_credits_take(pool, local, n);
    if (!credits)
        return NULL;
    struct tarn_magazine *magazine = tarn_magazine_load(
        &pool->rack, spares_of(local), objects + (n - credits), credits, may_allocate(local));
    if (!magazine)
        tarn_credits_give(pool, credits);
    return magazine;
}

// A magazine of the younger generation, from the depot or any deque.
static struct tarn_magazine *find_young(tarn_pool *pool, const struct tarn_local *asker)
{
    struct tarn_magazine *magazine = tarn_shelf_pop(&pool->depot, &pool->rack);
    while (!magazine) {
        struct tarn_local *owner = tarn_roster_find(pool, TARN_OFFER_OBJECTS, asker);
        if (!owner)
            break;
        magazine = tarn_deque_steal(&owner->deque);
        if (magazine)
            atomic_fetch_add_explicit(&owner->stolen, magazine->count, memory_order_relaxed);
    }
    return magazine;
}

// Unloads a magazine that is not from the caller's deque, and leaves the rest of it on `shelf`.
static size_t take_from(tarn_pool *pool, struct tarn_magazine *magazine, struct tarn_shelf *shelf,
                        void **objects, size_t most)
{
    if (!magazine)
        return 0;
    size_t n = tarn_magazine_unload(magazine, objects, most);
    if (magazine->count) {
        tarn_shelf_push(shelf, &pool->rack, magazine);
    } else {
        // Not as a spare: where objects flow one way, it is the putting thread that needs it.
        tarn_magazine_recycle(&pool->rack, NULL, magazine);
    }
    tarn_credits_give(pool, n);
    return n;
}

size_t tarn_stock_take_aged(tarn_pool *pool, void **objects, size_t most)
{
    return take_from(pool, tarn_shelf_pop(&pool->victim, &pool->rack), &pool->victim, objects,
                     most);
}

size_t tarn_stock_take(tarn_pool *pool, struct tarn_local *local, void **objects, size_t most,
                       size_t most_aged)
{
    struct tarn_magazine *magazine = local ? tarn_deque_pop(&local->deque) : NULL;
    if (!magazine) {
        size_t n = take_from(pool, find_young(pool, local), &pool->depot, objects, most);
        return n ? n : tarn_stock_take_aged(pool, objects, most_aged);
    }
    local->last_stocked = NULL;
    count_stocked(local, 0 - (size_t)magazine->count);
    size_t n = tarn_magazine_unload(magazine, objects, most);
    if (magazine->count)
        tarn_stock_add(pool, local, magazine);
    else
        tarn_magazine_recycle(&pool->rack, &local->spares, magazine);
    tarn_credits_keep(local, n);
    return n;
}

bool tarn_stock_is_newest(struct tarn_local *local, const void *object)
{
    return local->last_stocked == object && tarn_deque_holds_last(&local->deque);
}

size_t tarn_stock_age(tarn_pool *pool)
{
    struct tarn_magazine *magazine = find_young(pool, NULL);
    if (!magazine)
        return 0;
    size_t count = magazine->count;
    tarn_shelf_push(&pool->victim, &pool->rack, magazine);
    return count;
}

// Caches draw their capacity from the ceiling, and a sleeping thread gives none back until a trim
// check. So caches never get all of it, and an adaptive ceiling rises far enough that what they
// leave, a quarter at worst, holds every object in use.
#include "pool/ceiling.h"

#include "base/arith.h"
#include "pool/census.h"
#include "pool/roster.h"

enum {
    RAISE_FACTOR = 4, // Times the objects in use.
    LOWER_FACTOR = 2, // Times the live objects.
    QUIET_CHECKS = 3, // That a turn-away is remembered for.
    LOCALS_PER_OCCASION = 16,
};

static inline size_t take_up_to(_Atomic size_t *credits, size_t n)
{
    size_t have = tarn_count(credits);
    while (have &&
           !atomic_compare_exchange_weak_explicit(credits, &have, tarn_excess(have, n),
                                                  memory_order_relaxed, memory_order_relaxed))
        ;
    return tarn_min(have, n);
}

// Moves all of one thread's spare credits to the room. False if none has any.
static bool recall_credits(tarn_pool *pool, const struct tarn_local *asker)
{
    struct tarn_local *lender = tarn_roster_find(pool, TARN_OFFER_CREDITS, asker);
    if (lender)
        tarn_credits_give(pool, take_up_to(&lender->credits, SIZE_MAX));
    return lender != NULL;
}

size_t tarn_credits_take(tarn_pool *pool, struct tarn_local *local, size_t n)
{
    size_t got = local ? take_up_to(&local->credits, n) : 0;
    while (got < n) {
        got += take_up_to(&pool->room, n - got);
        if (got < n && !recall_credits(pool, local))
            break;
    }
    return got;
}

void tarn_credits_give(tarn_pool *pool, size_t n)
{
    if (n)
        atomic_fetch_add_explicit(&pool->room, n, memory_order_relaxed);
}

void tarn_credits_keep(struct tarn_local *local, size_t n)
{
    atomic_fetch_add_explicit(&local->credits, n, memory_order_seq_cst);
    tarn_roster_offer(local, TARN_OFFER_CREDITS);
}

// Sends one cache that is over its share to the slow path, where it shrinks itself. Looking at one
// for each call keeps the cost flat.
static void ask_neighbour_to_shrink(struct tarn_local *local, size_t share)
{
    struct tarn_local *neighbour = tarn_roster_next(local->pool, local->neighbour);
    local->neighbour = neighbour;
    if (neighbour && tarn_count(&neighbour->capacity) > share &&
        TARN_LOAD_RELAXED_(&neighbour->cache.limit))
        tarn_local_set_limit(neighbour, 0);
}

// The capacity that a cache may have while the other caches have `others`.
static size_t allowance(const tarn_pool *pool, size_t ceiling, size_t share, size_t others)
{
    // Caches aim for half. One that is under its share may pass that, since those that are over
    // theirs may be asleep; and each leaves a third of what remains to later ones.
    size_t utmost = pool->options.max_idle ? ceiling / 2 : ceiling - ceiling / RAISE_FACTOR;
    size_t remains = tarn_excess(utmost, others);
    return tarn_min(remains - remains / 3, tarn_max(tarn_excess(ceiling / 2, others), share));
}

static void set_capacity(struct tarn_local *local, size_t capacity)
{
    atomic_store_explicit(&local->capacity, capacity, memory_order_relaxed);
}

void tarn_capacity_adjust(struct tarn_local *local, size_t wanted, size_t filled)
{
    tarn_pool *pool = local->pool;
    if (!local->claimant) {
        local->claimant = true;
        atomic_fetch_add_explicit(&pool->claimants, 1, memory_order_relaxed);
    }
    size_t capacity = tarn_count(&local->capacity);
    size_t ceiling = tarn_count(&pool->ceiling);
    size_t share = ceiling / 2 / tarn_count(&pool->claimants);
    size_t cached = tarn_count(&pool->cached);
    size_t target = tarn_min(wanted, allowance(pool, ceiling, share, cached - capacity));
    if (target < tarn_min(wanted, share))
        ask_neighbour_to_shrink(local, share);

    if (target > capacity) {
        size_t got = tarn_credits_take(pool, local, target - capacity);
        // If another cache has changed meanwhile, the allowance is out of date: try next time.
        if (got &&
            atomic_compare_exchange_strong_explicit(&pool->cached, &cached, cached + got,
                                                    memory_order_relaxed, memory_order_relaxed))
            set_capacity(local, capacity + got);
        else
            tarn_credits_give(pool, got);
    } else if (capacity > tarn_max(target, filled)) {
        size_t surplus = capacity - tarn_max(target, filled);
        set_capacity(local, capacity - surplus);
        atomic_fetch_sub_explicit(&pool->cached, surplus, memory_order_relaxed);
        tarn_credits_give(pool, surplus);
    }
}

void tarn_capacity_add(struct tarn_local *local, size_t credits)
{
    atomic_fetch_add_explicit(&local->pool->cached, credits, memory_order_relaxed);
    set_capacity(local, tarn_count(&local->capacity) + credits);
}

size_t tarn_capacity_surrender(struct tarn_local *local)
{
    size_t capacity = tarn_count(&local->capacity);
    set_capacity(local, 0);
    atomic_fetch_sub_explicit(&local->pool->cached, capacity, memory_order_relaxed);
    if (local->claimant)
        atomic_fetch_sub_explicit(&local->pool->claimants, 1, memory_order_relaxed);
    local->claimant = false;
    return capacity;
}

void tarn_ceiling_raise(tarn_pool *pool, size_t ceiling)
{
    size_t before = tarn_count(&pool->ceiling);
    while (!pool->options.max_idle && before < ceiling) {
        if (atomic_compare_exchange_weak_explicit(&pool->ceiling, &before, ceiling,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            tarn_credits_give(pool, ceiling - before);
            return;
        }
    }
}

void tarn_ceiling_note_turn_away(tarn_pool *pool)
{
    atomic_fetch_add_explicit(&pool->turned_away, 1, memory_order_relaxed);
    if (atomic_load_explicit(&pool->remembered, memory_order_relaxed) != QUIET_CHECKS)
        atomic_store_explicit(&pool->remembered, QUIET_CHECKS, memory_order_relaxed);
}

// Counting the objects in use visits every local, so with many only some occasions do.
static void raise_to_use(tarn_pool *pool, uint64_t occasion)
{
    size_t live = tarn_pool_live(pool);
    if (pool->options.max_idle || tarn_times(live, RAISE_FACTOR) <= tarn_count(&pool->ceiling) ||
        occasion % (1 + tarn_count(&pool->locals) / LOCALS_PER_OCCASION))
        return;
    size_t in_use = tarn_excess(live, tarn_census(pool).idle);
    tarn_ceiling_raise(pool, tarn_times(in_use, RAISE_FACTOR));
}

void tarn_ceiling_note_create(tarn_pool *pool, uint64_t created)
{
    if (atomic_load_explicit(&pool->remembered, memory_order_relaxed))
        raise_to_use(pool, created);
}

void tarn_ceiling_note_crowding(tarn_pool *pool, size_t wanted)
{
    size_t claimants = tarn_count(&pool->claimants);
    if (claimants > 1)
        tarn_ceiling_raise(pool, tarn_times(claimants, 2 * wanted));
}

void tarn_ceiling_check(tarn_pool *pool)
{
    uint64_t turned_away = atomic_load_explicit(&pool->turned_away, memory_order_relaxed);
    if (turned_away == pool->turned_away_at_check &&
        atomic_load_explicit(&pool->remembered, memory_order_relaxed))
        atomic_fetch_sub_explicit(&pool->remembered, 1, memory_order_relaxed);
    pool->turned_away_at_check = turned_away;

    if (pool->options.max_idle)
        return;
    size_t needed = tarn_times(tarn_max(tarn_pool_live(pool), pool->reserve), LOWER_FACTOR);
    size_t surplus = tarn_excess(tarn_count(&pool->ceiling), tarn_max(needed, pool->start_ceiling));
    // Only by credits that nobody is using, so the bound holds throughout.
    atomic_fetch_sub_explicit(&pool->ceiling, tarn_credits_take(pool, NULL, surplus),
                              memory_order_relaxed);
}

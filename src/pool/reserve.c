// Filling and emptying a pool on request.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "pool/cache.h"
#include "pool/ceiling.h"
#include "pool/census.h"
#include "pool/object.h"
#include "pool/reclaim.h"
#include "pool/spares.h"
#include "pool/stock.h"

// A thread hides a magazine while it takes from it, so a reserve comes in at least this many.
enum { RESERVE_MAGAZINES = 16 };

// Creates `n` objects for the depot. False if it fell short.
static bool prewarm(tarn_pool *pool, size_t n)
{
    void *objects[TARN_LARGE_LOAD];
    size_t credits = tarn_credits_take(pool, NULL, n);
    size_t made = 0;
    while (made < credits && (objects[made] = tarn_object_create(pool)))
        made++;
    struct tarn_magazine *magazine = made ? tarn_magazine_load(pool, objects, made) : NULL;
    if (magazine)
        tarn_shelf_push(&pool->depot, &pool->rack, magazine);
    else
        while (made)
            tarn_object_destroy(pool, objects[--made]);
    tarn_credits_give(pool, credits - made);
    return made == n;
}

size_t tarn_pool_reserve(tarn_pool *pool, size_t n)
{
    if (pool->checks.unpooled)
        return 0;
    if (pool->options.max_idle)
        n = tarn_min(n, pool->options.max_idle);
    tarn_lock();
    pool->reserve = n;
    tarn_unlock();

    size_t idle = tarn_census(pool).idle;
    // Empty places in caches hold credits that a fixed ceiling cannot spare.
    if (idle < n && pool->options.max_idle)
        tarn_reclaim(pool);
    size_t batch = pool->heavy ? 1 : tarn_min(tarn_max(n / RESERVE_MAGAZINES, 1), TARN_LARGE_LOAD);
    for (bool going = true; going && idle < n; idle += batch) {
        batch = tarn_min(batch, n - idle);
        // Step by step, so that a reserve too large for memory leaves no ceiling to match.
        tarn_ceiling_raise(
            pool, tarn_max(tarn_times(idle + batch, 2), idle + batch + tarn_count(&pool->cached)));
        going = prewarm(pool, batch);
    }
    idle = tarn_census(pool).idle;
    // Twice, so that the reserve fits beside the caches once it has been lent and put back.
    tarn_ceiling_raise(pool, tarn_times(tarn_min(idle, n), 2));
    return idle;
}

size_t tarn_pool_clear(tarn_pool *pool)
{
    tarn_reclaim(pool);
    // No more than are idle now, or threads that keep putting would keep it going.
    size_t most = tarn_census(pool).idle;
    size_t destroyed = 0;
    void *objects[TARN_LARGE_LOAD];
    while (destroyed < most) {
        size_t n = tarn_stock_take(pool, NULL, objects, TARN_LARGE_LOAD);
        struct tarn_cache *own = TARN_POOL_CACHE_(pool);
        if (!n && own != &tarn_impl_empty_cache &&
            (objects[0] = tarn_tiers_take(pool, tarn_local_of(own))))
            n = 1;
        if (!n)
            break;
        tarn_objects_trim(pool, objects, n);
        destroyed += n;
    }
    tarn_spares_shed(pool, SIZE_MAX);
    return destroyed;
}

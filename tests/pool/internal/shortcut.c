// A get skips the tiers when they look bare. These are the moments in which another thread makes
// them look so, held still.
#include "check.h"
#include "pool/roster.h"
#include "support/pools.h"

static struct tarn_local *local_after_burst(tarn_pool *pool, size_t n)
{
    burst(pool, n);
    return tarn_roster_next(pool, NULL);
}

static void burst_while_a_thief_has_cleared(enum tarn_offer offer, int checks)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 20});
    struct tarn_local *local = local_after_burst(pool, 15);
    CHECK(!tarn_deque_empty(&local->deque));
    trim_times(pool, checks);
    burst(pool, 1); // Opens the cache again, if a check closed it.
    CHECK(atomic_exchange_explicit(&local->bank->offers[offer], 0, memory_order_relaxed));
    // A check leaves this one set, with nothing behind it.
    atomic_store_explicit(&local->bank->offers[TARN_OFFER_OBJECTS], 0, memory_order_relaxed);
    burst(pool, 15);
    CHECK_EQ(counter_read(&seen.created), 15);
    item_pool_end(pool, &seen);
}

TEST(a_thread_finds_its_own_deque_while_a_thief_has_cleared_its_bit)
{
    burst_while_a_thief_has_cleared(TARN_OFFER_OBJECTS, 0);
}

TEST(and_likewise_its_own_victim)
{
    burst_while_a_thief_has_cleared(TARN_OFFER_AGED, 1);
}

TEST(and_its_cache_while_a_trim_has_closed_only_the_floor)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    tarn_local_set_floor(local_after_burst(pool, 1), false);
    burst(pool, 1);
    CHECK_EQ(counter_read(&seen.created), 1);
    item_pool_end(pool, &seen);
}

TEST(an_empty_cache_that_was_asked_to_shrink_answers_at_its_next_get)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    struct tarn_local *local = local_after_burst(pool, 1);
    void *object = tarn_pool_get(pool);
    tarn_local_set_limit(local, 0);
    CHECK(!tarn_pool_try_get(pool));
    CHECK(local->cache.limit);
    tarn_pool_put(pool, object);
    item_pool_end(pool, &seen);
}

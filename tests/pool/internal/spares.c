// Threads keep the magazines that they empty, but hide none from a thread or a trim that needs
// them.
#include "check.h"
#include "pool/roster.h"
#include "support/pools.h"
#include "support/random.h"
#include "support/sanitizer.h"

enum { MAGAZINES = 60, OBJECTS = MAGAZINES * TARN_LARGE_LOAD };

static void *held[OBJECTS];

static void warm_up_and_hold_all(void *pool)
{
    for (int round = 0; round < 3; round++)
        burst(pool, OBJECTS);
    CHECK_EQ(tarn_pool_get_many(pool, held, OBJECTS), OBJECTS);
}

static size_t large_magazines(tarn_pool *pool)
{
    return tarn_count(&pool->rack.made[TARN_LARGE]);
}

TEST(a_thread_that_puts_takes_the_magazines_of_those_that_got)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_NEVER);
    actor *getters[4];
    size_t made = 0;
    for (size_t i = 0; i < COUNT_OF(getters); i++) {
        getters[i] = actor_start();
        actor_run(getters[i], warm_up_and_hold_all, pool);
        tarn_pool_put_many(pool, held, OBJECTS);
        made = made ? made : large_magazines(pool);
    }
    // Each new thread's cache is filled with new objects, and those come with a few.
    CHECK_LE(large_magazines(pool), made + MAGAZINES / 2);
    for (size_t i = 0; i < COUNT_OF(getters); i++)
        actor_stop(getters[i]);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_trim_frees_the_magazines_of_a_thread_that_sleeps)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GENERATIONAL);
    actor *sleeper = actor_start();
    actor_run(sleeper, warm_up_and_hold_all, pool);
    CHECK(!tarn_stack_empty(&tarn_roster_next(pool, NULL)->emptied));
    for (size_t i = 0; i < OBJECTS; i++)
        tarn_pool_discard(pool, held[i]);
    trim_times(pool, 3);
    CHECK_EQ(large_magazines(pool), 0);
    actor_stop(sleeper);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

// Too few objects for a large magazine, so the caches' spares and shelves vie for the small ones.
static void share_a_tiny_pool(uint64_t *seed)
{
    tarn_pool *pool = tarn_pool_create(
        &(tarn_pool_options){.size = 8, .max_idle = 1000, .trim = TARN_TRIM_NEVER});
    tarn_cache *real_time = tarn_cache_open(pool, 1);
    tarn_cache *caches[3];
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        caches[i] = tarn_cache_open(pool, 0);
    size_t n = 0;
    for (int step = 0; step < 100; step++) {
        tarn_cache *cache = caches[random_below(seed, COUNT_OF(caches))];
        size_t wanted = random_below(seed, 10);
        bool in_real_time = random_below(seed, 2);
        while (n < wanted)
            held[n++] = tarn_cache_get(cache);
        while (n > wanted && in_real_time)
            CHECK(tarn_cache_try_put(real_time, held[--n]));
        while (n > wanted)
            tarn_cache_put(cache, held[--n]);
        if (!random_below(seed, 4))
            tarn_pool_trim(pool);
    }
    tarn_pool_put_many(pool, held, n);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_real_time_put_finds_a_magazine_beside_other_caches)
{
    NEEDS(HAS_BARRIER);
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++)
        share_a_tiny_pool(&seed);
}

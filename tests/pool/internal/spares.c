// Threads keep the magazines that they empty, but hide none from a thread or a trim that needs
// them.
#include "check.h"
#include "pool/roster.h"
#include "support/pools.h"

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

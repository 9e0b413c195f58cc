// Trim checks, clearing and the trimmer thread.
#include "check.h"
#include "support/pools.h"

// The pool then holds `n` idle objects, and no thread's newest is among them.
static void fill_and_leave(tarn_pool *pool, size_t n)
{
    actor *thread = actor_start();
    burst_on(thread, pool, n);
    actor_stop(thread);
    CHECK_EQ(idle_in(pool), n);
}

TEST(generational_keeps_an_object_for_one_check)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    burst(pool, 200);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    CHECK_EQ(tarn_pool_trim(pool), 199);
    CHECK_EQ(trim_times(pool, 5), 0);
    CHECK_EQ(idle_in(pool), 1); // This thread's newest.
    CHECK_EQ(tarn_pool_inspect(pool).trimmed, 199);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(what_was_used_since_the_last_check_stays)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    burst(pool, 200);
    for (int check = 0; check < 10; check++) {
        tarn_pool_trim(pool);
        burst(pool, 50);
    }
    CHECK_EQ(tarn_pool_inspect(pool).created, 200);
    CHECK_GE(idle_in(pool), 50);
    CHECK_LE(idle_in(pool), 100);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(gradual_destroys_0_0_and_62_of_256)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GRADUAL);
    CHECK_EQ(tarn_pool_reserve(pool, 256), 256);
    tarn_pool_reserve(pool, 0);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    CHECK_EQ(tarn_pool_trim(pool), 62);
    for (size_t idle = 194; idle > 8; idle = idle_in(pool))
        CHECK_EQ(tarn_pool_trim(pool), (idle - 8 + 3) / 4);
    CHECK_EQ(trim_times(pool, 5), 0);
    CHECK_EQ(idle_in(pool), 8);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(gradual_waits_until_over_half_are_unused)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GRADUAL);
    void *out[101];
    CHECK_EQ(tarn_pool_get_many(pool, out, 101), 101);
    fill_and_leave(pool, 101);
    CHECK_EQ(trim_times(pool, 10), 0);
    tarn_pool_discard(pool, out[100]);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    CHECK_EQ(tarn_pool_trim(pool), 24);
    CHECK_EQ(trim_times(pool, 10), 0);
    tarn_pool_put_many(pool, out, 100);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(one_busy_interval_restarts_the_wait)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GRADUAL);
    for (int round = 0; round < 10; round++) {
        burst(pool, 200);
        CHECK_EQ(trim_times(pool, 2), 0);
    }
    CHECK_GE(tarn_pool_trim(pool), 1);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_trickle_of_use_does_not_keep_a_spike_alive)
{
    for (tarn_trim_policy trim = TARN_TRIM_GRADUAL; trim < TARN_TRIM_NEVER; trim++) {
        tarn_pool *pool = plain_pool(64, trim);
        burst(pool, 5000);
        burst(pool, 5000);
        for (int check = 0; check < 60; check++) {
            burst(pool, 3);
            tarn_pool_trim(pool);
        }
        CHECK_LE(idle_in(pool), 20);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
}

TEST(never_keeps_everything_until_a_clear)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_NEVER);
    burst(pool, 200);
    CHECK_EQ(trim_times(pool, 20), 0);
    CHECK_EQ(tarn_pool_clear(pool), 200);
    CHECK_EQ(idle_in(pool), 0);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(trimming_reaches_sleeping_threads)
{
    NEEDS(HAS_BARRIER);
    for (int variant = 0; variant < 4; variant++) {
        bool large = variant & 1;
        bool gradual = variant & 2;
        census seen = {0};
        tarn_pool *pool =
            item_pool(&seen, (tarn_pool_options){.size = large ? LARGE_SIZE : LARGE_SIZE - 1,
                                                 .trim = gradual ? TARN_TRIM_GRADUAL
                                                                 : TARN_TRIM_GENERATIONAL});
        actor *sleepers[3];
        for (size_t t = 0; t < 3; t++) {
            sleepers[t] = actor_start();
            for (int round = 0; round < 5; round++)
                burst_on(sleepers[t], pool, 30);
        }
        trim_times(pool, gradual ? 40 : 2);
        if (gradual && !large)
            CHECK(idle_in(pool) >= 8 && idle_in(pool) <= 8 + 3);
        else
            CHECK_EQ(idle_in(pool), large ? 0 : 3);

        size_t created = counter_read(&seen.created);
        for (size_t t = 0; t < 3; t++)
            burst_on(sleepers[t], pool, 1);
        CHECK_EQ(counter_read(&seen.created), created + large);
        for (size_t t = 0; t < 3; t++)
            actor_stop(sleepers[t]);
        item_pool_end(pool, &seen);
    }
}

TEST(clear_leaves_only_the_newest_of_each_other_thread)
{
    NEEDS(HAS_BARRIER);
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    actor *sleeper = actor_start();
    burst_on(sleeper, pool, 60);
    burst(pool, 60);
    size_t idle = tarn_pool_reserve(pool, 200);
    CHECK_EQ(tarn_pool_clear(pool), idle - 1);
    CHECK_EQ(idle_in(pool), 1);
    actor_stop(sleeper);
    CHECK_EQ(tarn_pool_clear(pool), 1);
    item_pool_end(pool, &seen);
}

TEST(without_the_barrier_a_sleeper_keeps_its_cache_until_it_wakes)
{
    CHECK(tarn_settings_parse("TARN_BARRIER", "0"));
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    actor *sleeper = actor_start();
    for (int round = 0; round < 5; round++)
        burst_on(sleeper, pool, 30);
    trim_times(pool, 3);
    CHECK_GE(idle_in(pool), 2);
    for (int check = 0; check < 4; check++) {
        burst_on(sleeper, pool, 1);
        tarn_pool_trim(pool);
    }
    CHECK_EQ(idle_in(pool), 1);
    actor_stop(sleeper);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(trim_all_checks_every_pool_once)
{
    tarn_pool *pools[40];
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        pools[i] = plain_pool(64, TARN_TRIM_GENERATIONAL);
        burst(pools[i], 11);
    }
    CHECK_EQ(tarn_trim_all(), 0);
    CHECK_EQ(tarn_trim_all(), 10 * COUNT_OF(pools));
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        CHECK_EQ(tarn_pool_destroy(pools[i]), 0);
}

TEST(the_trimmer_shrinks_a_quiet_process_until_it_is_stopped)
{
    NEEDS(HAS_BARRIER);
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    burst(pool, 200);
    tarn_trimmer_stop();
    CHECK_FAILS(tarn_trimmer_start(-1), EINVAL);
    CHECK(tarn_trimmer_start(TARN_FOREVER));
    sleep_ms(20);
    CHECK_EQ(idle_in(pool), 200);
    CHECK(tarn_trimmer_start(TARN_MS(1)));
    CHECK_SOON(idle_in(pool) == 1);

    tarn_trimmer_stop();
    burst(pool, 200);
    sleep_ms(20);
    CHECK_EQ(idle_in(pool), 200);

    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1ms"));
    CHECK(tarn_trimmer_start(0));
    CHECK_SOON(idle_in(pool) == 1);
    CHECK_EQ(tarn_pool_destroy(pool), 0); // Shutdown stops the trimmer.
}

static void start_and_stop(void *ctx)
{
    (void)ctx;
    for (int i = 0; i < 200; i++) {
        CHECK(tarn_trimmer_start(1000));
        tarn_trimmer_stop();
    }
}

TEST(threads_may_start_and_stop_the_trimmer_at_once)
{
    actor *rival = actor_start();
    actor_begin(rival, start_and_stop, NULL);
    start_and_stop(NULL);
    actor_stop(rival);
}

static void trim_a_sleepers_heavy_objects(void)
{
    census seen = {0};
    tarn_pool *pool =
        item_pool(&seen, (tarn_pool_options){.size = LARGE_SIZE, .trim = TARN_TRIM_GENERATIONAL});
    actor *sleeper = actor_start();
    for (int life = 0; life < 3; life++) {
        for (int round = 0; round < 100; round++)
            burst_on(sleeper, pool, 3);
        CHECK_EQ(idle_in(pool), 3);
        CHECK(!tarn_pool_try_get(pool)); // They are in the sleeper's cache.
        CHECK_EQ(tarn_pool_trim(pool), 0);
        CHECK_EQ(tarn_pool_trim(pool), 3);
    }
    actor_stop(sleeper);
    item_pool_end(pool, &seen);
}

TEST(heavy_objects_that_a_busy_thread_cached_are_all_trimmed)
{
    trim_a_sleepers_heavy_objects();
}

TEST(heavy_objects_are_all_trimmed_without_the_barrier_too)
{
    CHECK(tarn_settings_parse("TARN_BARRIER", "off"));
    trim_a_sleepers_heavy_objects();
}

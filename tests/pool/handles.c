// Cache handles.
#include "check.h"
#include "support/pools.h"

static void burst_through(tarn_cache *cache, size_t n)
{
    void *objects[500];
    for (size_t i = 0; i < n; i++)
        item_claim(objects[i] = tarn_cache_get(cache), 1);
    for (size_t i = 0; i < n; i++) {
        item_unclaim(objects[i], 1);
        tarn_cache_put(cache, objects[i]);
    }
}

TEST(a_plain_handle_is_bounded_and_trimmed_like_a_thread)
{
    census seen = {0};
    tarn_pool *pool =
        item_pool(&seen, (tarn_pool_options){.reset = item_reset, .trim = TARN_TRIM_GENERATIONAL});
    tarn_cache *cache = tarn_cache_open(pool, 0);
    CHECK(!tarn_cache_try_get(cache));
    tarn_cache_put(cache, NULL);
    burst_through(cache, 500);
    CHECK_EQ(counter_read(&seen.resets), 500);
    CHECK_LE(idle_in(pool), 257);
    trim_times(pool, 2);
    CHECK(idle_in(pool) == 1 || !HAS_BARRIER);
    tarn_cache_close(cache);
    CHECK_EQ(tarn_pool_inspect(pool).caches, 0);
    item_pool_end(pool, &seen);
}

TEST(objects_may_come_and_go_by_any_route)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    tarn_cache *cache = tarn_cache_open(pool, 0);
    for (int i = 0; i < 1000; i++)
        tarn_cache_put(cache, tarn_pool_get(pool));
    for (int i = 0; i < 1000; i++)
        tarn_pool_put(pool, tarn_cache_get(cache));
    tarn_cache_close(cache);
    size_t created = counter_read(&seen.created);
    CHECK_LE(created, 500);
    burst(pool, idle_in(pool));
    CHECK_EQ(counter_read(&seen.created), created);
    item_pool_end(pool, &seen);
}

TEST(a_kept_handle_holds_its_objects_through_trims_and_clears)
{
    const size_t keeps[] = {1, 2, 100, TARN_CACHE_KEEP_MAX};
    for (size_t variant = 0; variant < 2 * COUNT_OF(keeps); variant++) {
        size_t keep = keeps[variant / 2];
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.size = variant & 1 ? 1 << 20 : 0,
                                                               .trim = TARN_TRIM_GENERATIONAL});
        tarn_cache *cache = tarn_cache_open(pool, keep);
        CHECK(cache);
        CHECK_EQ(trim_times(pool, 5) + tarn_pool_clear(pool), 0);
        CHECK_LE(idle_in(pool), tarn_pool_inspect(pool).ceiling + 1);

        size_t allocations = heap_allocations();
        void *objects[TARN_CACHE_KEEP_MAX];
        for (size_t i = 0; i < keep; i++)
            CHECK((objects[i] = tarn_cache_try_get(cache)) != NULL);
        CHECK(!tarn_cache_try_get(cache));
        CHECK_EQ(heap_allocations(), allocations);
        trim_times(pool, 5);
        allocations = heap_allocations();
        for (size_t i = 0; i < keep; i++)
            CHECK(tarn_cache_try_put(cache, objects[i]));
        CHECK_EQ(heap_allocations(), allocations);
        CHECK_EQ(counter_read(&seen.created), keep);
        tarn_cache_close(cache);
        item_pool_end(pool, &seen);
    }
}

TEST(try_put_leaves_the_caller_what_it_cannot_keep)
{
    for (size_t keep = 0; keep <= 2; keep += 2) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.reset = item_reset, .max_idle = 8});
        tarn_cache *cache = tarn_cache_open(pool, keep);
        void *objects[50];
        for (size_t i = 0; i < 50; i++)
            objects[i] = tarn_cache_get(cache);
        ((item *)objects[0])->broken = true;
        size_t kept = 0;
        for (size_t i = 0; i < 50; i++) {
            if (tarn_cache_try_put(cache, objects[i])) {
                objects[i] = NULL;
                kept++;
            }
        }
        CHECK(objects[0] && kept >= 2 && kept <= 9);
        CHECK_EQ(counter_read(&seen.destroyed), 0);
        CHECK_EQ(tarn_pool_inspect(pool).in_use, 50 - kept);
        tarn_pool_put_many(pool, objects, 50);
        item_pool_end(pool, &seen); // Ends the handle too.
    }
}

TEST(a_handle_that_cannot_keep_so_many_is_refused)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 10});
    CHECK_FAILS(tarn_cache_open(pool, TARN_CACHE_KEEP_MAX + 1), EINVAL);
    CHECK_FAILS(tarn_cache_open(pool, 20), ENOSPC);
    CHECK_EQ(counter_read(&seen.created), 0);
    burst(pool, 50); // Idle objects are no reason to refuse: the handle takes them.
    for (int round = 0; round < 3; round++) {
        tarn_cache *cache = tarn_cache_open(pool, 8);
        CHECK(cache);
        CHECK_FAILS(tarn_cache_open(pool, 8), ENOSPC);
        burst(pool, 50);
        CHECK_LE(idle_in(pool), 10 + 2);
        tarn_cache_close(cache);
    }
    item_pool_end(pool, &seen);
}

TEST(a_handle_gives_up_on_room_that_a_sleeper_holds)
{
    CHECK(tarn_settings_parse("TARN_BARRIER", "0"));
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 10});
    actor *sleeper = actor_start();
    burst_on(sleeper, pool, 20);
    CHECK_FAILS(tarn_cache_open(pool, 10), ENOSPC);
    CHECK(tarn_cache_open(pool, 5));
    actor_stop(sleeper);
    CHECK(tarn_cache_open(pool, 5));
    item_pool_end(pool, &seen);
}

static void use_handle(void *cache)
{
    burst_through(cache, 100);
}

TEST(a_handle_outlives_the_threads_that_use_it)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    tarn_cache *cache = tarn_cache_open(pool, 0);
    for (int i = 0; i < 20; i++) {
        on_new_thread(use_handle, cache);
        tarn_pool_trim(pool);
    }
    CHECK_EQ(counter_read(&seen.created), 100);
    CHECK_EQ(tarn_pool_inspect(pool).caches, 1);
    item_pool_end(pool, &seen);
}

TEST(a_real_time_handle_can_put_back_all_of_a_reserve)
{
    static void *objects[20000];
    for (size_t n = 200; n <= COUNT_OF(objects); n *= 10) {
        for (size_t keep = 1; keep <= 64; keep *= 2) {
            tarn_pool *pool = plain_pool(32, TARN_TRIM_GRADUAL);
            CHECK_EQ(tarn_pool_reserve(pool, n), n);
            tarn_cache *cache = tarn_cache_open(pool, keep);
            CHECK(cache);
            size_t allocations = heap_allocations();
            for (size_t i = 0; i < n; i++)
                CHECK((objects[i] = tarn_cache_try_get(cache)));
            for (size_t i = 0; i < n; i++)
                CHECK(tarn_cache_try_put(cache, objects[i]));
            CHECK_EQ(heap_allocations(), allocations);
            tarn_cache_close(cache);
            CHECK_EQ(tarn_pool_destroy(pool), 0);
        }
    }
}

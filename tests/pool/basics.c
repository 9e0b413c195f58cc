// Getting and putting, on one thread.
#include "check.h"
#include "support/pools.h"

TEST(a_new_object_is_zeroed_and_a_recycled_one_is_untouched)
{
    const size_t sizes[] = {1, 7, 64, 1000, LARGE_SIZE};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        tarn_pool *pool = plain_pool(sizes[s], TARN_TRIM_NEVER);
        void *objects[100];
        for (int fill = 0; fill < 3; fill++) {
            CHECK_EQ(tarn_pool_get_many(pool, objects, 100), 100);
            for (size_t i = 0; i < 100; i++) {
                const char *bytes = objects[i];
                CHECK(bytes[0] == fill && memcmp(bytes, bytes + 1, sizes[s] - 1) == 0);
                memset(objects[i], fill + 1, sizes[s]);
            }
            tarn_pool_put_many(pool, objects, 100);
            tarn_pool_trim(pool); // Sends them through the shared tiers.
        }
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
}

TEST(objects_are_aligned_as_asked_and_for_any_type)
{
    const size_t aligns[] = {0, 1, 2, 8, 64, 4096};
    for (size_t a = 0; a < COUNT_OF(aligns); a++) {
        tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 3, .align = aligns[a]});
        void *objects[20];
        CHECK_EQ(tarn_pool_get_many(pool, objects, 20), 20);
        for (size_t i = 0; i < 20; i++) {
            CHECK_EQ((uintptr_t)objects[i] % _Alignof(max_align_t), 0);
            CHECK(aligns[a] == 0 || (uintptr_t)objects[i] % aligns[a] == 0);
        }
        tarn_pool_put_many(pool, objects, 20);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
}

TEST(try_get_never_creates)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    CHECK(!tarn_pool_try_get(pool));
    void *object = tarn_pool_get(pool);
    CHECK(!tarn_pool_try_get(pool));
    tarn_pool_put(pool, object);
    CHECK(tarn_pool_try_get(pool) == object);
    tarn_pool_put(pool, object);
    CHECK_EQ(counter_read(&seen.created), 1);
    item_pool_end(pool, &seen);
}

TEST(null_is_ignored)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.reset = item_reset});
    for (size_t warm = 0; warm < 2; warm++) {
        tarn_pool_put(pool, NULL);
        tarn_pool_discard(pool, NULL);
        tarn_pool_put_many(pool, (void *[]){NULL, NULL}, 2);
        CHECK_EQ(idle_in(pool), warm);
        CHECK_EQ(counter_read(&seen.resets), warm);
        burst(pool, 1);
    }
    item_pool_end(pool, &seen);
    CHECK_EQ(tarn_pool_destroy(NULL), 0);
    tarn_cache_close(NULL);
}

TEST(discard_destroys_without_a_reset)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.reset = item_reset});
    tarn_pool_discard(pool, tarn_pool_get(pool));
    CHECK_EQ(counter_read(&seen.destroyed), 1);
    CHECK_EQ(counter_read(&seen.resets), 0);
    item_pool_end(pool, &seen);
}

TEST(bulk_calls_move_distinct_objects_at_every_count)
{
    static void *objects[1000];
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = COUNT_OF(objects)});
    for (size_t n = 0; n <= COUNT_OF(objects); n += 1 + n / 8) {
        CHECK_EQ(tarn_pool_get_many(pool, objects, n), n);
        for (size_t i = 0; i < n; i++)
            item_claim(objects[i], 1);
        CHECK_EQ(tarn_pool_inspect(pool).in_use, n);
        for (size_t i = 0; i < n; i++)
            item_unclaim(objects[i], 1);
        tarn_pool_put_many(pool, objects, n);
        CHECK_EQ(counter_read(&seen.created), n);
    }
    item_pool_end(pool, &seen);
}

TEST(put_many_skips_nulls_among_objects)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    burst(pool, 10);
    tarn_pool_put_many(pool, (void *[]){NULL, tarn_pool_get(pool), NULL, tarn_pool_get(pool)}, 4);
    CHECK_EQ(idle_in(pool), 10);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(destroy_refuses_while_objects_are_out)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    burst(pool, 50);
    void *out[3];
    CHECK_EQ(tarn_pool_get_many(pool, out, 3), 3);
    CHECK_EQ(tarn_pool_destroy(pool), 3);
    CHECK_EQ(counter_read(&seen.destroyed), 0);
    burst(pool, 47);
    CHECK_EQ(counter_read(&seen.created), 50);
    tarn_pool_put_many(pool, out, 3);
    item_pool_end(pool, &seen);
}

TEST(many_pools_live_side_by_side)
{
    static tarn_pool *pools[3000]; // More than a process has thread-specific keys.
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        pools[i] = plain_pool(sizeof(size_t), TARN_TRIM_GRADUAL);
        size_t *object = tarn_pool_get(pools[i]);
        *object = i;
        tarn_pool_put(pools[i], object);
    }
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        size_t *object = tarn_pool_try_get(pools[i]);
        CHECK(object && *object == i);
        tarn_pool_put(pools[i], object);
        CHECK_EQ(tarn_pool_destroy(pools[i]), 0);
    }
}

// No order is promised, but a shuffled burst would defeat the processor's prefetching.
TEST(a_burst_past_the_cache_comes_back_newest_first)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_NEVER);
    static void *objects[3000];
    for (int round = 0; round < 3; round++)
        burst(pool, COUNT_OF(objects));
    CHECK_EQ(tarn_pool_get_many(pool, objects, COUNT_OF(objects)), COUNT_OF(objects));
    tarn_pool_put_many(pool, objects, COUNT_OF(objects));
    for (size_t i = COUNT_OF(objects); i > 0; i--)
        CHECK(tarn_pool_get(pool) == objects[i - 1]);
    tarn_pool_put_many(pool, objects, COUNT_OF(objects));
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

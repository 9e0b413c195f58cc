// Correct programs get no report, and what the headers promise still holds. Under
// AddressSanitizer, these cases also cover the quarantine.
#include "checked/checked.h"
#include "support/child.h"
#include "support/sanitizer.h"

CHECKED_TEST(objects_that_create_made_may_change_while_idle)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.size = 4096});
    item *object = tarn_pool_get(pool);
    tarn_pool_put(pool, object);
    object->uses++;
    CHECK(tarn_pool_get(pool) == object);
    tarn_pool_put(pool, object);
    item_pool_end(pool, &seen);
}

static void *borrow(void *inner)
{
    return tarn_pool_get(inner);
}

static void give_back(void *object, void *inner)
{
    tarn_pool_put(inner, object);
}

CHECKED_TEST(a_pool_may_make_its_objects_from_another)
{
    tarn_pool *inner = plain_pool(64, TARN_TRIM_GRADUAL);
    tarn_pool *outer = tarn_pool_create(
        &(tarn_pool_options){.create = borrow, .destroy = give_back, .ctx = inner, .max_idle = 8});
    for (int round = 0; round < 3; round++)
        burst(outer, 300);
    CHECK_EQ(tarn_pool_destroy(outer), 0);
    CHECK_EQ(tarn_pool_destroy(inner), 0);
}

CHECKED_TEST(a_recycled_object_keeps_its_bytes)
{
    tarn_pool *pool = plain_pool(sizeof(void *), TARN_TRIM_GRADUAL);
    size_t recycled = 0;
    for (int round = 0; round < 100; round++) {
        void **object = tarn_pool_get(pool);
        CHECK(!*object || *object == object);
        recycled += *object != NULL;
        *object = object;
        tarn_pool_put(pool, object);
    }
    CHECK_EQ(recycled + tarn_pool_inspect(pool).created, 100);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(a_burst_stops_allocating_by_its_third_round_and_stays_in_bounds)
{
    const size_t bursts[] = {1, 3, 9, 64, 256, 1000};
    for (size_t i = 0; i < 2 * COUNT_OF(bursts); i++) {
        size_t n = bursts[i / 2];
        tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 8, .max_idle = i % 2 * n});
        burst(pool, n);
        burst(pool, n);
        uint64_t created = tarn_pool_inspect(pool).created;
        burst(pool, n);
        size_t allocations = heap_allocations();
        for (int round = 0; round < 20; round++)
            burst(pool, n);
        tarn_pool_info info = tarn_pool_inspect(pool);
        CHECK_EQ(info.created, created);
        CHECK_EQ(heap_allocations(), allocations);
        CHECK_EQ(info.in_use, 0);
        CHECK_LE(info.idle, info.ceiling + 1);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
}

CHECKED_TEST(only_poisoned_objects_are_held_back)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    void *first = tarn_pool_get(pool);
    tarn_pool_put(pool, first);
    int waited = 0;
    for (void *object = NULL; object != first; waited++) {
        CHECK_LE(waited, 8);
        tarn_pool_put(pool, object = tarn_pool_get(pool));
    }
    CHECK_EQ(waited, UNDER_ASAN ? 9 : 1);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(a_reserve_serves_every_get_and_try_get)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GENERATIONAL);
    CHECK_EQ(tarn_pool_reserve(pool, 20), 20);
    for (int round = 0; round < 6; round++) {
        void *objects[20];
        for (size_t i = 0; i < 20; i++)
            CHECK((objects[i] = round % 2 ? tarn_pool_get(pool) : tarn_pool_try_get(pool)));
        CHECK(!tarn_pool_try_get(pool));
        tarn_pool_put_many(pool, objects, 20);
    }
    CHECK_EQ(trim_times(pool, 3), 0);
    CHECK_EQ(tarn_pool_inspect(pool).created, 20);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(trims_and_clears_reach_every_idle_object)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GENERATIONAL);
    burst(pool, 3);
    CHECK_EQ(trim_times(pool, 2), UNDER_ASAN ? 3 : 2); // The quarantine keeps no thread's newest.
    burst(pool, 100);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    CHECK_EQ(tarn_pool_trim(pool), 99);
    burst(pool, 100);
    CHECK_EQ(tarn_pool_clear(pool), 100);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(a_real_time_handle_keeps_its_objects)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 8, .max_idle = 4});
    tarn_cache *cache = tarn_cache_open(pool, 4);
    long *extra = NULL;
    for (int round = 0; round < 3; round++) {
        void *objects[4];
        for (size_t i = 0; i < 4; i++)
            CHECK((objects[i] = tarn_cache_try_get(cache)));
        extra = extra ? extra : tarn_cache_get(cache);
        for (size_t i = 0; i < 4; i++)
            CHECK(tarn_cache_try_put(cache, objects[i]));
        CHECK(!tarn_cache_try_put(cache, extra));
        ++*extra; // Still the caller's.
    }
    tarn_pool_discard(pool, extra);
    tarn_cache_close(cache);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

static bool churning;

static void churn(void *pool)
{
    while (__atomic_load_n(&churning, __ATOMIC_RELAXED))
        burst(pool, 20);
}

CHECKED_TEST(threads_trims_and_forks_overlap)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GENERATIONAL);
    tarn_on_misuse(NULL, NULL); // So that a report ends a child too.
    churning = true;
    actor *other = actor_start();
    actor_begin(other, churn, pool);
    for (int round = 0; round < 200; round++) {
        burst(pool, 30);
        tarn_pool_trim(pool);
#ifdef __unix__
        // A sanitizer's own allocator may be locked in the child.
        if (round % 10 == 0 && UNDER_ASAN + UNDER_TSAN == 0)
            child_must_pass(small_burst, pool);
#endif
    }
    __atomic_store_n(&churning, false, __ATOMIC_RELAXED);
    actor_stop(other);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(any_allocation_may_fail)
{
    bool refused = true;
    for (size_t granted = 0; refused; granted++) {
        tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
        heap_fail(granted, granted % 2 ? 1 : SIZE_MAX);
        for (int round = 0; round < 2; round++) {
            void *objects[70];
            size_t n = tarn_pool_get_many(pool, objects, 70);
            CHECK(n == 70 || errno == ENOMEM);
            tarn_pool_put_many(pool, objects, n);
        }
        CHECK_EQ(tarn_pool_destroy(pool), 0);
        refused = heap_recover();
    }
}

TEST(what_was_lent_before_the_setting_changed_goes_back)
{
    for (int first = 0; first < 2; first++) {
        CHECK(tarn_settings_parse("TARN_CHECK", first ? "on" : "off"));
        void *small = tarn_array_rent(100);
        void *huge = tarn_array_rent(TARN_ARRAY_MAX + 1);
        tarn_task task = tarn_ready(tarn_ok_int(7));
        CHECK(tarn_settings_parse("TARN_CHECK", first ? "off" : "on"));
        tarn_array_return_wiped(small, 100);
        tarn_array_return(huge, TARN_ARRAY_MAX + 1);
        CHECK_EQ(tarn_take(task).value.i, 7);
        CHECK_EQ(tarn_shutdown(), 0);
    }
}

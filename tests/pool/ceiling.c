// The bound on idle objects, and reserves.
#include "check.h"
#include "support/pools.h"

static size_t ceiling_of(tarn_pool *pool)
{
    return tarn_pool_inspect(pool).ceiling;
}

TEST(the_ceiling_starts_at_256_objects_or_8_mib)
{
    const size_t mib = (size_t)1 << 20;
    const size_t cases[][2] = {{0, 256}, {64, 256},    {mib / 32, 256}, {mib / 16, 128},
                               {mib, 8}, {3 * mib, 2}, {8 * mib, 1},    {100 * mib, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.size = cases[i][0]});
        CHECK_EQ(ceiling_of(pool), cases[i][1]);
        CHECK(!tarn_pool_inspect(pool).fixed);
        burst(pool, 5000); // One spike leaves only the ceiling behind.
        CHECK_EQ(ceiling_of(pool), cases[i][1]);
        CHECK_GE(idle_in(pool), cases[i][1]);
        CHECK_LE(idle_in(pool), cases[i][1] + 1);
        item_pool_end(pool, &seen);
    }
}

TEST(a_fixed_ceiling_holds_over_many_threads)
{
    const size_t bounds[] = {1, 2, 3, 10, 100, 700};
    for (size_t b = 0; b < COUNT_OF(bounds); b++) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = bounds[b]});
        actor *threads[6];
        for (size_t t = 0; t < COUNT_OF(threads); t++) {
            threads[t] = actor_start();
            for (int round = 0; round < 3; round++)
                burst_on(threads[t], pool, 1000);
            CHECK_LE(idle_in(pool), bounds[b] + t + 1);
        }
        for (size_t t = 0; t < COUNT_OF(threads); t++)
            actor_stop(threads[t]);
        CHECK_LE(idle_in(pool), bounds[b]);
        CHECK_EQ(ceiling_of(pool), bounds[b]);
        CHECK(tarn_pool_inspect(pool).fixed);
        item_pool_end(pool, &seen);
    }
}

TEST(a_recurring_burst_stops_allocating_by_its_third_round)
{
    const size_t bursts[] = {1, 2, 100, 256, 257, 258, 300, 1000, 20000};
    for (size_t variant = 0; variant < 4 * COUNT_OF(bursts); variant++) {
        size_t n = bursts[variant / 4];
        bool trimming = variant & 1;
        census seen = {0};
        tarn_pool *pool =
            item_pool(&seen, (tarn_pool_options){.size = variant & 2 ? LARGE_SIZE : 64});
        size_t warm = 0;
        for (int round = 1; round <= 12; round++) {
            if (round == 3)
                warm = counter_read(&seen.created) + heap_allocations();
            burst(pool, n);
            CHECK_LE(ceiling_of(pool), n > 64 ? 4 * n : 256);
            if (trimming)
                tarn_pool_trim(pool);
        }
        CHECK_EQ(counter_read(&seen.created) + heap_allocations(), warm);
        item_pool_end(pool, &seen);
    }
}

// Each check shelves a few objects on top of those that the last burst did not reach.
TEST(checks_between_dwindling_bursts_allocate_nothing)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_NEVER);
    for (int round = 0; round < 3; round++)
        burst(pool, 400);
    size_t warm = heap_allocations();
    for (size_t n = 400; n > 0; n -= 20) {
        burst(pool, n);
        tarn_pool_trim(pool);
    }
    CHECK_EQ(heap_allocations(), warm);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

typedef struct {
    tarn_pool *pool;
    void *objects[1000];
} shipment;

static void put_shipment(void *ctx)
{
    shipment *load = ctx;
    for (size_t i = 0; i < COUNT_OF(load->objects); i++)
        tarn_pool_put(load->pool, load->objects[i]);
}

TEST(objects_that_change_threads_stop_allocating_too)
{
    static shipment load;
    for (int trimming = 0; trimming < 2; trimming++) {
        load.pool = plain_pool(64, TARN_TRIM_GRADUAL);
        actor *consumer = actor_start();
        size_t warm = 0;
        for (int round = 0; round < 60; round++) {
            if (round == 20)
                warm = heap_allocations();
            for (size_t i = 0; i < COUNT_OF(load.objects); i++)
                load.objects[i] = tarn_pool_get(load.pool);
            actor_run(consumer, put_shipment, &load);
            if (trimming)
                tarn_pool_trim(load.pool);
        }
        CHECK_EQ(heap_allocations(), warm);
        CHECK_LE(ceiling_of(load.pool), 4 * COUNT_OF(load.objects));
        actor_stop(consumer);
        CHECK_EQ(tarn_pool_destroy(load.pool), 0);
    }
}

TEST(creating_alone_does_not_raise_the_ceiling)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    static void *objects[2000];
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(tarn_pool_get_many(pool, objects, 2000), 2000);
        for (size_t i = 0; i < 2000; i++)
            tarn_pool_discard(pool, objects[i]);
    }
    CHECK_EQ(ceiling_of(pool), 256);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(trimming_lowers_the_ceiling_to_its_start)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    burst(pool, 5000);
    burst(pool, 5000);
    CHECK_GE(ceiling_of(pool), 4999);
    for (int check = 0; check < 40; check++) {
        tarn_pool_trim(pool);
        CHECK_LE(idle_in(pool), ceiling_of(pool) + 1);
    }
    CHECK_EQ(ceiling_of(pool), 256);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(sleepers_do_not_starve_a_busy_thread_of_a_small_ceiling)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 8});
    actor *sleepers[16];
    for (size_t t = 0; t < COUNT_OF(sleepers); t++) {
        sleepers[t] = actor_start();
        burst_on(sleepers[t], pool, 20);
    }
    burst(pool, 4);
    burst(pool, 4);
    size_t warm = counter_read(&seen.created);
    for (int round = 0; round < 100; round++)
        burst(pool, 4);
    CHECK_EQ(counter_read(&seen.created), warm);
    for (size_t t = 0; t < COUNT_OF(sleepers); t++)
        actor_stop(sleepers[t]);
    item_pool_end(pool, &seen);
}

TEST(a_reserve_is_prewarmed_and_outlasts_trimming)
{
    for (tarn_trim_policy trim = TARN_TRIM_GRADUAL; trim <= TARN_TRIM_NEVER; trim++) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.trim = trim});
        burst(pool, 10);
        CHECK_EQ(tarn_pool_reserve(pool, 1000), 1000);
        CHECK_EQ(tarn_pool_inspect(pool).reserve, 1000);
        CHECK_EQ(trim_times(pool, 30), 0);
        actor *thread = actor_start();
        burst_on(thread, pool, 990);
        actor_stop(thread);
        CHECK_EQ(counter_read(&seen.created), 1000);
        CHECK_EQ(idle_in(pool), 1000);

        CHECK_EQ(tarn_pool_reserve(pool, 0), 1000);
        trim_times(pool, 40);
        CHECK(trim == TARN_TRIM_NEVER ? idle_in(pool) == 1000 : idle_in(pool) <= 9);
        item_pool_end(pool, &seen);
    }
}

TEST(a_reserve_stops_at_a_fixed_ceiling)
{
    for (size_t warm = 0; warm <= 30; warm += 10) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 40});
        burst(pool, warm);
        CHECK_EQ(tarn_pool_reserve(pool, SIZE_MAX), 40);
        CHECK_EQ(ceiling_of(pool), 40);
        item_pool_end(pool, &seen);
    }
}

TEST(threads_that_take_turns_get_room_within_four_times_the_use_of_each)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    for (int round = 0; round < 200; round++)
        burst(pool, 200);
    CHECK_EQ(tarn_pool_inspect(pool).ceiling, 256);

    actor *other = actor_start();
    for (int round = 0; round < 500; round++) {
        burst_on(other, pool, 120);
        burst(pool, 120);
    }
    CHECK_GE(tarn_pool_inspect(pool).ceiling, 257);
    CHECK_LE(tarn_pool_inspect(pool).ceiling, 2 * 4 * 120);
    actor_stop(other);
    item_pool_end(pool, &seen);
}

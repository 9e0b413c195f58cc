// Threads and pools that come and go, in every order.
#include "check.h"
#include "support/pools.h"

TEST(an_exited_threads_objects_serve_the_others)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    on_new_thread(small_burst, pool);
    CHECK_EQ(tarn_pool_inspect(pool).caches, 0);
    small_burst(pool);
    CHECK_EQ(counter_read(&seen.created), 20);
    item_pool_end(pool, &seen);
}

TEST(a_starved_thread_takes_a_sleepers_surplus)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = 10000});
    actor *sleeper = actor_start();
    burst_on(sleeper, pool, 5000);
    burst(pool, 4000);
    CHECK_EQ(counter_read(&seen.created), 5000);
    actor_stop(sleeper);
    item_pool_end(pool, &seen);
}

TEST(memory_is_flat_over_thousands_of_threads)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GRADUAL);
    size_t warm = 0;
    for (int i = 0; i < (UNDER_EMULATION ? 100 : 2000); i++) {
        on_new_thread(small_burst, pool);
        if (i == 10)
            warm = heap_bytes();
    }
    CHECK_LE(heap_bytes(), warm);
    CHECK_EQ(tarn_pool_inspect(pool).created, 20);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

static void use_often(void *pool)
{
    for (int i = 0; i < 20; i++)
        small_burst(pool);
}

TEST(hundreds_of_threads_share_a_pool)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    actor *threads[200];
    for (size_t t = 0; t < COUNT_OF(threads); t++) {
        threads[t] = actor_start();
        actor_begin(threads[t], use_often, pool);
        small_burst(pool);
    }
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        actor_wait(threads[t]);
    tarn_pool_info info = tarn_pool_inspect(pool);
    CHECK_EQ(info.caches, COUNT_OF(threads) + 1);
    CHECK_LE(info.idle, info.ceiling + info.caches);
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        actor_stop(threads[t]);
    item_pool_end(pool, &seen);
}

static void expect_empty_then_fill(void *pool)
{
    CHECK(!tarn_pool_try_get(pool));
    burst(pool, 1);
}

TEST(a_new_pool_never_sees_a_dead_ones_cache)
{
    actor *survivor = actor_start();
    size_t warm = 0;
    uint64_t last_id = 0;
    for (int i = 0; i < (UNDER_EMULATION ? 100 : 2000); i++) {
        tarn_pool *pool = plain_pool(64, TARN_TRIM_GRADUAL);
        actor_run(survivor, expect_empty_then_fill, pool);
        expect_empty_then_fill(pool);
        CHECK(i == 0 || tarn_pool_inspect(pool).id != last_id);
        last_id = tarn_pool_inspect(pool).id;
        CHECK_EQ(tarn_pool_destroy(pool), 0);
        if (i == 10)
            warm = heap_bytes();
    }
    CHECK_LE(heap_bytes(), warm);
    actor_stop(survivor);
}

typedef struct {
    tarn_pool *pool;
    gate used, leave;
} visit;

static void *use_and_leave(void *ctx)
{
    visit *stay = ctx;
    small_burst(stay->pool);
    gate_open(&stay->used);
    gate_await(&stay->leave);
    return NULL;
}

TEST(destroy_may_race_thread_exits_and_automatic_trims)
{
    CHECK(tarn_trimmer_start(1000));
    for (size_t round = 0; round < (UNDER_EMULATION ? 200 : 500); round++) {
        census seen = {0};
        tarn_pool *pool = item_pool(
            &seen, (tarn_pool_options){.max_idle = 1 + round % 40, .trim = TARN_TRIM_GENERATIONAL});
        visit stays[2] = {{.pool = pool}, {.pool = pool}};
        pthread_t threads[2];
        for (size_t t = 0; t < 2; t++)
            CHECK_EQ(pthread_create(&threads[t], NULL, use_and_leave, &stays[t]), 0);
        for (size_t t = 0; t < 2; t++)
            gate_await(&stays[t].used);
        for (size_t t = 0; t < 2; t++)
            gate_open(&stays[t].leave);
        for (size_t delay = 0; delay < round % 50 * 20; delay++)
            counter_add(&seen.resets, 1);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
        CHECK_EQ(counter_read(&seen.destroyed), counter_read(&seen.created));
        for (size_t t = 0; t < 2; t++)
            CHECK_EQ(pthread_join(threads[t], NULL), 0);
    }
}

TARN_POOL(numbers, int);

static pthread_key_t late_key;
static int late_calls;

static void use_everything(void *pool)
{
    small_burst(pool);
    numbers_put(numbers_get());
    tarn_array_return(tarn_array_rent(100), 100);
}

// Setting the key again runs this in the next pass too, which is after the library's destructor
// whichever key is older. ThreadSanitizer ends the thread in the fourth pass.
static void late_destructor(void *pool)
{
    use_everything(pool);
    if (++late_calls % 3 != 0)
        CHECK_EQ(pthread_setspecific(late_key, pool), 0);
}

static void only_arm(void *pool)
{
    CHECK_EQ(pthread_setspecific(late_key, pool), 0);
}

static void use_and_arm(void *pool)
{
    use_everything(pool);
    only_arm(pool);
}

TEST(late_exit_destructors_reuse_objects)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){0});
    CHECK_EQ(pthread_key_create(&late_key, late_destructor), 0);
    late_calls = 0;
    CHECK(
        !tarn_pool_try_get(numbers_pool())); // So that this thread inherits no exited one's cache.
    for (int i = 0; i < 10; i++)
        on_new_thread(i % 2 ? use_and_arm : only_arm, pool);
    numbers_put(numbers_get());
    CHECK_EQ(late_calls, 30);
    CHECK_EQ(totals_of(NULL).created, 20 + 1 + 1);
    CHECK_EQ(tarn_pool_inspect(pool).caches, 0);
    CHECK_EQ(tarn_pool_inspect(numbers_pool()).caches, 1);
    CHECK_EQ(pthread_key_delete(late_key), 0);
    item_pool_end(pool, &seen);
}

// Pools in the child of a fork.
#include "check.h"
#include "support/child.h"
#include "support/pools.h"
#include "support/sanitizer.h"

TARN_POOL(numbers, int);

static void use_pools(void *pool)
{
    void *objects[300];
    CHECK_EQ(tarn_pool_get_many(pool, objects, 300), 300);
    for (size_t i = 0; i < 300; i++)
        item_claim(objects[i], 1);
    for (size_t i = 0; i < 300; i++)
        item_unclaim(objects[i], 1);
    tarn_pool_put_many(pool, objects, 300);
    numbers_put(numbers_get());
}

static void use_and_trim(void *pool)
{
    use_pools(pool);
    if (!UNDER_TSAN) // It cannot follow a thread that starts in such a child.
        on_new_thread(use_pools, pool);
    tarn_trim_all();
    CHECK_GE(tarn_trim_all(), 1);
    tarn_pool_clear(pool);
    tarn_trimmer_stop();
    CHECK_EQ(tarn_pool_destroy(plain_pool(8, TARN_TRIM_GRADUAL)), 0);
}

static void use_and_end(void *pool)
{
    use_and_trim(pool);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(tarn_shutdown(), 0);
}

TEST(the_child_can_use_and_destroy_what_sleeping_threads_had_used)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL});
    actor *sleeper = actor_start();
    actor_run(sleeper, use_pools, pool);
    use_pools(pool);
    child_must_pass(use_and_end, pool);
    actor_run(sleeper, use_pools, pool);
    actor_stop(sleeper);
    item_pool_end(pool, &seen);
}

// The sanitizers' allocators do not all survive a fork that interrupts them.
#if !UNDER_ASAN && !UNDER_TSAN

static counter stopping;

static void keep_busy(void *pool)
{
    while (!counter_read(&stopping)) {
        use_pools(pool);
        tarn_trim_all();
        tarn_pool_inspect(pool);
    }
}

TEST(a_fork_may_interrupt_any_call)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL});
    counter_set(&stopping, 0);
    actor *worker = actor_start();
    actor_begin(worker, keep_busy, pool);
    CHECK(tarn_trimmer_start(1000));
    for (int i = 0; i < 100; i++)
        child_must_pass(use_and_trim, pool);
    counter_set(&stopping, 1);
    actor_stop(worker);
    tarn_trimmer_stop();
    item_pool_end(pool, &seen);
}

#endif

static void expect_no_trimmer(void *pool)
{
    burst(pool, 100);
    sleep_ms(30);
    CHECK_GE(idle_in(pool), 100);
    if (!UNDER_TSAN) {
        CHECK(tarn_trimmer_start(TARN_MS(1)));
        CHECK_SOON(idle_in(pool) == 1);
    }
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(tarn_shutdown(), 0);
}

TEST(the_child_starts_without_the_trimmer)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GENERATIONAL);
    burst(pool, 2);
    CHECK(tarn_trimmer_start(TARN_MS(1)));
    CHECK_SOON(idle_in(pool) == 1);
    sleep_ms(10);
    child_must_pass(expect_no_trimmer, pool);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

static gate stuck, resume;

static void stick_once(void *object, void *ctx)
{
    if (!stuck.open) {
        gate_open(&stuck);
        gate_await(&resume);
    }
    item_destroy(object, ctx);
}

static void trim_away(void *pool)
{
    trim_times(pool, 3);
}

static void destroy_pool(void *pool)
{
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(the_child_does_not_wait_for_a_callback_that_the_parent_is_running)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.destroy = stick_once});
    on_new_thread(small_burst, pool);
    actor *trimmer = actor_start();
    actor_begin(trimmer, trim_away, pool);
    gate_await(&stuck);
    child_must_pass(destroy_pool, pool);
    gate_open(&resume);
    actor_stop(trimmer);
    item_pool_end(pool, &seen);
}

// Loops trim all pools by themselves.
#include "check.h"
#include "support/tasks.h"
#include <time.h>

// Has idle objects that survive one check, and are gone after the second.
static tarn_pool *idle_pool(census *seen, size_t objects)
{
    tarn_pool *pool =
        item_pool(seen, (tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL, .max_idle = objects});
    burst(pool, objects);
    return pool;
}

TASK_TEST(ticks_run_a_check_every_300)
{
    census seen = {0};
    tarn_pool *pool = idle_pool(&seen, 20);
    tick_times(599);
    CHECK_EQ(idle_in(pool), 20);
    tick_times(5);
    CHECK_EQ(idle_in(pool), 1);
    item_pool_end(pool, &seen);
}

TASK_TEST(where_ticks_come_time_runs_no_check)
{
    census seen = {0};
    tarn_pool *pool = idle_pool(&seen, 20);
    for (int i = 0; i < 599; i++) {
        tick_after(TARN_MS(100));
        tarn_poll();
    }
    CHECK_EQ(idle_in(pool), 20);
    item_pool_end(pool, &seen);
}

// Sleeps exactly as long as each poll says. Returns the time until one says never.
static int64_t run_until_quiet(void)
{
    int64_t start = tarn_now();
    for (int polls = 0; polls < 1000; polls++) {
        int64_t due = tarn_poll();
        if (due < 0)
            return tarn_now() - start;
        CHECK_LE(due, tarn_settings_get().trim_interval);
        clock_advance(due);
    }
    return -1;
}

TASK_TEST(polls_run_a_check_every_5_seconds)
{
    census seen = {0};
    tarn_pool *pool = idle_pool(&seen, 20);
    CHECK_EQ(tarn_poll(), TARN_SECONDS(5));
    for (int i = 0; i < 99; i++)
        poll_after(TARN_MS(100));
    CHECK_EQ(idle_in(pool), 20);
    poll_after(TARN_MS(100));
    CHECK_EQ(idle_in(pool), 1);
    item_pool_end(pool, &seen);
}

TASK_TEST(a_quiet_process_shrinks_and_then_stops_waking)
{
    for (int ticked = 0; ticked < 2; ticked++) {
        for (int i = 0; i < 250; i++)
            tarn_forget(relay(tarn_yield(), NULL));
        uint64_t full = totals_of("relay").bytes;
        tick_times(ticked);
        CHECK_GE(run_until_quiet(), TARN_SECONDS(10));
        CHECK_LE(totals_of("relay").bytes, full / 10);
    }
}

TASK_TEST(the_settings_change_both_intervals)
{
    census seen = {0};
    CHECK(tarn_settings_parse("TARN_TRIM_TICKS", "10"));
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1s"));
    tarn_pool *pool = idle_pool(&seen, 20);
    CHECK_EQ(tarn_poll(), TARN_SECONDS(1));
    tick_times(19);
    CHECK_EQ(idle_in(pool), 20);
    tick_times(3);
    CHECK_EQ(idle_in(pool), 1);
    item_pool_end(pool, &seen);
}

static void install_clock(void *ctx)
{
    (void)ctx;
    clock_install();
}

static void tick_step(void *ctx)
{
    (void)ctx;
    tarn_tick();
}

TASK_TEST(many_loops_check_no_more_often_than_one)
{
    NEEDS(HAS_BARRIER);
    for (int ticking = 0; ticking < 2; ticking++) {
        census seen = {0};
        tasks_end();
        tasks_begin();
        tarn_pool *pool = idle_pool(&seen, 20);
        actor *others[] = {actor_start(), actor_start(), actor_start()};
        for (size_t i = 0; i < COUNT_OF(others); i++)
            actor_run(others[i], install_clock, NULL);
        for (int turn = 0; turn < 620; turn++) {
            if (turn == 590)
                CHECK_EQ(idle_in(pool), 20);
            for (size_t i = 0; i < COUNT_OF(others); i++)
                actor_run(others[i], ticking && i > 0 ? tick_step : poll_step, NULL);
            clock_advance(TARN_SECONDS(5) / 300);
        }
        CHECK_EQ(idle_in(pool), 1);
        for (size_t i = 0; i < COUNT_OF(others); i++)
            actor_stop(others[i]);
        item_pool_end(pool, &seen);
    }
}

static census slow_seen;

static int64_t system_time(void)
{
    struct timespec now;
    CHECK_EQ(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    return now.tv_sec * TARN_SECONDS(1) + now.tv_nsec;
}

static void destroy_slowly(void *object, void *ctx)
{
    // Slices go by the system's clock. Not every system can sleep as briefly as this.
    for (int64_t until = system_time() + 10000; system_time() < until;)
        ;
    item_destroy(object, ctx);
}

TASK_TEST(a_long_check_is_spread_over_ticks_or_polls)
{
    enum { OBJECTS = 2000 };
    for (int polling = 0; polling < 2; polling++) {
        slow_seen = (census){0};
        tarn_pool *pool = item_pool(&slow_seen, (tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL,
                                                                    .max_idle = OBJECTS,
                                                                    .destroy = destroy_slowly});
        burst(pool, OBJECTS);
        for (int turn = 0; idle_in(pool) > 1; turn++) {
            CHECK_LE(turn, 5000);
            size_t before = counter_read(&slow_seen.destroyed);
            if (polling)
                clock_advance(tarn_poll());
            else
                tarn_tick();
            CHECK_LE(counter_read(&slow_seen.destroyed) - before, OBJECTS / 10);
        }
        item_pool_end(pool, &slow_seen);
    }
}

// Enough that the loop's own record of them is an array over 64 KiB.
enum { MANY_TIMERS = 5000 };

static void burst_of_timers(void *ignored)
{
    (void)ignored;
    clock_install();
    for (int i = 0; i < MANY_TIMERS; i++)
        tarn_forget(tarn_delay(1));
    poll_after(1);
}

TASK_TEST(min_idle_keeps_rare_bursts_of_timers_warm)
{
    CHECK(tarn_settings_parse("TARN_MIN_IDLE", "5000"));
    for (int round = 0; round < 6; round++) {
        size_t before = heap_allocations();
        burst_of_timers(NULL);
        tick_times(round < 3 ? 0 : 1500);
        CHECK(round < 5 || heap_allocations() == before);
    }
    CHECK_EQ(tarn_loop_close(0), 0);
    on_new_thread(burst_of_timers, NULL);
    CHECK_EQ(totals_of(NULL).in_use, 0);
}

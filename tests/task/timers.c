// Delays, the clock, and game time.
#include "check.h"
#include "support/random.h"
#include "support/tasks.h"
#include <math.h>
#include <string.h>

#define DAY TARN_SECONDS(24 * 60 * 60)

TASK_TEST(a_delay_ends_at_its_nanosecond_however_long_it_is)
{
    const int64_t times[] = {1, 1000, DAY + 1, 3650 * DAY + 1};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        clock_advance(12345); // It counts from the call, not from the last poll.
        tarn_task task = tarn_delay(times[i]);
        clock_advance(times[i] - 1);
        // A trim check falls due too, and on a slow machine it takes more than one slice.
        for (int polls = 0; tarn_poll() == 0; polls++)
            CHECK_LE(polls, 1000);
        CHECK_EQ(tarn_poll(), 1);
        CHECK(!tarn_done(task));
        if (i % 2)
            tick_after(1);
        else
            poll_after(1);
        CHECK_ERROR(task, 0);
    }
}

TASK_TEST(deadlines_saturate)
{
    clock_advance(DAY);
    CHECK_EQ(tarn_set_time_scale(1e300), 0);
    tarn_task tasks[] = {tarn_delay(TARN_FOREVER), tarn_delay(TARN_FOREVER - 1),
                         tarn_timeout(pledge_make().task, TARN_FOREVER)};
    tick_after(36500 * DAY);
    CHECK_EQ(tarn_game_now(), INT64_MAX);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        CHECK(tarn_cancel(tasks[i]));
        CHECK_ERROR(tasks[i], TARN_CANCELLED);
    }
}

typedef struct {
    tarn_task task;
    int64_t deadline;
    bool cancelled, ended;
} alarm_clock;

static const alarm_clock *last_rung;

static void ring(tarn_result result, void *ctx)
{
    alarm_clock *alarm = ctx;
    CHECK(!alarm->ended);
    alarm->ended = true;
    CHECK_EQ(result.error, alarm->cancelled ? TARN_CANCELLED : 0);
    if (alarm->cancelled)
        return;
    CHECK(!last_rung || last_rung->deadline < alarm->deadline ||
          (last_rung->deadline == alarm->deadline && last_rung < alarm));
    last_rung = alarm;
}

TASK_TEST(random_timers_end_by_deadline_and_then_in_order_of_making)
{
    static alarm_clock alarms[3000];
    uint64_t seed = 3;
    for (size_t made = 0; made < COUNT_OF(alarms); made++) {
        int64_t ns = 1 + (int64_t)random_below(&seed, 60);
        alarms[made] = (alarm_clock){.task = tarn_delay(ns), .deadline = tarn_now() + ns};
        CHECK_EQ(tarn_then(alarms[made].task, ring, &alarms[made]), 0);

        alarm_clock *victim = &alarms[made - random_below(&seed, made < 300 ? made + 1 : 300)];
        if (!victim->ended && random_below(&seed, 3) == 0) {
            victim->cancelled = true;
            CHECK(tarn_cancel(victim->task));
        }
        if (random_below(&seed, 20) != 0)
            continue;
        clock_advance((int64_t)random_below(&seed, 5));
        int64_t due = tarn_poll(), earliest = INT64_MAX, now = tarn_now();
        for (size_t i = 0; i <= made; i++) {
            CHECK_EQ(alarms[i].ended, alarms[i].cancelled || alarms[i].deadline <= now);
            if (!alarms[i].ended && alarms[i].deadline < earliest)
                earliest = alarms[i].deadline;
        }
        CHECK_EQ(due, earliest - now);
    }
    poll_after(60);
}

static void cancel_delay(tarn_task delay)
{
    CHECK(tarn_cancel(delay));
    CHECK_ERROR(delay, TARN_CANCELLED);
}

static void add_array_bytes(const tarn_pool_info *info, void *bytes)
{
    if (strncmp(info->name, "array", 5) == 0)
        *(size_t *)bytes += info->in_use * info->size;
}

TASK_TEST(cancelled_timers_do_not_pile_up_in_any_order)
{
    enum { LIVE = 2000, MOST_BYTES_EACH = 70 };
    static tarn_task delays[LIVE];
    uint64_t seed = 5;
    tarn_task first = tarn_delay(1); // It keeps the others from the top.
    for (size_t i = 0; i < LIVE; i++)
        delays[i] = tarn_delay(DAY);
    // Any of them, the oldest, and one of two, with later and with earlier deadlines.
    for (int order = 0; order < 6; order++) {
        for (size_t i = 0; i < 20 * (size_t)LIVE; i++) {
            size_t at =
                order / 2 == 0 ? random_below(&seed, LIVE) : i % (order / 2 == 1 ? LIVE : 2);
            cancel_delay(delays[at]);
            delays[at] = tarn_delay(order % 2 ? DAY - (int64_t)i : DAY + (int64_t)i);
        }
        size_t bytes = 0;
        tarn_pools_visit(add_array_bytes, &bytes);
        CHECK(bytes > 0 && bytes <= (size_t)MOST_BYTES_EACH * LIVE);
        CHECK_EQ(tarn_loop_pending(), LIVE + 1);
    }
    cancel_delay(first);
    poll_after(2 * DAY);
    CHECK_ERROR(tarn_when_all(delays, LIVE, NULL), 0);
}

TASK_TEST(polls_see_past_a_long_run_of_cancelled_timers)
{
    enum { COUNT = 6000, CANCELLED = 1500 };
    static tarn_task delays[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        delays[i] = tarn_delay(1 + (int64_t)i);
    for (size_t i = CANCELLED; i--;)
        cancel_delay(delays[i]);
    int64_t due = 0;
    for (int polls = 0; polls < 10; polls++) {
        due = tarn_poll();
        CHECK_LE(due, CANCELLED + 1);
    }
    CHECK_EQ(due, CANCELLED + 1);
    poll_after(COUNT);
    CHECK_ERROR(tarn_when_all(delays + CANCELLED, COUNT - CANCELLED, NULL), 0);
}

static TARN_ASYNC(metronome, (int64_t, period), (int *, beats))
{
    TARN_BEGIN(int64_t deadline;);
    for (self->deadline = tarn_now();; ++*beats)
        TARN_TRY(tarn_delay_until(self->deadline += period));
    TARN_END;
}

TASK_TEST(a_periodic_task_does_not_drift)
{
    int beats = 0;
    tarn_task task = metronome(1000, &beats);
    for (int i = 1; i <= 10000; i++) {
        poll_after(i % 100 ? 333 : 5033);
        CHECK_EQ(beats, tarn_now() / 1000);
    }
    CHECK(tarn_cancel(task));
    CHECK_ERROR(task, TARN_CANCELLED);
}

static int64_t racing_clock(void *now)
{
    return *(int64_t *)now += 1000;
}

static TARN_ASYNC(naps, (int *, turns))
{
    TARN_BEGIN();
    for (; *turns < 1000; ++*turns)
        TARN_TRY(tarn_delay(1));
    TARN_END;
}

TASK_TEST(timers_that_keep_coming_due_do_not_hold_a_poll)
{
    int64_t now = 0;
    int turns = 0;
    CHECK_EQ(tarn_set_clock(racing_clock, &now), 0);
    tarn_forget(naps(&turns));
    CHECK_EQ(tarn_poll(), 0);
    CHECK_EQ(turns, 1);
    CHECK_EQ(tarn_loop_close(0), 0);
    clock_install();
}

static int64_t plain_clock(void *now)
{
    return *(int64_t *)now;
}

TASK_TEST(delays_keep_the_time_they_have_left_when_the_clock_is_replaced)
{
    const int64_t origins[] = {-DAY, 0, 1000 * DAY};
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        tarn_task delay = tarn_delay(100), game = tarn_delay_game(100);
        int64_t now = origins[i], game_start = tarn_game_now();
        clock_advance(30);
        CHECK_EQ(tarn_set_clock(plain_clock, &now), 0);
        CHECK_EQ(tarn_now(), origins[i]);
        CHECK_EQ(tarn_poll(), 70);
        now += 69;
        tarn_tick();
        CHECK(!tarn_done(delay) && !tarn_done(game));
        now++;
        tarn_tick();
        CHECK_EQ(tarn_game_now() - game_start, 100);
        CHECK_ERROR(delay, 0);
        CHECK_ERROR(game, 0);
        clock_install();
    }
}

TASK_TEST(null_restores_the_system_s_clock)
{
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    int64_t start = tarn_now();
    CHECK_EQ(tarn_wait(tarn_delay(TARN_MS(2))).error, 0);
    CHECK_GE(tarn_now() - start, TARN_MS(2));
}

TASK_TEST(game_time_follows_its_scale_and_its_delays_end_at_ticks)
{
    int64_t start = tarn_game_now();
    tarn_task game = tarn_delay_game(1000), real = tarn_delay(1000);
    clock_advance(100);
    CHECK_EQ(tarn_set_time_scale(0), 0);
    tick_after(5000);
    CHECK_ERROR(real, 0);
    CHECK_EQ(tarn_game_now() - start, 100);

    CHECK_EQ(tarn_set_time_scale(0.5), 0);
    tick_after(600);
    CHECK_EQ(tarn_set_time_scale(4), 0);
    tick_after(149);
    CHECK_EQ(tarn_game_now() - start, 996);
    poll_after(1);
    tarn_run_phase(0);
    CHECK(!tarn_done(game));
    tarn_tick();
    CHECK_ERROR(game, 0);
}

TASK_TEST(a_day_of_game_time_loses_nothing_to_rounding)
{
    CHECK_EQ(tarn_set_time_scale(0.5), 0);
    int64_t start = tarn_game_now();
    for (int i = 0; i < 100000; i++)
        tick_after(2 * DAY / 100000 + 1);
    CHECK_EQ(tarn_game_now() - start, DAY + 50000);
}

TASK_TEST(a_bad_scale_changes_nothing)
{
    const double scales[] = {-1, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        CHECK_EQ(tarn_set_time_scale(scales[i]), TARN_INVALID);
    int64_t start = tarn_game_now();
    tick_after(10);
    CHECK_EQ(tarn_game_now() - start, 10);
}

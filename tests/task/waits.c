// Waits for polls, ticks, phases and conditions.
#include "check.h"
#include "support/tasks.h"
#include <limits.h>

TASK_TEST(a_wait_of_n_frames_takes_exactly_n_ticks_and_no_poll_counts)
{
    const int counts[] = {1, 2, 3, 63, 64, 65, 255, 256, 257, 1025};
    for (size_t way = 0; way < WRAPPERS; way++) {
        tarn_task tasks[COUNT_OF(counts)];
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            tasks[i] = wrap(way, tarn_delay_frames(counts[i]));
        for (int ticks = 0; ticks <= 1025; ticks++) {
            poll_after(TARN_SECONDS(1));
            for (size_t i = 0; i < COUNT_OF(counts); i++)
                CHECK_EQ(tarn_done(tasks[i]), ticks >= counts[i]);
            tarn_tick();
        }
        CHECK_ERROR(tarn_when_all(tasks, COUNT_OF(tasks), NULL), 0);
    }
}

TASK_TEST(no_frames_and_no_time_have_passed_already)
{
    CHECK_ERROR(tarn_delay_frames(0), 0);
    CHECK_ERROR(tarn_delay_frames(INT_MIN), 0);
    CHECK_ERROR(tarn_delay(0), 0);
    CHECK_ERROR(tarn_delay(INT64_MIN), 0);
    CHECK_ERROR(tarn_delay_game(0), 0);
    CHECK_ERROR(tarn_delay_game(-1), 0);
    CHECK_ERROR(tarn_delay_until(tarn_now()), 0);
    CHECK_ERROR(tarn_delay_until(INT64_MIN), 0);
}

enum { YIELD, FRAME, PHASE };

static tarn_task wait_of(int kind)
{
    return kind == YIELD ? tarn_yield() : kind == FRAME ? tarn_next_frame() : tarn_next_phase(2);
}

static TARN_ASYNC(counts_turns, (int, kind), (int *, turns))
{
    TARN_BEGIN();
    for (;; ++*turns)
        TARN_TRY(wait_of(kind));
    TARN_END;
}

static void count_turn(tarn_result result, void *ctx)
{
    int *turns = ctx;
    if (!result.error && ++*turns < 100)
        CHECK_EQ(tarn_then(tarn_yield(), count_turn, turns), 0);
}

TASK_TEST(a_wait_that_begins_in_its_own_moment_waits_for_the_next)
{
    int turns[4] = {0};
    for (int kind = YIELD; kind <= PHASE; kind++)
        tarn_forget(counts_turns(kind, &turns[kind]));
    CHECK_EQ(tarn_then(tarn_yield(), count_turn, &turns[3]), 0);
    for (int i = 1; i <= 3; i++) {
        CHECK_EQ(tarn_poll(), 0);
        tarn_tick();
        for (unsigned phase = 0; phase < 3 * TARN_PHASES; phase++)
            tarn_run_phase(phase % TARN_PHASES);
        CHECK(turns[YIELD] == 2 * i && turns[3] == 2 * i);
        CHECK(turns[FRAME] == i && turns[PHASE] == 3 * i);
    }
    CHECK_EQ(tarn_loop_close(0), 0);
}

static TARN_ASYNC(counts_the_pending, (int, kind))
{
    TARN_BEGIN();
    TARN_TRY(wait_of(kind));
    TARN_RETURN(tarn_ok_int((int64_t)tarn_loop_pending()));
    TARN_END;
}

TASK_TEST(a_function_that_is_running_is_not_pending)
{
    for (int kind = YIELD; kind <= PHASE; kind++) {
        tarn_task first = counts_the_pending(kind), second = counts_the_pending(kind);
        tarn_tick();
        tarn_run_phase(2);
        CHECK_VALUE(first, 1);
        CHECK_VALUE(second, 0);
    }
}

TASK_TEST(a_stored_wait_keeps_its_moment_and_uses_no_object)
{
    tarn_task soon = tarn_next_frame(), phase = tarn_next_phase(1);
    CHECK_EQ(totals_of(NULL).created, 0);
    CHECK_ERROR(soon, TARN_PENDING);
    CHECK(!tarn_cancel(soon));
    tick_times(2);
    tarn_run_phase(1);
    CHECK_ERROR(relay(soon, NULL), 0);
    CHECK_ERROR(phase, 0);
    tarn_task task = relay(tarn_next_frame(), NULL);
    CHECK(!tarn_done(task));
    CHECK_EQ(tasks_in_use(), 1);
    tarn_tick();
    CHECK_ERROR(task, 0);
}

static void wait_elsewhere(void *task)
{
    tick_times(5); // Its own ticks have no say.
    CHECK_ERROR(*(tarn_task *)task, TARN_PENDING);
    *(tarn_task *)task = tarn_when_all(task, 1, NULL);
}

TASK_TEST(another_thread_may_consume_a_wait_for_this_loop_s_tick)
{
    tarn_task task = tarn_next_frame();
    on_new_thread(wait_elsewhere, &task);
    tarn_poll();
    CHECK(!tarn_done(task));
    tarn_tick();
    CHECK_ERROR(task, 0);
}

static TARN_ASYNC(notes_turn, (int, ticks), (int *, next), (int, own))
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay_frames(ticks));
    CHECK_EQ((*next)++, own);
    TARN_END;
}

TASK_TEST(waits_for_one_tick_end_in_the_order_that_they_began)
{
    for (int ticks = 1; ticks <= 2; ticks++) {
        int next = 0;
        for (int i = 0; i < 100; i++)
            tarn_forget(notes_turn(ticks, &next, i));
        tick_times(ticks);
        CHECK_EQ(next, 100);
    }
}

static TARN_ASYNC(from_phase, (unsigned, phase))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_phase(phase));
    TARN_TRY(tarn_delay_frames(2));
    TARN_END;
}

TASK_TEST(a_wait_from_an_early_or_a_late_phase_takes_the_same_ticks)
{
    tarn_task early = from_phase(0), late = from_phase(TARN_PHASES - 1);
    for (int ticks = 0; ticks < 2; ticks++) {
        for (unsigned phase = 0; phase < 2 * TARN_PHASES; phase++)
            tarn_run_phase(phase / 2);
        CHECK(!tarn_done(early) && !tarn_done(late));
        tarn_tick();
    }
    CHECK_ERROR(early, 0);
    CHECK_ERROR(late, 0);
    CHECK_ERROR(tarn_next_phase(TARN_PHASES), TARN_INVALID);
    CHECK_ERROR(tarn_next_phase(UINT_MAX), TARN_INVALID);
}

static bool counted_down(void *left)
{
    return --*(int *)left <= 0;
}

TASK_TEST(until_tests_now_and_then_once_a_tick)
{
    int left = 1;
    CHECK_ERROR(tarn_until(counted_down, &left), 0);
    left = 4;
    tarn_task task = tarn_until(counted_down, &left);
    for (int expected = 3; expected > 0; expected--) {
        tarn_poll();
        CHECK(left == expected && !tarn_done(task));
        tarn_tick();
    }
    tarn_tick();
    CHECK_EQ(left, 0);
    CHECK_ERROR(task, 0);
    CHECK_ERROR(tarn_until(NULL, NULL), TARN_INVALID);
}

static tarn_task conditions[3];

static bool cancels_all(void *holds)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        tarn_cancel(conditions[i]);
    return *(bool *)holds;
}

TASK_TEST(a_condition_may_cancel_itself_and_its_neighbours)
{
    for (int outcome = 0; outcome < 2; outcome++) {
        bool holds = false;
        tarn_task tasks[COUNT_OF(conditions)];
        for (size_t i = 0; i < COUNT_OF(tasks); i++)
            tasks[i] = tarn_until(cancels_all, &holds);
        memcpy(conditions, tasks, sizeof tasks);
        holds = outcome;
        tarn_tick();
        for (size_t i = 0; i < COUNT_OF(tasks); i++) {
            int error = tarn_take(tasks[i]).error;
            CHECK(error == TARN_CANCELLED || (holds && !error));
        }
    }
}

TASK_TEST(a_cancel_ends_any_wait_without_a_tick)
{
    for (size_t way = 0; way < WRAPPERS - 1; way++) {
        int left = INT_MAX;
        tarn_task waits[] = {tarn_yield(),
                             tarn_next_frame(),
                             tarn_delay_frames(INT_MAX),
                             tarn_next_phase(4),
                             tarn_delay(TARN_FOREVER),
                             tarn_delay_until(TARN_FOREVER),
                             tarn_delay_game(TARN_FOREVER),
                             tarn_until(counted_down, &left)};
        for (size_t i = 0; i < COUNT_OF(waits); i++) {
            tarn_task task = wrap(way, waits[i]);
            CHECK(tarn_cancel(task));
            CHECK_ERROR(task, TARN_CANCELLED);
        }
        CHECK_EQ(tasks_in_use(), 0);
        tarn_tick();
        CHECK_EQ(left, INT_MAX - 1);
    }
}

TASK_TEST(pending_counts_functions_callbacks_and_timers)
{
    receipt got = {0};
    pledge made = pledge_make();
    CHECK_EQ(tarn_loop_pending(), 0);
    CHECK_EQ(tarn_then(made.task, receive, &got), 0);
    CHECK_EQ(tarn_loop_pending(), 1);
    tarn_forget(relay(tarn_next_frame(), NULL));
    CHECK_EQ(tarn_loop_pending(), 2);
    tarn_forget(tarn_delay(5));
    CHECK_EQ(tarn_loop_pending(), 3);
    pledge_keep(made, 0);
    tick_after(5);
}

TASK_TEST(a_delay_in_ticks_is_cancelled_by_its_own_handle)
{
    for (int ticks = 1; ticks <= 3; ticks++) {
        tarn_task task = tarn_delay_frames(ticks);
        CHECK(tarn_cancel(task));
        CHECK_ERROR(task, TARN_CANCELLED);
    }
}

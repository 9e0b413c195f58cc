// Closing a loop, and shutting down.
#include "check.h"
#include "support/tasks.h"

static TARN_ASYNC(serves, (tarn_task, last), (counter *, steps))
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay(TARN_FOREVER));
    TARN_FINALLY;
    TARN_TRY(tarn_delay_frames(3));
    TARN_TRY(tarn_next_phase(5));
    TARN_TRY(relay(tarn_delay(TARN_MS(1)), steps));
    TARN_TRY(tarn_delay_game(1));
    TARN_TRY(last);
    counter_add(steps, 1);
    TARN_END;
}

TASK_TEST(close_cancels_everything_and_the_loop_stays_usable)
{
    for (int round = 0; round < 2; round++) {
        counter cleanups = 0;
        receipt got[WRAPPERS] = {0};
        for (size_t way = 0; way < WRAPPERS; way++) {
            tarn_forget(relay(wrap(way, tarn_next_frame()), &cleanups));
            tarn_forget(wrap(way, tarn_delay(TARN_SECONDS(9))));
            CHECK_EQ(tarn_then(wrap(way, pledge_make().task), receive, &got[way]), 0);
        }
        CHECK_EQ(tarn_loop_close(0), 0);
        CHECK_EQ(counter_read(&cleanups), WRAPPERS);
        for (size_t way = 0; way < WRAPPERS; way++)
            CHECK(got[way].calls == 1 && got[way].result.error == TARN_CANCELLED);
        CHECK_EQ(tasks_in_use(), 0);

        tarn_task task = relay(tarn_next_frame(), NULL);
        tarn_tick();
        CHECK_ERROR(task, 0);
    }
}

TASK_TEST(cleanup_of_several_awaits_gets_its_time)
{
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    for (int begun = 0; begun < 2; begun++) {
        counter steps = 0;
        tarn_task task = serves(tarn_ready(tarn_ok()), &steps);
        if (begun) { // Then its own child must be spared too.
            CHECK(tarn_cancel(task));
            tick_times(3);
            tarn_run_phase(5);
        }
        CHECK_EQ(tarn_loop_close(TARN_FOREVER), 0);
        CHECK_EQ(counter_read(&steps), 2);
        CHECK_ERROR(task, TARN_CANCELLED);
    }
}

static void keep_later(void *made)
{
    sleep_ms(10);
    keep_step(made);
}

TASK_TEST(close_waits_for_another_thread_s_producer)
{
    pledge made = pledge_stubborn();
    tarn_task task = relay(made.task, NULL);
    actor *other = actor_start();
    actor_begin(other, keep_later, &made);
    CHECK_EQ(tarn_loop_close(TARN_FOREVER), 0);
    CHECK_VALUE(task, 7);
    actor_stop(other);
}

TASK_TEST(close_reports_what_is_left_even_if_the_loop_s_clock_stands_still)
{
    receipt got = {0};
    pledge first = pledge_stubborn(), second = pledge_stubborn();
    tarn_task task = relay(first.task, NULL);
    CHECK_EQ(tarn_loop_close(TARN_MS(5)), 1);
    CHECK_REPORT(TARN_PENDING, "relay");
    pledge_keep(first, 1);
    CHECK_VALUE(task, 1);

    CHECK_EQ(tarn_then(second.task, receive, &got), 0);
    CHECK_EQ(tarn_loop_close(-1), 1);
    CHECK_REPORT(TARN_PENDING, NULL);
    pledge_keep(second, 2);
    CHECK_EQ(value_of(got.result), 2);
}

static TARN_ASYNC(never_cleans_up, (const bool *, relent))
{
    TARN_BEGIN();
    TARN_FINALLY;
    while (!*relent)
        TARN_AWAIT(tarn_yield());
    TARN_END;
}

TASK_TEST(endless_cleanup_does_not_hold_close_past_its_deadline)
{
    bool relent = false;
    tarn_forget(never_cleans_up(&relent));
    CHECK_EQ(tarn_loop_close(TARN_MS(5)), 1);
    CHECK_REPORT(TARN_PENDING, "never_cleans_up");
    relent = true;
    tarn_poll();
}

static void start_relay(void *task)
{
    *(tarn_task *)task = relay(tarn_delay(TARN_FOREVER), NULL);
}

static void close_loop(void *ctx)
{
    (void)ctx;
    CHECK_EQ(tarn_loop_close(0), 0);
}

TASK_TEST(close_leaves_other_loops_alone)
{
    tarn_task theirs;
    pledge nobodys = pledge_make();
    actor *other = actor_start();
    actor_run(other, start_relay, &theirs);
    close_loop(NULL);
    actor_run(other, poll_step, NULL);
    CHECK(!tarn_done(theirs));
    actor_run(other, close_loop, NULL);
    actor_stop(other);
    CHECK_ERROR(theirs, TARN_CANCELLED);
    pledge_keep(nobodys, 1);
    CHECK_VALUE(nobodys.task, 1);
}

TASK_TEST(shutdown_cancels_this_loop_s_tasks)
{
    counter cleanups = 0;
    tarn_forget(relay(tarn_next_frame(), &cleanups));
    tarn_forget(relay(tarn_timeout(pledge_make().task, 5), &cleanups));
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(counter_read(&cleanups), 2);
    CHECK_EQ(heap_blocks(), 0);
}

TASK_TEST(shutdown_reports_a_task_that_was_never_consumed)
{
    for (int error = 0; error <= EIO; error += EIO) {
        counter drops = 0;
        pledge made = pledge_make();
        tarn_task task = relay(made.task, NULL);
        CHECK(tarn_promise_complete(made.promise, error ? tarn_fail(error) : owned(&drops)));
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_REPORT(error ? error : TARN_PENDING, "relay");
        CHECK_EQ(counter_read(&drops), !error);
        CHECK_ERROR(task, TARN_STALE);
    }
}

TASK_TEST(what_shutdown_has_to_leave_stays_valid)
{
    counter cleanups = 0;
    pledge made = pledge_stubborn();
    tarn_task task = relay(made.task, &cleanups);
    CHECK_GE(tarn_shutdown(), 2);
    CHECK_GE(reports_take().count, 1);
    pledge_keep(made, 4);
    tarn_poll();
    CHECK_VALUE(task, 4);
    CHECK_EQ(counter_read(&cleanups), 1);
}

static void use_loop(void *ctx)
{
    (void)ctx;
    tarn_task task = relay(tarn_timeout(tarn_next_frame(), TARN_FOREVER), NULL);
    tarn_tick();
    CHECK_ERROR(task, 0);
}

TASK_TEST(threads_with_loops_live_through_a_shutdown)
{
    actor *again = actor_start(), *idle = actor_start();
    actor_run(idle, use_loop, NULL);
    for (int round = 0; round < 3; round++) {
        actor_run(again, use_loop, NULL);
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_EQ(heap_blocks(), 0);
    }
    actor_stop(idle);
    actor_stop(again);
}

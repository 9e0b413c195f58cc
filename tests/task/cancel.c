// Cancelling async functions.
#include "check.h"
#include "support/tasks.h"

TASK_TEST(a_cancel_runs_down_the_chain_and_every_cleanup_back_up)
{
    counter cleanups = 0;
    pledge made = pledge_stubborn();
    tarn_task task = relay(relay(relay(made.task, &cleanups), &cleanups), &cleanups);
    CHECK(tarn_cancel(task));
    tick_times(2);
    CHECK_EQ(counter_read(&cleanups), 0); // The producer may be using their memory.
    pledge_break(made, TARN_CANCELLED);
    CHECK_EQ(counter_read(&cleanups), 3);
    CHECK_ERROR(task, TARN_CANCELLED);
}

TASK_TEST(another_thread_s_cancel_is_heard_at_the_next_poll)
{
    counter cleanups = 0;
    tarn_task task = relay(tarn_delay_frames(5), &cleanups);
    on_new_thread(cancel_step, &task);
    on_new_thread(cancel_step, &task);
    CHECK_EQ(counter_read(&cleanups), 0);
    tarn_poll();
    CHECK_ERROR(task, TARN_CANCELLED);
}

TASK_TEST(a_cancel_that_arrives_late_spares_the_frame_s_next_user)
{
    for (int forgotten = 0; forgotten < 2; forgotten++) {
        pledge made = pledge_make();
        tarn_task task = relay(made.task, NULL);
        if (forgotten)
            tarn_forget(task);
        on_new_thread(cancel_step, &task);
        pledge_keep(made, 1);
        if (!forgotten)
            CHECK_VALUE(task, 1);
        task = relay(tarn_next_frame(), NULL);
        tarn_tick();
        CHECK_ERROR(task, 0);
    }
}

static TARN_ASYNC(three_steps, (tarn_task, first), (int *, steps))
{
    TARN_BEGIN();
    CHECK(!TARN_IS_CANCELLED);
    TARN_TRY(first);
    CHECK(TARN_RESULT.value.i == 7 && TARN_IS_CANCELLED);
    ++*steps;
    TARN_TRY(finished(tarn_ok()));
    TARN_CATCH(tarn_ready(tarn_ok()));
    ++*steps;
    TARN_TRY(tarn_delay(TARN_SECONDS(1)));
    ++*steps;
    TARN_END;
}

TASK_TEST(a_success_is_delivered_and_the_cancel_fails_the_next_real_wait)
{
    for (int order = 0; order < 3; order++) {
        int steps = 0;
        pledge made = order == 2 ? pledge_stubborn() : pledge_make();
        tarn_task task = three_steps(made.task, &steps);
        if (order == 0)
            on_new_thread(keep_step, &made);
        if (order == 1)
            CHECK(tarn_promise_post(made.promise, tarn_ok_int(7)));
        CHECK(tarn_cancel(task));
        if (order == 2)
            pledge_keep(made, 7);
        tarn_poll();
        CHECK_ERROR(task, TARN_CANCELLED);
        CHECK_EQ(steps, 2);
    }
}

static TARN_ASYNC(persists, (tarn_task, second))
{
    TARN_BEGIN();
    TARN_AWAIT(tarn_next_frame());
    CHECK_EQ(TARN_RESULT.error, TARN_CANCELLED);
    TARN_AWAIT(second);
    TARN_RETURN(TARN_RESULT);
    TARN_END;
}

TASK_TEST(a_later_await_passes_the_cancel_on_and_waits_for_the_end)
{
    counter asked = 0;
    pledge made = pledge_stubborn();
    CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
    tarn_task task = persists(made.task);
    CHECK(tarn_cancel(task));
    CHECK_EQ(counter_read(&asked), 1);
    CHECK(!tarn_done(task));
    pledge_keep(made, 3);
    CHECK_VALUE(task, 3);
}

static TARN_ASYNC(slow_cleanup, (int, ticks), (int *, steps))
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay_frames(ticks));
    TARN_FINALLY;
    TARN_TRY(tarn_next_frame());
    ++*steps;
    TARN_TRY(relay(tarn_delay(10), NULL));
    ++*steps;
    TARN_AWAIT(tarn_timeout(pledge_make().task, 10));
    *steps += TARN_RESULT.error == TARN_TIMED_OUT;
    TARN_END;
}

TASK_TEST(cleanup_is_shielded_but_can_set_its_own_deadline)
{
    for (int ticks = 0; ticks < 2; ticks++) {
        int steps = 0;
        tarn_task task = slow_cleanup(ticks, &steps);
        for (int i = 0; i < 3; i++) {
            CHECK(tarn_cancel(task));
            CHECK_EQ(steps, i);
            tick_after(10);
        }
        CHECK_EQ(steps, 3);
        CHECK_ERROR(task, ticks ? TARN_CANCELLED : 0);
    }
}

static TARN_ASYNC(cancels, (const tarn_task *, victim))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    CHECK(tarn_cancel(*victim));
    TARN_TRY(tarn_delay_frames(5));
    TARN_END;
}

TASK_TEST(a_function_may_cancel_itself_or_its_waiter)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        tarn_task task = {0};
        task = wrap(way, cancels(&task));
        tarn_tick();
        CHECK_ERROR(task, TARN_CANCELLED);
    }
}

TASK_TEST(a_function_may_cancel_a_neighbour_that_waits_for_the_same_tick)
{
    counter cleanups = 0;
    tarn_task neighbour = {0};
    tarn_task first = cancels(&neighbour);
    neighbour = relay(tarn_next_frame(), &cleanups);
    tarn_task last = relay(tarn_next_frame(), &cleanups);
    tick_times(6);
    CHECK_EQ(counter_read(&cleanups), 2);
    CHECK_ERROR(first, 0);
    CHECK_ERROR(last, 0);
    int error = tarn_take(neighbour).error;
    CHECK(error == 0 || error == TARN_CANCELLED);
}

static TARN_ASYNC(watches, (gate *, running))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    gate_open(running);
    CHECK_SOON(TARN_IS_CANCELLED);
    TARN_END;
}

typedef struct {
    gate running;
    tarn_task task;
} watched;

static void cancel_once_running(void *ctx)
{
    watched *it = ctx;
    gate_await(&it->running);
    CHECK(tarn_cancel(it->task));
}

TASK_TEST(a_running_function_sees_another_thread_s_cancel)
{
    watched it = {0};
    it.task = watches(&it.running);
    actor *other = actor_start();
    actor_begin(other, cancel_once_running, &it);
    tarn_tick();
    actor_stop(other);
    tarn_poll();
    CHECK_ERROR(it.task, 0);
}

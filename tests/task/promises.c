// Promises, in both cancel modes.
#include "check.h"
#include "support/tasks.h"

TASK_TEST(the_first_completion_wins_and_later_ones_drop_their_values)
{
    counter drops = 0;
    pledge made = pledge_make();
    CHECK(!tarn_done(tarn_promise_task(made.promise)));
    pledge_keep(made, 7);
    CHECK(!tarn_promise_complete(made.promise, owned(&drops)));
    CHECK(!tarn_promise_post(made.promise, owned(&drops)));
    CHECK_VALUE(tarn_promise_task(made.promise), 7);
    CHECK_EQ(counter_read(&drops), 2);
}

TASK_TEST(a_late_completion_never_reaches_the_next_user)
{
    counter drops = 0;
    pledge old = pledge_make();
    CHECK(tarn_cancel(old.task));
    CHECK_ERROR(old.task, TARN_CANCELLED);
    pledge next = pledge_make();
    CHECK_EQ(totals_of(NULL).created, 1);
    CHECK(!tarn_promise_complete(old.promise, owned(&drops)));
    CHECK(!tarn_promise_on_cancel(old.promise, count_call, &drops));
    CHECK_EQ(counter_read(&drops), 1);
    CHECK(!tarn_done(next.task));
    CHECK(tarn_cancel(next.task));
    CHECK_ERROR(next.task, TARN_CANCELLED);
    CHECK_EQ(counter_read(&drops), 1);
}

TEST(all_zeros_is_stale_even_before_any_task_exists)
{
    counter drops = 0;
    for (int round = 0; round < 2; round++) {
        tarn_promise none = {0};
        CHECK_ERROR(tarn_promise_task(none), TARN_STALE);
        CHECK(!tarn_cancel(tarn_promise_task(none)));
        CHECK(!tarn_promise_complete(none, owned(&drops)));
        CHECK(!tarn_promise_on_cancel(none, count_call, &drops));
        CHECK_VALUE(finished(tarn_ok()), 0);
    }
    CHECK_EQ(counter_read(&drops), 2);
}

TASK_TEST(the_mode_has_no_default)
{
    for (int mode = 0; mode < 4; mode += 3) {
        counter drops = 0;
        tarn_promise promise = tarn_promise_create((tarn_cancel_mode)mode);
        CHECK(!tarn_promise_complete(promise, owned(&drops)));
        CHECK_EQ(counter_read(&drops), 1);
        CHECK_ERROR(tarn_promise_task(promise), TARN_INVALID);
    }
}

#if UINTPTR_MAX >= UINT64_MAX
TASK_TEST(a_promise_travels_as_a_pointer)
{
    pledge made = pledge_make();
    void *ctx = tarn_promise_to_pointer(made.promise);
    CHECK(ctx);
    CHECK(tarn_promise_complete(tarn_promise_from_pointer(ctx), tarn_ok_int(3)));
    CHECK_VALUE(made.task, 3);
    CHECK(!tarn_promise_complete(tarn_promise_from_pointer(NULL), tarn_ok()));
}
#endif

TASK_TEST(post_leaves_the_waiter_for_the_next_poll_or_tick)
{
    for (size_t i = 0; i < 2 * (size_t)WRAPPERS; i++) {
        receipt got = {0};
        pledge made = pledge_make();
        CHECK_EQ(tarn_then(wrap(i / 2, made.task), receive, &got), 0);
        CHECK(tarn_promise_post(made.promise, tarn_fail(EIO)));
        CHECK(!tarn_promise_complete(made.promise, tarn_ok()));
        CHECK_VALUE(relay(finished(tarn_ok()), NULL), 0); // Other calls do not run it either.
        CHECK_EQ(got.calls, 0);
        if (i % 2)
            tarn_tick();
        else
            tarn_poll();
        CHECK(got.calls == 1 && got.result.error == EIO);
    }
}

TASK_TEST(by_producer_a_cancel_only_asks)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        counter asked = 0;
        pledge made = pledge_stubborn();
        CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
        tarn_task task = carry(way, made.task);
        CHECK(tarn_cancel(task));
        CHECK(tarn_cancel(task));
        tick_times(2);
        CHECK_EQ(counter_read(&asked), 1);
        CHECK(!tarn_done(task));
        pledge_keep(made, 8);
        CHECK_VALUE(task, 8);
    }
}

TASK_TEST(the_hook_runs_at_once_if_the_cancel_came_first)
{
    counter asked = 0;
    pledge made = pledge_stubborn();
    on_new_thread(cancel_step, &made.task);
    CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
    CHECK_EQ(counter_read(&asked), 1);
    tarn_poll();
    pledge_break(made, TARN_CANCELLED);
    CHECK_ERROR(made.task, TARN_CANCELLED);
    CHECK_EQ(counter_read(&asked), 1);
}

TASK_TEST(the_hook_runs_on_the_creating_thread)
{
    for (int stubborn = 0; stubborn < 2; stubborn++) {
        counter asked = 0;
        pledge made = stubborn ? pledge_stubborn() : pledge_make();
        CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
        on_new_thread(cancel_step, &made.task);
        CHECK_EQ(counter_read(&asked), 0);
        CHECK(!tarn_done(made.task));
        tarn_poll();
        CHECK_EQ(counter_read(&asked), 1);
        CHECK_EQ(tarn_promise_complete(made.promise, tarn_ok()), stubborn);
        CHECK_ERROR(made.task, stubborn ? 0 : TARN_CANCELLED);
    }
}

TASK_TEST(the_hook_never_starts_after_completion)
{
    counter asked = 0;
    pledge made = pledge_stubborn();
    CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
    on_new_thread(cancel_step, &made.task);
    pledge_keep(made, 1);
    CHECK(!tarn_promise_on_cancel(made.promise, count_call, &asked));
    CHECK_VALUE(made.task, 1);

    // The cancel is still on its way, and must not reach whatever has the object now.
    pledge next = pledge_make();
    CHECK(tarn_promise_on_cancel(next.promise, count_call, &asked));
    tarn_poll();
    pledge_keep(next, 2);
    CHECK_VALUE(next.task, 2);
    CHECK_EQ(counter_read(&asked), 0);
}

static void complete_in_hook(void *made)
{
    pledge_break(*(pledge *)made, EINTR);
}

static void complete_elsewhere_in_hook(void *ctx)
{
    pledge *made = ctx;
    on_new_thread(keep_step, made);
    CHECK(!tarn_done(made->task));
}

TASK_TEST(the_task_may_be_completed_during_the_hook_and_ends_after_it)
{
    pledge made = pledge_stubborn();
    CHECK(tarn_promise_on_cancel(made.promise, complete_in_hook, &made));
    CHECK(tarn_cancel(made.task));
    CHECK_ERROR(made.task, EINTR);

    made = pledge_stubborn();
    CHECK(tarn_promise_on_cancel(made.promise, complete_elsewhere_in_hook, &made));
    CHECK(tarn_cancel(made.task));
    CHECK_VALUE(made.task, 7);
}

static void complete_next(tarn_result result, void *ctx)
{
    (void)result;
    pledge_keep(*(pledge *)ctx, 1);
}

TASK_TEST(continuations_have_run_when_the_outermost_call_returns)
{
    receipt got = {0};
    pledge first = pledge_make(), second = pledge_make();
    CHECK_EQ(tarn_then(first.task, complete_next, &second), 0);
    CHECK_EQ(tarn_then(relay(second.task, NULL), receive, &got), 0);
    pledge_keep(first, 0);
    CHECK_EQ(got.calls, 1);
}

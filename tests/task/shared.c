// The long-lived form, which many waiters await.
#include "check.h"
#include "support/tasks.h"

TASK_TEST(waiters_before_and_after_the_end_borrow_one_value)
{
    counter drops = 0;
    receipt got[100] = {0};
    pledge made = pledge_make();
    tarn_shared *shared = tarn_share(made.task);
    for (size_t i = 0; i < COUNT_OF(got); i++) {
        if (i == COUNT_OF(got) / 2)
            CHECK(tarn_promise_complete(made.promise, owned(&drops)));
        tarn_forget(tarn_shared_task(shared));
        CHECK_EQ(tarn_then(tarn_shared_task(shared), receive, &got[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(got); i++) {
        CHECK(got[i].calls == 1 && got[i].result.value.ptr == &drops);
        tarn_result_drop(&got[i].result);
    }
    CHECK(tarn_shared_retain(shared) == shared);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&drops), 0);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&drops), 1);
}

TASK_TEST(an_inline_task_can_be_shared)
{
    counter drops = 0;
    tarn_shared *shared = tarn_share(tarn_ready(owned(&drops)));
    CHECK(tarn_take(tarn_shared_task(shared)).value.ptr == &drops);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&drops), 1);
}

TASK_TEST(a_wait_for_a_tick_can_be_shared)
{
    tarn_shared *shared = tarn_share(tarn_delay_frames(2));
    tarn_task waiter = tarn_shared_task(shared);
    tarn_tick();
    CHECK(!tarn_done(waiter));
    tarn_tick();
    CHECK_ERROR(waiter, 0);
    tarn_shared_release(shared);
}

TASK_TEST(null_stands_for_no_memory)
{
    CHECK_ERROR(tarn_shared_task(NULL), TARN_NO_MEMORY);
    CHECK(!tarn_shared_retain(NULL));
    tarn_shared_release(NULL);
}

TASK_TEST(cancelled_waiters_leave_at_once_and_spare_the_source)
{
    pledge made = pledge_make();
    tarn_shared *shared = tarn_share(made.task);
    tarn_task patient = tarn_shared_task(shared);
    size_t before = tasks_in_use();
    for (int i = 0; i < 1000; i++) {
        tarn_task waiter = tarn_shared_task(shared);
        CHECK(tarn_cancel(waiter));
        CHECK_ERROR(waiter, TARN_CANCELLED);
    }
    CHECK_EQ(tasks_in_use(), before);
    pledge_keep(made, 6);
    CHECK_VALUE(patient, 6);
    tarn_shared_release(shared);
}

TASK_TEST(the_last_release_cancels_and_waiters_end_when_the_work_has)
{
    counter asked = 0, drops = 0;
    pledge made = pledge_stubborn();
    CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
    tarn_shared *shared = tarn_shared_retain(tarn_share(made.task));
    tarn_task waiter = tarn_shared_task(shared);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&asked), 0);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&asked), 1);
    CHECK(!tarn_done(waiter));
    CHECK(tarn_promise_complete(made.promise, owned(&drops)));
    CHECK_ERROR(waiter, TARN_CANCELLED);
    CHECK_EQ(counter_read(&drops), 1);
}

TASK_TEST(a_failure_is_reported_only_if_no_waiter_was_given_it)
{
    for (int waiter = 0; waiter < 4; waiter++) { // None, early, late, cancelled.
        pledge made = pledge_make();
        tarn_shared *shared = tarn_share(made.task);
        tarn_task task = waiter % 2 ? tarn_shared_task(shared) : (tarn_task){0};
        if (waiter == 3)
            CHECK(tarn_cancel(task));
        pledge_break(made, EIO);
        if (waiter == 2)
            task = tarn_shared_task(shared);
        CHECK_ERROR(task, waiter == 0 ? 0 : waiter == 3 ? TARN_CANCELLED : EIO);
        CHECK_NO_REPORT();
        tarn_shared_release(shared);
        CHECK_EQ(reports_take().count, waiter == 0 || waiter == 3);
    }
}

static struct {
    tarn_shared *shared;
    tarn_task tasks[50];
    size_t wakes[50], again;
} crowd;

static void meddle(tarn_result result, void *ctx)
{
    size_t index = (size_t)((size_t *)ctx - crowd.wakes);
    CHECK(result.error == 0 || result.error == TARN_CANCELLED);
    crowd.wakes[index]++;
    tarn_cancel(crowd.tasks[(index + 1) % COUNT_OF(crowd.tasks)]);
    crowd.again += value_of(tarn_take(tarn_shared_task(crowd.shared))) == 9;
    tarn_shared_release(crowd.shared);
}

TASK_TEST(a_woken_waiter_may_wait_again_remove_a_neighbour_and_release)
{
    for (int direct = 0; direct < 2; direct++) {
        pledge made = pledge_make();
        memset(&crowd, 0, sizeof crowd);
        crowd.shared = tarn_share(made.task);
        for (size_t i = 0; i < COUNT_OF(crowd.tasks); i++) {
            crowd.tasks[i] = tarn_shared_task(tarn_shared_retain(crowd.shared));
            CHECK_EQ(
                (direct ? tarn_then_inline : tarn_then)(crowd.tasks[i], meddle, &crowd.wakes[i]),
                0);
        }
        tarn_shared_release(crowd.shared);
        pledge_keep(made, 9);
        for (size_t i = 0; i < COUNT_OF(crowd.tasks); i++)
            CHECK_EQ(crowd.wakes[i], 1);
        CHECK_EQ(crowd.again, COUNT_OF(crowd.tasks));
    }
}

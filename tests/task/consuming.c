// Each task is consumed once, by any route; a second consumer is turned away.
#include "check.h"
#include "support/tasks.h"

enum { TAKE, WAIT, THEN, THEN_INLINE, SHIELD, WHEN_ALL, SHARE, CARRY, ROUTES = CARRY + CARRIERS };

// Consumes a task that need not be waited for. A refusal comes back as the error.
static tarn_result consume(size_t route, tarn_task task)
{
    receipt got = {0};
    switch (route) {
    case TAKE:
        return tarn_take(task);
    case WAIT:
        return tarn_wait(task);
    case THEN:
    case THEN_INLINE: {
        int refusal = (route == THEN ? tarn_then : tarn_then_inline)(task, receive, &got);
        CHECK_EQ(got.calls, refusal == 0);
        return refusal ? tarn_fail(refusal) : got.result;
    }
    case SHIELD:
        return tarn_take(tarn_shield(task));
    case WHEN_ALL: {
        int error = tarn_take(tarn_when_all(&task, 1, &got.result)).error;
        CHECK_EQ(error, got.result.error);
        return got.result;
    }
    case SHARE: {
        tarn_shared *shared = tarn_share(task);
        got.result = tarn_take(tarn_shared_task(shared));
        tarn_shared_release(shared);
        return got.result;
    }
    default:
        return tarn_take(carry(route - CARRY, task));
    }
}

TASK_TEST(any_outcome_read_by_any_route_recycles_the_object)
{
    const int errors[] = {0, EIO, TARN_CANCELLED, TARN_TIMED_OUT, TARN_PENDING, TARN_STALE};
    for (size_t i = 0; i < COUNT_OF(errors) * ROUTES * CARRIERS; i++) {
        tarn_result sent = {.error = errors[i % COUNT_OF(errors)], .value.i = (int64_t)i};
        pledge made = pledge_make();
        tarn_task task = carry(i / COUNT_OF(errors) / ROUTES, made.task);
        CHECK(tarn_promise_complete(made.promise, sent));
        tarn_result got = consume(i / COUNT_OF(errors) % ROUTES, task);
        CHECK_EQ(got.error, sent.error);
        CHECK_EQ(got.value.i, i);
        CHECK_EQ(tarn_status(task), TARN_TASK_STALE);
        CHECK_EQ(tasks_in_use(), 0);
    }
}

TASK_TEST(take_leaves_an_unfinished_task_alone)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        pledge made = pledge_make();
        tarn_task task = carry(way, made.task);
        CHECK_ERROR(task, TARN_PENDING);
        CHECK_ERROR(task, TARN_PENDING);
        pledge_keep(made, 3);
        CHECK_VALUE(task, 3);
    }
}

static void check_stale(tarn_task task)
{
    for (size_t route = 0; route < ROUTES; route++)
        CHECK_EQ(consume(route, task).error, TARN_STALE);
    CHECK(tarn_done(task));
    CHECK(!tarn_cancel(task));
    CHECK_EQ(tarn_status(task), TARN_TASK_STALE);
}

static void clear_pools(void)
{
    for (int i = 0; i < 40; i++)
        tarn_trim_all();
}

TASK_TEST(a_consumed_task_stays_stale_through_reuse_and_trimming)
{
    enum { MANY = 200 };
    for (size_t way = 0; way < WRAPPERS; way++) {
        pledge made[MANY];
        tarn_task old[MANY], fresh[MANY];
        for (size_t i = 0; i < MANY; i++)
            old[i] = wrap(way, (made[i] = pledge_make()).task);
        for (size_t i = 0; i < MANY; i++) {
            pledge_keep(made[i], 0);
            CHECK_ERROR(old[i], 0);
        }
        for (int trimmed = 0; trimmed < 2; trimmed++) {
            for (size_t i = 0; i < MANY; i++)
                fresh[i] = wrap(way, (made[i] = pledge_make()).task);
            for (size_t i = 0; i < MANY; i++)
                check_stale(old[i]);
            for (size_t i = 0; i < MANY; i++) {
                pledge_break(made[i], EIO);
                CHECK_ERROR(fresh[i], EIO);
            }
            size_t before = heap_bytes();
            clear_pools();
            CHECK(heap_bytes() < before);
            for (size_t i = 0; i < MANY; i++)
                check_stale(old[i]);
        }
    }
}

TASK_TEST(a_consumed_task_stays_stale_through_a_shutdown)
{
    pledge old = pledge_make();
    pledge_keep(old, 1);
    CHECK_VALUE(old.task, 1);
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(tarn_shutdown(), 0);
        check_stale(old.task);
        pledge made = pledge_make();
        CHECK(!tarn_promise_complete(old.promise, tarn_ok()));
        check_stale(old.task);
        pledge_keep(made, 2);
        CHECK_VALUE(made.task, 2);
    }
}

static void check_busy(void *task)
{
    for (size_t route = 0; route < ROUTES; route++)
        CHECK_EQ(consume(route, *(tarn_task *)task).error, TARN_BUSY);
}

TASK_TEST(a_second_waiter_is_busy_and_disturbs_nobody)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        receipt got = {0};
        pledge made = pledge_make();
        tarn_task task = carry(way, made.task);
        CHECK_EQ(tarn_then(task, receive, &got), 0);
        check_busy(&task);
        check_busy(&made.task);
        on_new_thread(check_busy, &task);
        tarn_poll();
        CHECK_EQ(got.calls, 0);
        pledge_keep(made, 5);
        CHECK_EQ(got.calls, 1);
        CHECK_EQ(value_of(got.result), 5);
    }
}

TASK_TEST(a_result_on_its_way_to_its_waiter_cannot_be_taken)
{
    receipt got = {0};
    pledge made = pledge_make();
    CHECK_EQ(tarn_then(made.task, receive, &got), 0);
    on_new_thread(keep_step, &made);
    CHECK(tarn_done(made.task));
    check_busy(&made.task);
    tarn_poll();
    CHECK_EQ(value_of(got.result), 7);
}

TASK_TEST(status_and_cancel_work_on_a_copy_of_a_consumed_handle)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        pledge made = pledge_make();
        tarn_task task = wrap(way, made.task);
        tarn_forget(task);
        CHECK(!tarn_done(task));
        CHECK_EQ(tarn_status(task), TARN_TASK_PENDING);
        CHECK(tarn_cancel(task));
        CHECK(tarn_done(task) && tarn_done(made.task));
        CHECK(!tarn_cancel(task));
    }
}

TASK_TEST(status_tells_the_outcomes_apart)
{
    const int errors[] = {0, EIO, TARN_TIMED_OUT, TARN_CANCELLED};
    const tarn_task_status expected[] = {TARN_TASK_SUCCEEDED, TARN_TASK_FAILED, TARN_TASK_FAILED,
                                         TARN_TASK_CANCELLED};
    for (size_t i = 0; i < COUNT_OF(errors) * WRAPPERS; i++) {
        tarn_result result = {.error = errors[i / WRAPPERS]};
        CHECK_EQ(tarn_status(tarn_ready(result)), expected[i / WRAPPERS]);
        pledge made = pledge_make();
        tarn_task task = wrap(i % WRAPPERS, made.task);
        CHECK(tarn_promise_complete(made.promise, result));
        CHECK(!tarn_cancel(task));
        CHECK_EQ(tarn_status(task), expected[i / WRAPPERS]);
        CHECK_ERROR(task, result.error);
    }
}

TASK_TEST(then_runs_on_the_caller_and_then_inline_on_the_finisher)
{
    receipt here = {0}, there = {0};
    pledge first = pledge_make(), second = pledge_make();
    CHECK_EQ(tarn_then(first.task, receive, &here), 0);
    CHECK_EQ(tarn_then_inline(second.task, receive, &there), 0);
    actor *other = actor_start();
    actor_run(other, keep_step, &first);
    actor_run(other, keep_step, &second);
    actor_run(other, poll_step, NULL);
    CHECK(there.calls == 1 && !pthread_equal(there.thread, pthread_self()));
    CHECK_EQ(here.calls, 0);
    tarn_poll();
    CHECK(here.calls == 1 && pthread_equal(here.thread, pthread_self()));
    actor_stop(other);
}

TASK_TEST(then_refuses_a_missing_function_and_consumes_nothing)
{
    tarn_task task = finished(tarn_ok_int(1));
    CHECK_EQ(tarn_then(task, NULL, NULL), TARN_INVALID);
    CHECK_EQ(tarn_then_inline(task, NULL, NULL), TARN_INVALID);
    CHECK_VALUE(task, 1);
}

static void take_seven(void *task)
{
    CHECK_VALUE(*(tarn_task *)task, 7);
}

TASK_TEST(any_thread_may_take_a_finished_task)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        pledge made = pledge_make();
        tarn_task task = carry(way, made.task);
        pledge_keep(made, 7);
        on_new_thread(take_seven, &task);
        CHECK_ERROR(task, TARN_STALE);
    }
}

typedef struct {
    tarn_task task;
    receipt got;
} subscription;

static void subscribe(void *ctx)
{
    subscription *to = ctx;
    CHECK_EQ(tarn_then(to->task, receive, &to->got), 0);
}

TASK_TEST(any_thread_may_wait_for_an_unfinished_task)
{
    actor *other = actor_start();
    for (size_t i = 0; i < 2 * (size_t)CARRIERS; i++) {
        pledge made = pledge_make();
        subscription to = {carry(i / 2, made.task), {0}};
        actor_run(other, subscribe, &to);
        check_busy(&to.task);
        if (i % 2)
            tarn_poll();
        pledge_keep(made, 7);
        tarn_poll();
        CHECK_EQ(to.got.calls, 0);
        actor_run(other, poll_step, NULL);
        CHECK(to.got.calls == 1 && !pthread_equal(to.got.thread, pthread_self()));
        CHECK_EQ(value_of(to.got.result), 7);
    }
    actor_stop(other);
}

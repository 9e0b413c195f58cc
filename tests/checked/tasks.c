// Tasks that were finished from the start, which checked mode pools.
#include "support/tasks.h"
#include "checked/checked.h"

static TARN_ASYNC(at_once, (int, value))
{
    TARN_BEGIN();
    TARN_RETURN(tarn_ok_int(value));
    TARN_END;
}

static void check_second_consumer(int error)
{
    CHECK_EQ(error, TARN_STALE);
    CHECK_MISUSE(&reports, TARN_MISUSE_CONSUMED_TWICE, "task");
}

CHECKED_TEST(a_second_consumer_is_reported_by_every_route)
{
    tarn_channel *channel = tarn_channel_create(&(tarn_channel_options){.capacity = 4});
    tarn_group *group = tarn_group_create(NULL);
    tarn_task tasks[] = {tarn_ready(tarn_fail(EIO)),
                         at_once(1),
                         tarn_delay(0),
                         tarn_when_all(NULL, 0, NULL),
                         tarn_channel_send(channel, tarn_ok().value),
                         tarn_channel_receive(channel)};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        CHECK_ERROR(tasks[i], i ? 0 : EIO);
        CHECK_EQ(reports.count, 0);
        check_second_consumer(tarn_take(tasks[i]).error);
        check_second_consumer(tarn_wait(tasks[i]).error);
        check_second_consumer(tarn_then(tasks[i], receive, NULL));
        check_second_consumer(tarn_then_inline(tasks[i], receive, NULL));
        check_second_consumer(tarn_group_add(group, tasks[i], NULL));
        for (size_t way = 0; way < WRAPPERS; way++)
            check_second_consumer(tarn_take(wrap(way, tasks[i])).error);
        tarn_forget(tasks[i]);
        CHECK_MISUSE(&reports, TARN_MISUSE_CONSUMED_TWICE, "task");
    }
    tarn_group_close(group, NULL, NULL);
    tarn_channel_destroy(channel);
}

CHECKED_TEST(an_owned_value_is_dropped_once)
{
    counter drops = 0;
    tarn_task task = tarn_ready(owned(&drops));
    tarn_forget(task);
    tarn_forget(task);
    CHECK_MISUSE(&reports, TARN_MISUSE_CONSUMED_TWICE, "task");
    CHECK_EQ(counter_read(&drops), 1);
}

CHECKED_TEST(looking_at_a_consumed_task_or_taking_a_promise_twice_is_no_misuse)
{
    tarn_task task = at_once(7);
    CHECK_VALUE(task, 7);
    CHECK(tarn_done(task) && !tarn_cancel(task));
    task = finished(tarn_ok());
    CHECK_ERROR(task, 0);
    CHECK_ERROR(task, TARN_STALE);
}

CHECKED_TEST(try_forms_leave_no_task_behind)
{
    tarn_channel *channel = tarn_channel_create(&(tarn_channel_options){.capacity = 1});
    CHECK_EQ(tarn_channel_try_send(channel, (tarn_value){.i = 7}), 0);
    CHECK_EQ(tarn_channel_try_send(channel, (tarn_value){.i = 8}), TARN_PENDING);
    CHECK_EQ(value_of(tarn_channel_try_receive(channel)), 7);
    tarn_channel_destroy(channel);
    CHECK_EQ(tasks_in_use(), 0);
}

CHECKED_TEST(without_memory_a_result_stays_inline)
{
    heap_fail(0, SIZE_MAX);
    errno = EIO;
    tarn_task task = tarn_ready(tarn_ok_int(7));
    CHECK_EQ(errno, EIO);
    CHECK(heap_recover());
    CHECK_VALUE(task, 7);

    size_t allocations = heap_allocations();
    CHECK_ERROR(tarn_ready(tarn_fail(TARN_NO_MEMORY)), TARN_NO_MEMORY);
    CHECK_EQ(heap_allocations(), allocations);
}

static TARN_ASYNC(adds_up, (tarn_task, first))
{
    TARN_BEGIN(int i; int sum;);
    TARN_AWAIT(first);
    for (; self->i < 20000; self->i++) {
        TARN_TRY(at_once(1));
        self->sum += (int)TARN_RESULT.value.i;
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

CHECKED_TEST(a_cancelled_function_still_receives_finished_tasks)
{
    tarn_task task = adds_up(pledge_make().task);
    CHECK(tarn_cancel(task));
    CHECK_VALUE(task, 20000);
}

CHECKED_TEST(shutdown_reports_one_that_was_never_consumed)
{
    reports_record();
    CHECK(tarn_done(at_once(1)));
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_REPORT(TARN_PENDING, "task");
    tarn_on_unobserved(NULL, NULL);
}

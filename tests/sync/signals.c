// Semaphores and events, on one thread.
#include "common.h"

TASK_TEST(permits_go_to_waiters_in_order)
{
    tarn_semaphore *semaphore = tarn_semaphore_create(2);
    CHECK(tarn_semaphore_try_acquire(semaphore));
    CHECK_EQ(tarn_semaphore_available(semaphore), 1);
    CHECK_ERROR(tarn_semaphore_acquire(semaphore), 0);
    tarn_task waiters[4];
    for (size_t i = 0; i < 4; i++)
        waiters[i] = tarn_semaphore_acquire(semaphore);
    CHECK(tarn_cancel(waiters[0]));
    CHECK_ERROR(waiters[0], TARN_CANCELLED);
    for (size_t i = 1; i < 3; i++) {
        tarn_semaphore_release(semaphore);
        CHECK(!tarn_semaphore_try_acquire(semaphore) && !tarn_done(waiters[i + 1]));
        CHECK_ERROR(waiters[i], 0);
    }
    tarn_semaphore_destroy(semaphore);
    tarn_semaphore_destroy(NULL);
    CHECK_ERROR(waiters[3], TARN_CLOSED);
}

TASK_TEST(a_permit_that_nobody_receives_goes_back)
{
    tarn_semaphore *semaphore = tarn_semaphore_create(1);
    tarn_task both[] = {tarn_ready(tarn_ok()), tarn_semaphore_acquire(semaphore)};
    CHECK_ERROR(tarn_race(both, 2, NULL), 0);
    CHECK_EQ(tarn_semaphore_available(semaphore), 1);
    tarn_result permit = tarn_take(tarn_semaphore_acquire(semaphore));
    for (int i = 0; i < VERY_MANY; i++)
        tarn_forget(tarn_semaphore_acquire(semaphore));
    tarn_result_drop(&permit);
    CHECK_EQ(tarn_semaphore_available(semaphore), 1);

    permit = tarn_take(tarn_semaphore_acquire(semaphore));
    tarn_semaphore_destroy(semaphore);
    semaphore = tarn_semaphore_create(0);
    tarn_result_drop(&permit);
    CHECK_EQ(tarn_semaphore_available(semaphore), 0);
    tarn_semaphore_destroy(semaphore);
}

TASK_TEST(the_count_does_not_wrap)
{
    tarn_semaphore *semaphore = tarn_semaphore_create(SIZE_MAX);
    tarn_semaphore_release(semaphore);
    CHECK(tarn_semaphore_available(semaphore) == SIZE_MAX);
    tarn_semaphore_destroy(semaphore);
}

static TARN_ASYNC(hold_briefly, (tarn_semaphore *, lock), (int *, holders))
{
    TARN_BEGIN();
    TARN_TRY(tarn_semaphore_acquire(lock));
    ++*holders;
    tarn_semaphore_release(lock);
    TARN_END;
}

TASK_TEST(each_waiter_releases_to_the_next_in_constant_stack)
{
    tarn_semaphore *lock = tarn_semaphore_create(0);
    int holders = 0;
    for (int i = 0; i < VERY_MANY; i++)
        tarn_forget(hold_briefly(lock, &holders));
    tarn_semaphore_release(lock);
    CHECK(holders == VERY_MANY && tarn_semaphore_available(lock) == 1);
    tarn_semaphore_destroy(lock);
}

TASK_TEST(an_event_remembers_nothing)
{
    tarn_event *event = tarn_event_create();
    CHECK_EQ(tarn_event_fire(event, number(1)), 0);
    tarn_task kept = tarn_event_wait(event);
    tarn_task cancelled = tarn_event_wait(event);
    CHECK(!tarn_done(kept) && tarn_cancel(cancelled));
    CHECK_ERROR(cancelled, TARN_CANCELLED);
    CHECK_EQ(tarn_event_fire(event, number(2)), 1);
    CHECK_VALUE(kept, 2);
    kept = tarn_event_wait(event);
    tarn_event_destroy(event);
    tarn_event_destroy(NULL);
    CHECK_ERROR(kept, TARN_CLOSED);
}

enum { LISTENERS = 5 };

static struct {
    tarn_event *event;
    tarn_task first[LISTENERS], again[LISTENERS];
    size_t woken;
} broadcast;

static void meddle(tarn_result result, void *own_task)
{
    size_t i = (size_t)((tarn_task *)own_task - broadcast.first);
    CHECK(value_of(result) == 1 && i == broadcast.woken++);
    tarn_cancel(broadcast.first[(i + 1) % LISTENERS]);
    broadcast.again[i] = tarn_event_wait(broadcast.event);
    if (i == LISTENERS - 1)
        tarn_event_destroy(broadcast.event);
}

TASK_TEST(waiters_that_wait_again_or_cancel_a_neighbour_each_wake_once_in_order)
{
    broadcast.event = tarn_event_create();
    for (size_t i = 0; i < LISTENERS; i++) {
        broadcast.first[i] = tarn_event_wait(broadcast.event);
        CHECK_EQ(tarn_then(broadcast.first[i], meddle, &broadcast.first[i]), 0);
    }
    CHECK_EQ(tarn_event_fire(broadcast.event, number(1)), LISTENERS);
    CHECK_EQ(broadcast.woken, LISTENERS);
    for (size_t i = 0; i < LISTENERS; i++)
        CHECK_ERROR(broadcast.again[i], TARN_CLOSED);
}

// Each allocation fails in turn, and nothing is lost. Once warm, there are none.
#include "common.h"
#include "support/starve.h"

// Whether it succeeded. The only other way is a lack of memory.
static bool went_well(int error)
{
    CHECK(error == 0 || error == TARN_NO_MEMORY);
    return !error;
}

static void jobs(size_t on_host)
{
    counter runs = 0;
    use_workers(2);
    tarn_set_executor(on_host ? run_at_once : NULL, NULL);
    starve();
    tarn_task task = tarn_run(counting_job, &runs);
    CHECK_SOON(tarn_done(task));
    CHECK_EQ(went_well(tarn_take(task).error), counter_read(&runs));
    tarn_set_executor(NULL, NULL);
}

static tarn_task yield_once(void *unused)
{
    (void)unused;
    return tarn_yield();
}

static void calls(size_t unused)
{
    (void)unused;
    tarn_loop_id here = tarn_loop_current();
    starve();
    tarn_task task = tarn_run_on(here, yield_once, NULL);
    tarn_poll();
    tarn_poll();
    went_well(tarn_take(task).error);
}

TASK_TEST(jobs_and_calls)
{
    at_each_allocation(jobs, false);
    at_each_allocation(jobs, true);
    at_each_allocation(calls, 0);
}

TASK_TEST(a_backlog_that_cannot_grow_refuses_only_the_new_job)
{
    enum { BACKLOG = 20000 };
    counter runs = 0;
    blocker block = {0};
    use_workers(1);
    tarn_task held = block_a_worker(&block);
    tarn_task kept = tarn_run(counting_job, &runs);
    // Cancelled jobs fill the queue without needing objects.
    tarn_task task = tarn_run(counting_job, &runs);
    CHECK(tarn_cancel(task));
    CHECK_ERROR(task, TARN_CANCELLED);
    heap_fail(0, SIZE_MAX);
    int error = TARN_CANCELLED;
    for (size_t i = 0; i < BACKLOG && error == TARN_CANCELLED; i++) {
        task = tarn_run(counting_job, &runs);
        tarn_cancel(task);
        error = tarn_take(task).error;
    }
    CHECK(heap_recover() && error == TARN_NO_MEMORY);
    gate_open(&block.release);
    CHECK_WAIT(held, false);
    CHECK_WAIT(kept, 7);
}

static void channels(size_t capacity)
{
    enum { ITEMS = 600 };
    tarn_task sends[ITEMS];
    starve();
    errno = 0;
    tarn_channel *channel = tarn_channel_create(&(tarn_channel_options){.capacity = capacity});
    if (!channel) {
        CHECK_EQ(errno, ENOMEM);
        return;
    }
    tarn_task early = tarn_channel_receive(channel);
    int expected = tarn_cancel(early) ? TARN_CANCELLED : TARN_NO_MEMORY;
    CHECK_ERROR(early, expected);
    for (int i = 0; i < ITEMS; i++)
        sends[i] = tarn_channel_send(channel, number(i));
    for (int i = 0; i < ITEMS; i++) {
        tarn_result sent = tarn_take(sends[i]);
        if (went_well(sent.error))
            CHECK_RECEIVES(channel, i);
        else
            CHECK_EQ(sent.value.i, i);
    }
    CHECK_EQ(tarn_channel_size(channel), 0);
    tarn_channel_destroy(channel);
}

TASK_TEST(sending_and_receiving)
{
    at_each_allocation(channels, 0);
    at_each_allocation(channels, 590);
}

TASK_TEST(items_come_back_without_memory_and_are_dropped_only_as_a_last_resort)
{
    counter dropped = 0;
    tarn_result held[3];
    tarn_channel *channel = channel_of(0, &dropped);
    heap_fail(0, SIZE_MAX);
    for (int i = 0; i < 3; i++) {
        CHECK_SENDS(channel, 100 + i);
        held[i] = tarn_channel_try_receive(channel);
    }
    while (!tarn_channel_try_send(channel, number(0)))
        ;
    for (int i = 0; i < 3; i++)
        tarn_result_drop(&held[i]);
    CHECK(heap_recover() && counter_read(&dropped) == 102);
    CHECK_RECEIVES(channel, 101);
    CHECK_RECEIVES(channel, 100);
    tarn_channel_destroy(channel);
}

static void signals(size_t unused)
{
    (void)unused;
    starve();
    tarn_semaphore *semaphore = tarn_semaphore_create(0);
    if (semaphore) {
        tarn_task task = tarn_semaphore_acquire(semaphore);
        tarn_semaphore_release(semaphore);
        CHECK_EQ(went_well(tarn_take(task).error) + tarn_semaphore_available(semaphore), 1);
    }
    tarn_semaphore_destroy(semaphore);
    tarn_event *event = tarn_event_create();
    if (event) {
        tarn_task task = tarn_event_wait(event);
        size_t woken = tarn_event_fire(event, number(0));
        CHECK_EQ(went_well(tarn_take(task).error), woken);
    }
    tarn_event_destroy(event);
}

static void groups(size_t unused)
{
    (void)unused;
    counter drops = 0, ends = 0;
    pledge member = pledge_stubborn();
    starve();
    tarn_group *group = tarn_group_create(&(tarn_group_options){.keep_outcomes = true});
    if (!group || !went_well(tarn_group_add(group, member.task, NULL)))
        tarn_forget(member.task);
    if (group)
        went_well(tarn_group_add(group, tarn_next_frame(), NULL));
    tarn_task waits[] = {group ? tarn_group_next(group, NULL) : tarn_ready(tarn_ok()),
                         group ? tarn_group_join(group) : tarn_ready(tarn_ok())};
    CHECK(tarn_promise_complete(member.promise, owned(&drops)));
    tarn_group_close(group, count_call, &ends);
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        tarn_result result = tarn_take(waits[i]);
        CHECK(result.error != TARN_PENDING);
        tarn_result_drop(&result);
    }
    CHECK(counter_read(&drops) == 1 && counter_read(&ends) == (group != NULL));
}

static void growing_group(size_t keep_outcomes)
{
    enum { MEMBERS = 300 };
    counter ends = 0;
    tarn_group *group = tarn_group_create(&(tarn_group_options){.keep_outcomes = keep_outcomes});
    tarn_task tasks[MEMBERS];
    for (size_t i = 0; i < MEMBERS; i++)
        tasks[i] = i % 2 ? pledge_make().task : tarn_next_frame();
    starve();
    size_t added = 0;
    for (size_t i = 0; i < MEMBERS; i++) {
        if (went_well(tarn_group_add(group, tasks[i], NULL))) {
            added++;
        } else if (i % 2) {
            CHECK(tarn_cancel(tasks[i]));
            CHECK_ERROR(tasks[i], TARN_CANCELLED);
        }
    }
    CHECK_EQ(tarn_group_size(group), added);
    tarn_group_close(group, count_call, &ends);
    CHECK_EQ(counter_read(&ends), 1);
}

TASK_TEST(semaphores_events_and_groups)
{
    at_each_allocation(signals, 0);
    at_each_allocation(groups, 0);
    at_each_allocation(growing_group, false);
    at_each_allocation(growing_group, true);
}

static void use_everything(void)
{
    enum { EACH = 1000 };
    static tarn_task tasks[EACH];
    counter runs = 0;
    tarn_group *group = tarn_group_create(NULL);
    tarn_channel *channel = channel_of(EACH / 2, NULL);
    tarn_semaphore *semaphore = tarn_semaphore_create(0);
    tarn_event *event = tarn_event_create();
    for (size_t i = 0; i < EACH; i++) {
        tasks[i] = tarn_run(counting_job, &runs);
        CHECK_EQ(tarn_group_add(group, tarn_channel_send(channel, number(1)), NULL), 0);
        CHECK_EQ(tarn_group_add(group, tarn_semaphore_acquire(semaphore), NULL), 0);
        CHECK_EQ(tarn_group_add(group, tarn_event_wait(event), NULL), 0);
    }
    for (size_t i = 0; i < EACH; i++)
        CHECK_WAIT(tasks[i], 7);
    tarn_group_close(group, NULL, NULL);
    tarn_channel_destroy(channel);
    tarn_semaphore_destroy(semaphore);
    tarn_event_destroy(event);
}

TASK_TEST(nothing_allocates_once_warm)
{
    for (int round = 0; round < 5; round++)
        use_everything();
    size_t allocations = heap_allocations();
    for (int round = 0; round < 30; round++)
        use_everything();
    CHECK_EQ(heap_allocations(), allocations);
}

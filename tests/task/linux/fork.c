// Tasks in the child of a fork.
#include "check.h"
#include "support/child.h"
#include "support/sanitizer.h"
#include "support/tasks.h"

typedef struct {
    pledge made;
    tarn_task on_promise, on_timer, on_tick;
} parked;

static void park(void *ctx)
{
    parked *it = ctx;
    it->made = pledge_make();
    it->on_promise = relay(it->made.task, NULL);
    it->on_timer = relay(tarn_delay(100), NULL);
    it->on_tick = relay(tarn_next_frame(), NULL);
}

static void finish(void *ctx)
{
    parked *it = ctx;
    pledge_keep(it->made, 3);
    CHECK_VALUE(it->on_promise, 3);
    tick_after(100);
    CHECK_ERROR(it->on_timer, 0);
    CHECK_ERROR(it->on_tick, 0);
}

static void finish_and_shut_down(void *ctx)
{
    finish(ctx);
    tasks_end();
    CHECK_EQ(heap_blocks(), 0);
}

TASK_TEST(the_forking_thread_s_tasks_go_on_in_both_processes)
{
    parked it;
    park(&it);
    child_must_pass(finish_and_shut_down, &it);
    finish(&it);
}

static counter wakes;

static void park_with_hook(void *ctx)
{
    clock_install();
    park(ctx);
    tarn_poll();
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
}

static void meet_orphans(void *ctx)
{
    parked *it = ctx;
    counter_set(&wakes, 0);
    pledge_keep(it->made, 3);
    tick_after(100);
    CHECK(!tarn_done(it->on_promise) && !tarn_done(it->on_timer) && !tarn_done(it->on_tick));
    CHECK_EQ(counter_read(&wakes), 0); // The hook would signal the parent's host.

    parked own;
    park(&own);
    finish(&own);
}

TASK_TEST(other_threads_functions_never_resume_in_the_child)
{
    parked it;
    actor *other = actor_start();
    actor_run(other, park_with_hook, &it);
    child_must_pass(meet_orphans, &it);
    actor_run(other, finish, &it);
    actor_stop(other);
}

static gate entered, resume;

static void wake_slowly(void *ctx)
{
    (void)ctx;
    gate_open(&entered);
    gate_await(&resume);
}

static void clear_hook(void *task)
{
    CHECK_EQ(tarn_set_wake(NULL, NULL), 0);
    CHECK_EQ(value_of(tarn_wait(*(tarn_task *)task)), 7);
}

TASK_TEST(the_child_does_not_wait_for_a_wake_hook_that_the_parent_is_running)
{
    pledge made = pledge_make();
    tarn_task task = relay(made.task, NULL);
    tarn_poll();
    CHECK_EQ(tarn_set_wake(wake_slowly, NULL), 0);
    actor *other = actor_start();
    actor_begin(other, keep_step, &made);
    gate_await(&entered);
    child_must_pass(clear_hook, &task);
    gate_open(&resume);
    actor_stop(other);
    clear_hook(&task);
}

// The sanitizers' allocators do not all survive a fork that interrupts them.
#if !UNDER_ASAN && !UNDER_TSAN

static counter stopping;

static void use_tasks(void *ctx)
{
    (void)ctx;
    counter drops = 0;
    for (size_t i = 0; i < 400; i++)
        tarn_forget(wrap(i % WRAPPERS, relay(tarn_next_frame(), NULL)));
    tarn_forget(finished(owned(&drops)));
    tarn_tick();
    tarn_trim_all();
    CHECK_EQ(tarn_wait(tarn_delay(1)).error, 0);
    CHECK_EQ(tarn_loop_pending(), 0);
}

static void keep_busy(void *ctx)
{
    while (!counter_read(&stopping))
        on_new_thread(use_tasks, ctx);
}

static void use_tasks_on_two_threads(void *ctx)
{
    use_tasks(ctx);
    on_new_thread(use_tasks, ctx);
}

TASK_TEST(a_fork_may_interrupt_any_call)
{
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    actor *worker = actor_start();
    actor_begin(worker, keep_busy, NULL);
    for (int i = 0; i < 200; i++)
        child_must_pass(use_tasks_on_two_threads, NULL);
    counter_set(&stopping, 1);
    actor_stop(worker);
}

#endif

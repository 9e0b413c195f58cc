// Threads that exit without closing their loops.
#include "check.h"
#include "support/tasks.h"

typedef struct {
    size_t way;
    tarn_task input, task;
    counter calls;
    receipt got;
} orphan;

static void park(void *ctx)
{
    orphan *it = ctx;
    it->task = relay(wrap(it->way, it->input), &it->calls);
}

TASK_TEST(a_parked_function_fails_once_what_it_awaits_has_finished)
{
    for (size_t i = 0; i < 2 * (size_t)CARRIERS; i++) {
        counter drops = 0;
        pledge made = pledge_stubborn();
        orphan it = {.way = 1 + i / 2, .input = made.task};
        on_new_thread(park, &it);
        CHECK(!tarn_done(it.task)); // The producer may be writing into its frame.
        if (i % 2)
            CHECK_EQ(tarn_then(it.task, receive, &it.got), 0);
        CHECK(tarn_promise_complete(made.promise, owned(&drops)));
        tarn_poll();
        CHECK_EQ(i % 2 ? it.got.result.error : tarn_take(it.task).error, TARN_CLOSED);
        CHECK_EQ(counter_read(&drops), 1);
        CHECK_EQ(counter_read(&it.calls), 0);
    }
}

TASK_TEST(a_failure_that_finds_its_waiter_gone_is_reported)
{
    for (int before_exit = 0; before_exit < 2; before_exit++) {
        pledge made = pledge_stubborn();
        orphan it = {.way = WRAPPERS - 1, .input = made.task};
        actor *thread = actor_start();
        actor_run(thread, park, &it);
        if (before_exit)
            pledge_break(made, EIO);
        actor_stop(thread);
        if (!before_exit)
            pledge_break(made, EIO);
        CHECK_REPORT(EIO, NULL);
        CHECK_ERROR(it.task, TARN_CLOSED);
        CHECK_EQ(counter_read(&it.calls), 0);
    }
}

static TARN_ASYNC(exits_in_a_tick, (bool, exits))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    if (exits)
        pthread_exit(NULL);
    TARN_TRY(tarn_next_frame());
    TARN_END;
}

static void *tick_until_the_exit(void *tasks)
{
    for (int i = 0; i < 3; i++)
        ((tarn_task *)tasks)[i] = exits_in_a_tick(i == 1);
    tarn_tick();
    return tasks;
}

TASK_TEST(an_exit_in_the_middle_of_a_tick_fails_those_before_in_and_after_it)
{
    tarn_task tasks[3];
    pthread_t thread;
    void *returned = tasks;
    CHECK_EQ(pthread_create(&thread, NULL, tick_until_the_exit, tasks), 0);
    CHECK_EQ(pthread_join(thread, &returned), 0);
    CHECK(!returned);
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        CHECK_ERROR(tasks[i], TARN_CLOSED);
}

static TARN_ASYNC(may_exit_in_its_cleanup, (counter *, drops))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    TARN_RETURN(drops ? owned(drops) : tarn_ok());
    TARN_FINALLY;
    if (!drops)
        pthread_exit(NULL);
    TARN_END;
}

static void *reuse_a_frame_and_exit(void *ctx)
{
    orphan *it = ctx;
    tarn_forget(may_exit_in_its_cleanup(&it->calls));
    tarn_tick();
    it->task = may_exit_in_its_cleanup(NULL);
    tarn_tick();
    return NULL;
}

TASK_TEST(an_exit_in_a_cleanup_does_not_drop_what_the_frame_s_last_call_returned)
{
    orphan it = {0};
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, reuse_a_frame_and_exit, &it), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_ERROR(it.task, TARN_CLOSED);
    CHECK_EQ(counter_read(&it.calls), 1);
}

TASK_TEST(an_orphan_can_still_be_cancelled)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        orphan it = {.way = way, .input = pledge_make().task};
        on_new_thread(park, &it);
        tarn_cancel(it.task);
        CHECK_ERROR(it.task, TARN_CLOSED);
        CHECK_EQ(counter_read(&it.calls), 0);
    }
}

static bool never(void *ctx)
{
    (void)ctx;
    return false;
}

enum { WAITS = 7 };

typedef struct {
    size_t way;
    tarn_task tasks[WAITS];
} wait_set;

static void start_waits(void *ctx)
{
    wait_set *set = ctx;
    tarn_task waits[WAITS] = {
        tarn_yield(),           tarn_next_frame(),        tarn_delay_frames(999),
        tarn_next_phase(1),     tarn_delay(TARN_FOREVER), tarn_delay_game(5),
        tarn_until(never, NULL)};
    for (size_t i = 0; i < WAITS; i++)
        set->tasks[i] = wrap(set->way, waits[i]);
}

static void tick_often(void *ctx)
{
    (void)ctx;
    tick_times(1000);
}

TASK_TEST(waits_on_a_loop_that_has_gone_fail)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        wait_set set = {.way = way};
        on_new_thread(start_waits, &set);
        on_new_thread(tick_often, NULL); // It may get the same loop's place.
        for (size_t i = 0; i < WAITS; i++)
            CHECK_EQ(tarn_wait(set.tasks[i]).error, TARN_CLOSED);
        CHECK_NO_REPORT();
    }
}

static void subscribe(void *ctx)
{
    orphan *it = ctx;
    CHECK_EQ(tarn_then(it->input, receive, &it->got), 0);
}

TASK_TEST(a_callback_whose_thread_has_gone_never_runs_and_its_task_is_forgotten)
{
    for (size_t i = 0; i < 2 * (size_t)CARRIERS; i++) {
        counter drops = 0;
        pledge made = pledge_stubborn();
        orphan it = {.input = carry(i / 2, made.task)};
        on_new_thread(subscribe, &it);
        on_new_thread(poll_step, NULL);
        CHECK(tarn_promise_complete(made.promise, i % 2 ? tarn_fail(EIO) : owned(&drops)));
        tarn_poll();
        CHECK_EQ(it.got.calls, 0);
        CHECK_EQ(reports_take().count, i % 2);
        CHECK_EQ(counter_read(&drops), 1 - i % 2);
    }
}

static void make_hooked(void *ctx)
{
    orphan *it = ctx;
    pledge made = pledge_make();
    CHECK(tarn_promise_on_cancel(made.promise, count_call, &it->calls));
    it->task = made.task;
}

TASK_TEST(a_cancel_hook_whose_thread_has_gone_never_runs)
{
    for (int before_exit = 0; before_exit < 2; before_exit++) {
        orphan it = {0};
        actor *thread = actor_start();
        actor_run(thread, make_hooked, &it);
        if (before_exit)
            CHECK(tarn_cancel(it.task));
        actor_stop(thread);
        if (!before_exit)
            CHECK(tarn_cancel(it.task));
        CHECK_ERROR(it.task, TARN_CANCELLED);
        CHECK_EQ(counter_read(&it.calls), 0);
    }
}

TASK_TEST(nor_does_the_cancel_wait_for_the_next_thread_that_has_its_loop)
{
    orphan it = {0};
    on_new_thread(make_hooked, &it);
    actor *heir = actor_start();
    actor_run(heir, poll_step, NULL);
    CHECK(tarn_cancel(it.task));
    CHECK_ERROR(it.task, TARN_CANCELLED);
    actor_stop(heir);
    CHECK_EQ(counter_read(&it.calls), 0);
}

static void call_function(tarn_result result, void *ctx)
{
    orphan *it = ctx;
    CHECK_EQ(result.error, TARN_CLOSED);
    it->task = relay(it->input, &it->calls);
}

static void leave_a_callback(void *ctx)
{
    CHECK_ERROR(relay(tarn_ready(tarn_ok()), NULL), 0); // Leaves a frame in this thread's cache.
    CHECK_EQ(tarn_then_inline(tarn_delay(TARN_FOREVER), call_function, ctx), 0);
}

TASK_TEST(a_callback_that_the_exit_itself_runs_cannot_start_a_function)
{
    pledge made = pledge_make();
    orphan it = {.input = made.task};
    on_new_thread(leave_a_callback, &it);
    CHECK_ERROR(it.task, TARN_CLOSED);
    pledge_keep(made, 1);
    CHECK_VALUE(made.task, 1);
}

static void set_wake_and_subscribe(void *ctx)
{
    subscribe(ctx);
    tarn_poll();
    CHECK_EQ(tarn_set_wake(count_call, &((orphan *)ctx)->calls), 0);
}

TASK_TEST(the_wake_hook_of_a_thread_that_has_gone_is_not_called)
{
    pledge made = pledge_stubborn();
    orphan it = {.input = made.task};
    on_new_thread(set_wake_and_subscribe, &it);
    counter_set(&it.calls, 0);
    pledge_keep(made, 0);
    CHECK_EQ(counter_read(&it.calls), 0);
}

static void leave_a_timer(void *task)
{
    CHECK(tarn_loop_current().id_);
    *(tarn_task *)task = relay(tarn_delay(TARN_FOREVER), NULL);
}

TASK_TEST(loops_come_and_go_in_flat_memory)
{
    size_t settled = 0;
    const int threads = UNDER_EMULATION ? 600 : 1200;
    for (int i = 0; i < threads; i++) {
        tarn_task task;
        on_new_thread(leave_a_timer, &task);
        CHECK_ERROR(task, TARN_CLOSED);
        settled = i < 400 && heap_bytes() > settled ? heap_bytes() : settled;
        CHECK_LE(heap_bytes(), settled);
    }
}

#ifndef _WIN32 // There, the library hears of the exit after every destructor.
static pthread_key_t late_key;

// Comes back for a second round of destructors, by when the library's has run.
static void use_tasks_late(void *ctx)
{
    orphan *it = ctx;
    if (it->way++ == 0) {
        CHECK_EQ(pthread_setspecific(late_key, it), 0);
        return;
    }
    CHECK_EQ(tarn_set_wake(NULL, NULL), TARN_CLOSED);
    CHECK_ERROR(tarn_delay(5), TARN_CLOSED);
    CHECK_ERROR(tarn_next_frame(), TARN_CLOSED);
    CHECK_VALUE(finished(tarn_ok_int(2)), 2);
    CHECK_EQ(tarn_then(it->input, receive, &it->got), TARN_CLOSED);
    CHECK_EQ(tarn_then_inline(it->input, receive, &it->got), 0);
    CHECK_EQ(tarn_poll(), -1);
    tarn_tick();
}

static void arm_destructor(void *ctx)
{
    tarn_forget(relay(tarn_yield(), NULL));
    tarn_poll();
    CHECK_EQ(pthread_setspecific(late_key, ctx), 0);
}

TASK_TEST(a_late_destructor_can_use_what_needs_no_loop)
{
    pledge made = pledge_make();
    orphan it = {.input = made.task};
    CHECK_EQ(pthread_key_create(&late_key, use_tasks_late), 0);
    on_new_thread(arm_destructor, &it);
    CHECK_EQ(pthread_key_delete(late_key), 0);
    pledge_keep(made, 3);
    CHECK_EQ(value_of(it.got.result), 3);
}
#endif

// Each allocation fails in turn. No input or owned value is lost, and the program goes on.
#include "check.h"
#include "support/starve.h"
#include "support/tasks.h"

static bool starved(tarn_task task)
{
    return tarn_status(task) == TARN_TASK_FAILED && tarn_take(task).error == TARN_NO_MEMORY;
}

static void promises(size_t n)
{
    tarn_promise made[600];
    counter drops = 0, hooks = 0;
    starve();
    for (size_t i = 0; i < n; i++) {
        made[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_promise_on_cancel(made[i], count_call, &hooks);
    }
    for (size_t i = 0; i < n; i++) {
        bool won = (i % 2 ? tarn_promise_post : tarn_promise_complete)(made[i], owned(&drops));
        tarn_result result = tarn_take(tarn_promise_task(made[i]));
        CHECK_EQ(result.error, won ? 0 : TARN_NO_MEMORY);
        tarn_result_drop(&result);
    }
    CHECK(counter_read(&drops) == n && counter_read(&hooks) == 0);
}

TASK_TEST(making_promises)
{
    at_each_allocation(promises, 600);
}

enum { INPUTS = 40 };

static void combinators(size_t kind)
{
    counter drops = 0;
    pledge made[INPUTS];
    tarn_task tasks[INPUTS];
    for (size_t i = 0; i < INPUTS; i++)
        tasks[i] = (made[i] = pledge_stubborn()).task;
    CHECK(tarn_promise_complete(made[1].promise, owned(&drops)));
    size_t n = kind < 3 ? INPUTS : 1;
    starve();
    tarn_task task = kind == 0   ? tarn_when_all(tasks, n, NULL)
                     : kind == 1 ? tarn_race(tasks, n, NULL)
                     : kind == 2 ? tarn_when_any(tasks, n, NULL)
                     : kind == 3 ? tarn_timeout(tasks[0], TARN_FOREVER)
                                 : tarn_shield(tasks[0]);
    if (starved(task)) {
        CHECK_EQ(counter_read(&drops), 0);
        n = 0;
    } else {
        tarn_forget(task);
    }
    for (size_t i = 0; i < INPUTS; i++) {
        if (i != 1)
            CHECK(tarn_promise_complete(made[i].promise, owned(&drops)));
        if (i >= n)
            tarn_forget(tasks[i]);
    }
    CHECK_EQ(counter_read(&drops), INPUTS);
}

TASK_TEST(a_combinator_that_fails_consumes_nothing)
{
    for (size_t kind = 0; kind < 5; kind++)
        at_each_allocation(combinators, kind);
}

static void waits_as_inputs(size_t way)
{
    counter drops = 0;
    pledge made = pledge_stubborn();
    tarn_task tasks[] = {made.task, tarn_next_frame(), tarn_yield(), tarn_next_frame(),
                         tarn_yield()};
    starve();
    tarn_task task = way ? tarn_race(tasks, 5, NULL) : tarn_when_all(tasks, 5, NULL);
    tarn_forget(starved(task) ? made.task : task);
    CHECK(tarn_promise_complete(made.promise, owned(&drops)));
    tick_times(2);
    CHECK_EQ(counter_read(&drops), 1);
}

TASK_TEST(nor_does_one_whose_inputs_are_waits_for_ticks)
{
    at_each_allocation(waits_as_inputs, 0);
    at_each_allocation(waits_as_inputs, 1);
}

static void sharing(size_t unused)
{
    (void)unused;
    counter drops = 0;
    pledge made = pledge_make();
    starve();
    tarn_shared *shared = tarn_share(made.task);
    tarn_task waiter = tarn_shared_task(shared);
    CHECK(tarn_promise_complete(made.promise, owned(&drops)));
    tarn_result result = tarn_take(waiter);
    CHECK(result.error == TARN_NO_MEMORY || result.value.ptr == &drops);
    if (!shared)
        tarn_forget(made.task);
    tarn_shared_release(shared);
    CHECK_EQ(counter_read(&drops), 1);
}

static void sharing_a_tick(size_t unused)
{
    (void)unused;
    tarn_task tick = tarn_next_frame();
    starve();
    tarn_shared *shared = tarn_share(tick);
    tarn_tick();
    CHECK_ERROR(tarn_shared_task(shared), shared ? 0 : TARN_NO_MEMORY);
    tarn_shared_release(shared);
}

TASK_TEST(sharing_a_task)
{
    at_each_allocation(sharing, 0);
    at_each_allocation(sharing_a_tick, 0);
}

static void subscribing(size_t to_tick)
{
    receipt got = {0};
    pledge made = pledge_make();
    tarn_task task = to_tick ? tarn_next_frame() : made.task;
    starve();
    int refusal = (to_tick ? tarn_then : tarn_then_inline)(task, receive, &got);
    CHECK(refusal == 0 || refusal == TARN_NO_MEMORY);
    pledge_keep(made, 0);
    tarn_tick();
    CHECK_EQ(got.calls, !refusal);
    if (refusal || to_tick)
        CHECK_ERROR(made.task, 0);
}

TASK_TEST(subscribing_to_a_task)
{
    at_each_allocation(subscribing, 0);
    at_each_allocation(subscribing, 1);
}

static bool ticked_twice(void *calls)
{
    return ++*(int *)calls > 2;
}

static void timers(size_t n)
{
    tarn_task tasks[300];
    int calls = 0;
    clock_install();
    starve();
    for (size_t i = 0; i < n; i++)
        tasks[i] = i % 4 == 0   ? tarn_delay((int64_t)(n - i))
                   : i % 4 == 1 ? tarn_delay_game((int64_t)i)
                   : i % 4 == 2 ? tarn_delay_frames(2 + (int)i)
                                : tarn_until(ticked_twice, &calls);
    for (size_t i = 0; i < n + 2; i++)
        tick_after(1);
    for (size_t i = 0; i < n; i++) {
        int error = tarn_take(tasks[i]).error;
        CHECK(error == 0 || error == TARN_NO_MEMORY);
    }
}

TASK_TEST(starting_timers)
{
    at_each_allocation(timers, 100);
}

// What it lends to its child must outlast the child, whatever fails.
static TARN_ASYNC(lends, (tarn_task, child), (int *, entered), (int *, cleaned))
{
    TARN_BEGIN();
    ++*entered;
    TARN_TRY(child);
    TARN_RETURN(TARN_RESULT);
    TARN_FINALLY;
    CHECK(tarn_done(child));
    ++*cleaned;
    TARN_END;
}

static void functions(size_t unused)
{
    (void)unused;
    counter drops = 0;
    int entered = 0, cleaned = 0;
    pledge made = pledge_stubborn();
    starve();
    tarn_task task = lends(made.task, &entered, &cleaned);
    if (starved(task)) {
        CHECK_EQ(entered, 0);
        task = made.task;
    }
    CHECK(tarn_promise_complete(made.promise, owned(&drops)));
    tarn_forget(task);
    CHECK_EQ(counter_read(&drops), 1);
    CHECK_EQ(entered, cleaned);
}

TASK_TEST(a_function_runs_to_its_end_or_not_at_all)
{
    at_each_allocation(functions, 0);
}

static int entered_elsewhere, cleaned_elsewhere;

static void call_on_cold_thread(void *task)
{
    tarn_task child = *(tarn_task *)task;
    starve();
    tarn_task own = lends(child, &entered_elsewhere, &cleaned_elsewhere);
    bool refused_call = starved(own);
    CHECK_EQ(entered_elsewhere, !refused_call);
    CHECK(tarn_cancel(child));
    tarn_forget(refused_call ? child : own);
}

static void cold_thread(size_t unused)
{
    (void)unused;
    // Frames that another thread made are to be had without allocating; a loop is not.
    CHECK_ERROR(lends(tarn_ready(tarn_ok()), &entered_elsewhere, &cleaned_elsewhere), 0);
    entered_elsewhere = cleaned_elsewhere = 0;
    tarn_task task = pledge_make().task;
    on_new_thread(call_on_cold_thread, &task);
    CHECK_EQ(entered_elsewhere, cleaned_elsewhere);
}

TASK_TEST(so_does_one_on_a_thread_that_has_no_loop_yet)
{
    at_each_allocation(cold_thread, 0);
}

static void making_a_loop(size_t call)
{
    counter wakes = 0;
    starve();
    int error = call == 0   ? tarn_set_wake(count_call, &wakes)
                : call == 1 ? tarn_set_time_scale(2)
                : call == 2 ? tarn_wait(tarn_yield()).error
                            : tarn_wait(tarn_delay(1)).error;
    CHECK(error == 0 || error == TARN_NO_MEMORY);
    tarn_tick();
    tarn_poll();
    tarn_run_phase(0);
    CHECK_EQ(tarn_loop_close(0), 0);
}

TASK_TEST(making_a_loop_by_any_call)
{
    for (size_t call = 0; call < 4; call++)
        at_each_allocation(making_a_loop, call);
}

static void bounded_waits(size_t unused)
{
    (void)unused;
    pledge input = pledge_stubborn();
    starve();
    tarn_task task = tarn_within(input.task, TARN_FOREVER);
    // With a deadline or without, it does not end before its input.
    CHECK(!tarn_done(task));
    CHECK(tarn_promise_complete(input.promise, tarn_ok_int(7)));
    CHECK_EQ(tarn_take(task).value.i, 7);
    CHECK_EQ(tarn_status(input.task), TARN_TASK_STALE);
}

TASK_TEST(within_always_consumes_its_input)
{
    at_each_allocation(bounded_waits, 0);
}

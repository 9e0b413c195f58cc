// The wake hook, and tarn_wait.
#include "check.h"
#include "support/tasks.h"

static counter wakes;

// Whether the hook has fired since the last look.
static bool woken(void)
{
    return counter_set(&wakes, 0) != 0;
}

static void go_to_sleep(void)
{
    CHECK(tarn_poll() != 0);
    woken();
}

TEST(an_empty_loop_is_never_due)
{
    CHECK_EQ(tarn_poll(), -1);
}

TASK_TEST(the_hook_fires_for_new_work)
{
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    for (int cause = 0; cause < 5; cause++) {
        pledge made = pledge_make();
        tarn_task task = relay(made.task, NULL);
        go_to_sleep();
        if (cause == 0)
            on_new_thread(keep_step, &made);
        else if (cause == 1)
            on_new_thread(cancel_step, &task);
        else if (cause == 2)
            CHECK(tarn_promise_post(made.promise, tarn_ok()));
        else
            tarn_forget(cause == 3 ? relay(tarn_yield(), NULL) : tarn_shield(tarn_yield()));
        CHECK(woken());
        tarn_poll();
        CHECK_EQ(tarn_cancel(task), cause >= 3);
        tarn_forget(task);
    }
}

TASK_TEST(the_hook_fires_for_an_earlier_deadline_only)
{
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    go_to_sleep();
    tarn_forget(tarn_delay(100));
    CHECK(woken());
    go_to_sleep();
    tarn_forget(tarn_delay(200));
    CHECK(!woken());
    tarn_forget(tarn_timeout(tarn_delay(300), 50));
    CHECK(woken());
    poll_after(300);
    CHECK_REPORT(TARN_TIMED_OUT, NULL);
}

static void start_timer(tarn_result result, void *ctx)
{
    (void)result;
    *(tarn_task *)ctx = tarn_delay(40);
}

TASK_TEST(a_poll_s_answer_covers_what_began_during_it)
{
    tarn_task inner;
    CHECK_EQ(tarn_then(tarn_yield(), start_timer, &inner), 0);
    CHECK_EQ(tarn_poll(), 40);
    poll_after(40);
    CHECK_ERROR(inner, 0);
}

static void store_yield(tarn_result result, void *task)
{
    (void)result;
    *(tarn_task *)task = tarn_yield();
}

TASK_TEST(it_covers_a_yield_that_was_stored_to_be_awaited_later)
{
    tarn_task stored;
    CHECK_EQ(tarn_then(tarn_yield(), store_yield, &stored), 0);
    CHECK_EQ(tarn_poll(), 0);
    tarn_task task = relay(stored, NULL);
    CHECK(tarn_poll() != 0);
    CHECK_ERROR(task, 0);
}

TASK_TEST(a_timer_that_begins_in_a_tick_or_a_phase_wakes_a_host_that_also_polls)
{
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    for (int phase = 0; phase < 2; phase++) {
        tarn_task inner;
        CHECK_EQ(tarn_then(phase ? tarn_next_phase(0) : tarn_next_frame(), start_timer, &inner), 0);
        go_to_sleep();
        if (phase)
            tarn_run_phase(0);
        else
            tarn_tick();
        CHECK(woken());
        poll_after(40);
        CHECK_ERROR(inner, 0);
    }
}

TASK_TEST(a_new_hook_hears_of_work_that_came_before_it)
{
    pledge made = pledge_make();
    tarn_forget(relay(made.task, NULL));
    go_to_sleep();
    on_new_thread(keep_step, &made);
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    CHECK(woken());
    tarn_poll();
}

typedef struct {
    gate entered;
    bool returned; // Plain, so that ThreadSanitizer checks the wait.
} slow_hook;

static void wake_slowly(void *ctx)
{
    slow_hook *hook = ctx;
    gate_open(&hook->entered);
    sleep_ms(30);
    hook->returned = true;
}

TASK_TEST(clearing_the_hook_waits_for_a_call_in_flight)
{
    slow_hook hook = {0};
    pledge made = pledge_make();
    tarn_task task = relay(made.task, NULL);
    go_to_sleep();
    CHECK_EQ(tarn_set_wake(wake_slowly, &hook), 0);
    actor *other = actor_start();
    actor_begin(other, keep_step, &made);
    gate_await(&hook.entered);
    CHECK_EQ(tarn_set_wake(NULL, NULL), 0);
    CHECK(hook.returned);
    actor_stop(other);
    CHECK_EQ(value_of(tarn_wait(task)), 7);
}

static int64_t counting_clock(void *reads)
{
    counter_add(reads, 1);
    return 0;
}

static void keep_later(void *made)
{
    sleep_ms(20);
    keep_step(made);
}

TASK_TEST(wait_sleeps_until_another_thread_finishes_the_task_and_never_ticks)
{
    counter reads = 0;
    CHECK_EQ(tarn_set_clock(counting_clock, &reads), 0);
    tarn_task bystander = relay(tarn_next_frame(), NULL);
    tarn_forget(tarn_delay(TARN_SECONDS(100))); // So that each poll must read the clock.
    actor *other = actor_start();
    for (size_t way = 0; way < CARRIERS; way++) {
        pledge made = pledge_make();
        actor_begin(other, keep_later, &made);
        CHECK_EQ(value_of(tarn_wait(carry(way, made.task))), 7);
        actor_wait(other);
    }
    actor_stop(other);
    CHECK_LE(counter_read(&reads), 100);
    CHECK(!tarn_done(bystander));
    CHECK_EQ(tarn_loop_close(0), 0);
    CHECK_ERROR(bystander, TARN_CANCELLED);
    clock_install();
}

static bool is_set(void *flag)
{
    return *(bool *)flag;
}

static TARN_ASYNC(yields_first, (tarn_task, task))
{
    TARN_BEGIN();
    TARN_TRY(tarn_yield());
    TARN_TRY(task);
    TARN_END;
}

TASK_TEST(wait_refuses_a_task_that_needs_a_tick_and_leaves_it_whole)
{
    for (size_t way = 0; way < WRAPPERS + 2; way++) {
        bool flag = false;
        tarn_task tasks[] = {tarn_next_frame(), tarn_next_phase(1), tarn_delay_game(5),
                             tarn_until(is_set, &flag)};
        for (size_t i = 0; i < COUNT_OF(tasks); i++) {
            tasks[i] = way < WRAPPERS    ? wrap(way, tasks[i])
                       : way == WRAPPERS ? tarn_shield(relay(tasks[i], NULL))
                                         : yields_first(tasks[i]);
            if (way != 3) // A deadline would end it in time.
                CHECK_EQ(tarn_wait(tasks[i]).error, TARN_INVALID);
        }
        flag = true;
        tick_after(5);
        tarn_run_phase(1);
        CHECK_ERROR(tarn_when_all(tasks, COUNT_OF(tasks), NULL), 0);
    }
}

TASK_TEST(wait_refuses_a_shared_task_or_a_when_all_that_needs_a_tick)
{
    tarn_shared *shared = tarn_share(tarn_next_frame());
    tarn_task waiter = tarn_shared_task(shared);
    CHECK_EQ(tarn_wait(waiter).error, TARN_INVALID);
    tarn_task all = tarn_when_all((tarn_task[]){tarn_yield(), waiter}, 2, NULL);
    CHECK_EQ(tarn_wait(all).error, TARN_INVALID);
    tarn_tick();
    CHECK_ERROR(all, 0);
    tarn_shared_release(shared);
}

TASK_TEST(wait_accepts_a_task_that_can_end_without_a_tick)
{
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    CHECK_EQ(tarn_wait(tarn_yield()).error, 0);
    CHECK_EQ(tarn_wait(tarn_timeout(tarn_next_frame(), TARN_MS(1))).error, TARN_TIMED_OUT);
    size_t winner = 0;
    tarn_task tasks[] = {tarn_next_frame(), tarn_delay(TARN_MS(1))};
    CHECK_EQ(tarn_wait(tarn_race(tasks, 2, &winner)).error, 0);
    CHECK_EQ(winner, 1);
}

static void wait_for_seven(void *task)
{
    CHECK_EQ(value_of(tarn_wait(*(tarn_task *)task)), 7);
}

static TARN_ASYNC(seven_later)
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay_frames(10));
    TARN_RETURN(tarn_ok_int(7));
    TARN_END;
}

TASK_TEST(another_thread_may_wait_for_what_this_one_ticks)
{
    tarn_task task = seven_later();
    actor *other = actor_start();
    actor_begin(other, wait_for_seven, &task);
    CHECK_SOON((tarn_tick(), tarn_status(task) == TARN_TASK_STALE));
    actor_stop(other);
}

// Mistakes that only show at run time. Those that must not compile are in parts/mistakes.sh.
#include "support/misuse.h"
#include "check.h"
#include "support/tasks.h"

static misuse_log misuses;
static int expected_line;

static void check_reported(const char *name)
{
    CHECK_MISUSE(&misuses, TARN_MISUSE_ASYNC, name);
    CHECK_EQ(misuses.line, expected_line);
    CHECK_STR(misuses.file, __FILE__);
}

static TARN_ASYNC(own_switch, (int, choice), (tarn_task, task), (counter *, cleanups))
{
    TARN_BEGIN();
    switch (choice) {
    case 1:
        expected_line = __LINE__ + 1;
        TARN_TRY(task);
        break;
    default:
        break;
    }
    TARN_RETURN(tarn_ok_int(5));
    TARN_FINALLY;
    counter_add(cleanups, 1);
    TARN_END;
}

TASK_TEST(an_await_that_suspends_in_a_switch_is_reported_with_its_line)
{
    misuse_record(&misuses);
    counter cleanups = 0, drops = 0;
    CHECK_VALUE(own_switch(1, tarn_ready(tarn_ok()), &cleanups), 5);
    CHECK_EQ(misuses.count, 0);

    pledge made = pledge_make();
    tarn_task task = own_switch(1, made.task, &cleanups);
    CHECK(tarn_promise_complete(made.promise, owned(&drops)));
    check_reported("own_switch");
    CHECK_ERROR(task, TARN_INVALID);
    CHECK(counter_read(&cleanups) == 2 && counter_read(&drops) == 1);
}

static TARN_ASYNC(stray_break, (int, ticks), (bool, late), (counter *, cleanups))
{
    TARN_BEGIN();
    expected_line = __LINE__ + 1;
    TARN_TRY(tarn_delay_frames(ticks));
    if (!late)
        break;
    TARN_FINALLY;
    counter_add(cleanups, 1);
    if (late)
        break;
    TARN_END;
}

TASK_TEST(a_stray_break_is_reported_with_the_line_of_the_await_before_it)
{
    misuse_record(&misuses);
    for (int i = 0; i < 4; i++) {
        counter cleanups = 0;
        tarn_task task = stray_break(i % 2, i / 2, &cleanups);
        tarn_tick();
        check_reported("stray_break");
        CHECK_ERROR(task, TARN_INVALID);
        CHECK_EQ(counter_read(&cleanups), 1);
    }
}

static TARN_ASYNC(swallows)
{
    TARN_BEGIN();
    TARN_AWAIT(tarn_next_frame());
    TARN_END;
}

static tarn_task some_wait(int kind)
{
    return kind < WRAPPERS    ? wrap((size_t)kind, tarn_delay(5))
           : kind == WRAPPERS ? tarn_next_frame()
                              : swallows();
}

static TARN_ASYNC(spins, (int, kind), (int, turns))
{
    TARN_BEGIN(int i;);
    for (self->i = 0; self->i < turns && !misuses.count; self->i++) {
        expected_line = __LINE__ + 1;
        TARN_AWAIT(some_wait(kind));
    }
    TARN_RETURN(tarn_ok_int(self->i));
    TARN_END;
}

TASK_TEST(a_loop_that_spins_on_cancelled_awaits_is_reported)
{
    misuse_record(&misuses);
    for (int kind = 0; kind < WRAPPERS + 2; kind++) {
        tarn_task task = spins(kind, 9000);
        CHECK(tarn_cancel(task));
        CHECK_VALUE(task, 9000);
        CHECK_EQ(misuses.count, 0);

        task = spins(kind, 100000);
        CHECK(tarn_cancel(task));
        check_reported("spins");
        CHECK_ERROR(task, TARN_CANCELLED);
    }
}

static TARN_ASYNC(drains)
{
    TARN_BEGIN(int i;);
    for (self->i = 0; self->i < 30000; self->i++)
        TARN_AWAIT(tarn_shield(tarn_yield()));
    TARN_END;
}

TASK_TEST(a_cancelled_function_whose_awaits_succeed_is_not_spinning)
{
    tarn_task task = drains();
    CHECK(tarn_cancel(task));
    CHECK_EQ(tarn_wait(task).error, 0);
}

static TARN_ASYNC(writes_all, (pledge *, current))
{
    TARN_BEGIN(int i;);
    for (self->i = 0; self->i < 30000; self->i++)
        TARN_TRY((*current = pledge_stubborn()).task);
    TARN_END;
}

TASK_TEST(nor_is_one_whose_producer_cannot_cancel)
{
    pledge current = {0};
    tarn_task task = writes_all(&current);
    CHECK(tarn_cancel(task));
    while (!tarn_done(task))
        pledge_keep(current, 0);
    CHECK_ERROR(task, 0);
}

static void drive_the_loop(tarn_result result, void *calls)
{
    (void)result;
    tarn_task next = tarn_next_frame(), yield = tarn_yield(), phase = tarn_next_phase(0);
    tarn_tick();
    CHECK_REPORT(TARN_INVALID, "tarn_tick");
    tarn_poll();
    CHECK_REPORT(TARN_INVALID, "tarn_poll");
    tarn_run_phase(0);
    CHECK_REPORT(TARN_INVALID, "tarn_run_phase");
    tarn_loop_close(0);
    CHECK_REPORT(TARN_INVALID, "tarn_loop_close");
    CHECK(!tarn_done(next) && !tarn_done(yield) && !tarn_done(phase));

    errno = 0;
    CHECK(tarn_shutdown() == SIZE_MAX && errno == EBUSY);

    pledge made = pledge_make();
    CHECK_EQ(tarn_wait(made.task).error, TARN_INVALID);
    pledge_keep(made, 1);
    CHECK_VALUE(made.task, 1);
    counter_add(calls, 1);
}

static TARN_ASYNC(drives, (int, ticks), (counter *, calls))
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay_frames(ticks));
    drive_the_loop(TARN_RESULT, calls);
    TARN_END;
}

static void drive_in_hook(void *calls)
{
    drive_the_loop(tarn_ok(), calls);
}

static bool drive_in_test(void *calls)
{
    drive_in_hook(calls);
    return true;
}

TASK_TEST(driving_the_loop_from_a_task_or_a_callback_is_refused)
{
    counter calls = 0;
    tarn_forget(drives(0, &calls));
    tarn_forget(drives(1, &calls));
    tarn_tick();
    for (int i = 0; i < 6; i++) {
        pledge made = i / 2 == 0 ? pledge_make() : (pledge){0};
        tarn_task task = i / 2 == 0 ? made.task : i / 2 == 1 ? finished(tarn_ok()) : (tarn_task){0};
        CHECK_EQ((i % 2 ? tarn_then : tarn_then_inline)(task, drive_the_loop, &calls), 0);
        tarn_promise_complete(made.promise, tarn_ok());
    }
    pledge made = pledge_make();
    CHECK(tarn_promise_on_cancel(made.promise, drive_in_hook, &calls));
    CHECK(tarn_cancel(made.task));
    CHECK_ERROR(made.task, TARN_CANCELLED);
    CHECK_ERROR(tarn_until(drive_in_test, &calls), 0);
    CHECK_EQ(counter_read(&calls), 10);
}

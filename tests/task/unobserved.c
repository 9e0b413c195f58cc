// A failure that nobody receives is reported, once.
#include "check.h"
#include "support/child.h"
#include "support/tasks.h"

static TARN_ASYNC(fails, (int, ticks))
{
    TARN_BEGIN();
    TARN_TRY(tarn_delay_frames(ticks));
    TARN_RETURN(tarn_fail_with(EIO, (tarn_value){.i = 42}));
    TARN_END;
}

TASK_TEST(a_forgotten_failure_is_reported_with_its_function_and_value)
{
    tarn_forget(fails(0));
    CHECK_REPORT(EIO, "fails");

    tarn_task task = fails(1);
    tarn_tick();
    CHECK_NO_REPORT();
    tarn_forget(task);
    CHECK_REPORT(EIO, "fails");

    tarn_forget(fails(1));
    CHECK_NO_REPORT();
    tarn_tick();
    report_log log = reports_take();
    CHECK(log.count == 1 && log.error == EIO && log.value == 42);
    CHECK_STR(log.task, "fails");
}

TASK_TEST(an_inline_failure_is_not_blamed_on_another_function)
{
    CHECK_ERROR(fails(0), EIO);
    tarn_forget(tarn_ready(tarn_fail(EIO)));
    report_log log = reports_take();
    CHECK(log.count == 1 && *log.task && strcmp(log.task, "fails") != 0);
}

TASK_TEST(a_failure_that_passes_through_wrappers_is_reported_once)
{
    for (size_t i = 0; i < (size_t)WRAPPERS * WRAPPERS * 2; i++) {
        tarn_forget(wrap(i / 2 / WRAPPERS, wrap(i / 2 % WRAPPERS, fails((int)(i % 2)))));
        tarn_tick();
        CHECK_REPORT(EIO, NULL);
    }
}

TASK_TEST(a_failure_that_somebody_receives_is_not_reported)
{
    for (size_t i = 0; i < (size_t)WRAPPERS * 2; i++) {
        tarn_task task = wrap(i / 2, fails((int)(i % 2)));
        tarn_tick();
        CHECK_ERROR(task, EIO);
        CHECK_NO_REPORT();
    }
}

TASK_TEST(cancellations_are_reported_only_if_the_setting_asks)
{
    for (size_t asked = 0; asked < 2; asked++) {
        CHECK(tarn_settings_parse("TARN_REPORT_CANCELLATIONS", asked ? "1" : "0"));
        tarn_task task = fails(1);
        tarn_forget(task);
        CHECK(tarn_cancel(task));
        CHECK_EQ(reports_take().count, asked);
        tarn_forget(tarn_ready(tarn_fail(TARN_CANCELLED)));
        CHECK_EQ(reports_take().count, asked);
    }
}

TASK_TEST(forgetting_twice_disturbs_nobody)
{
    receipt got = {0};
    pledge made = pledge_make();
    CHECK_EQ(tarn_then(made.task, receive, &got), 0);
    tarn_forget(made.task);
    pledge_keep(made, 4);
    CHECK_EQ(value_of(got.result), 4);

    pledge next = pledge_make();
    tarn_forget(made.task);
    pledge_keep(next, 5);
    CHECK_VALUE(next.task, 5);
}

static void use_the_library(const tarn_unobserved *report, void *calls)
{
    if (counter_add(calls, 1) == 0) {
        tarn_forget(finished(tarn_fail(ENOENT)));
        tarn_on_unobserved(use_the_library, calls);
        CHECK_LE(tasks_in_use(), 2);
        CHECK_EQ(report->error, EIO);
    }
}

TASK_TEST(the_handler_may_call_the_library)
{
    counter calls = 0;
    tarn_on_unobserved(use_the_library, &calls);
    tarn_forget(fails(1));
    tarn_tick();
    CHECK_EQ(counter_read(&calls), 2);
    reports_record();
}

#ifdef __unix__
static void forget_by_default(void *ctx)
{
    (void)ctx;
    tarn_on_unobserved(NULL, NULL);
    tarn_forget(fails(0));
}

TASK_TEST(the_default_handler_prints_one_line_and_goes_on)
{
    child_outcome outcome = child_run(forget_by_default, NULL);
    CHECK_EQ(outcome.status, 0);
    CHECK(strstr(outcome.errors, "fails") && strstr(outcome.errors, strerror(EIO)));
    CHECK_STR(strchr(outcome.errors, '\n'), "\n");
}
#endif

TASK_TEST(a_cancel_that_a_later_failure_outranks_in_when_all_is_unobserved)
{
    CHECK(tarn_settings_parse("TARN_REPORT_CANCELLATIONS", "on"));
    tarn_task tasks[] = {finished(tarn_fail(TARN_CANCELLED)), finished(tarn_fail(EIO))};
    CHECK_ERROR(tarn_when_all(tasks, 2, NULL), EIO);
    CHECK_REPORT(TARN_CANCELLED, NULL);
}

// Jobs among other tasks.
#include "check.h"
#include "support/tasks.h"

typedef struct {
    gate started, resume;
    int *into;
} slow_job;

static tarn_result write_slowly(void *arg)
{
    slow_job *job = arg;
    gate_open(&job->started);
    gate_await(&job->resume);
    *job->into = 42;
    return tarn_run_cancelled() ? tarn_fail(TARN_CANCELLED) : tarn_ok();
}

static TARN_ASYNC(lends_to_job, (slow_job *, job), (int64_t, limit), (int *, seen))
{
    TARN_BEGIN(int answer;);
    job->into = &self->answer;
    TARN_TRY(tarn_timeout(tarn_run(write_slowly, job), limit));
    TARN_FINALLY;
    *seen = self->answer;
    TARN_END;
}

TASK_TEST(a_frame_outlasts_the_job_that_writes_into_it)
{
    const int outcomes[] = {0, TARN_CANCELLED, TARN_TIMED_OUT};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        slow_job job = {0};
        int seen = 0;
        tarn_task task = lends_to_job(&job, 100, &seen);
        gate_await(&job.started);
        if (outcomes[i] == TARN_CANCELLED)
            CHECK(tarn_cancel(task));
        poll_after(outcomes[i] ? 100 : 0);
        CHECK(!tarn_done(task));
        gate_open(&job.resume);
        CHECK_EQ(tarn_wait(task).error, outcomes[i]);
        CHECK_EQ(seen, 42);
        tarn_poll();
    }
}

static tarn_result square(void *arg)
{
    int64_t n = *(int64_t *)arg;
    return tarn_ok_int(n * n);
}

static TARN_ASYNC(sum_of_squares)
{
    TARN_BEGIN(int64_t numbers[100]; tarn_task jobs[100]; tarn_result squares[100]; int64_t sum;);
    for (size_t i = 0; i < 100; i++) {
        self->numbers[i] = (int64_t)i;
        self->jobs[i] = tarn_run(square, &self->numbers[i]);
    }
    TARN_TRY(tarn_when_all(self->jobs, 100, self->squares));
    for (size_t i = 0; i < 100; i++)
        self->sum += self->squares[i].value.i;
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

TASK_TEST(a_function_gathers_its_jobs)
{
    for (int round = 0; round < 200; round++)
        CHECK_EQ(value_of(tarn_wait(sum_of_squares())), 328350);
}

TASK_TEST(cancelling_the_only_queued_job_wakes_the_loop)
{
    CHECK(tarn_settings_parse("TARN_WORKERS", "1"));
    int answer;
    int64_t n = 3;
    counter wakes = 0;
    slow_job blocker = {.into = &answer};
    tarn_task running = tarn_run(write_slowly, &blocker);
    gate_await(&blocker.started);
    tarn_task queued = tarn_run(square, &n), waiter = relay(queued, NULL);
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    tarn_poll();
    counter_set(&wakes, 0);
    on_new_thread(cancel_step, &queued);
    CHECK_GE(counter_read(&wakes), 1);
    tarn_poll();
    CHECK_ERROR(waiter, TARN_CANCELLED);
    CHECK_EQ(tarn_set_wake(NULL, NULL), 0);
    gate_open(&blocker.resume);
    CHECK_EQ(tarn_wait(running).error, 0);
}

// tarn_run: on the workers, and on the host's own job system.
#include "common.h"

static tarn_result name_thread(void *thread)
{
    *(pthread_t *)thread = pthread_self();
    return tarn_fail_with(EIO, number(3));
}

TASK_TEST(a_job_runs_on_another_thread_and_brings_its_result)
{
    pthread_t thread = pthread_self();
    tarn_result result = tarn_wait(tarn_run(name_thread, &thread));
    CHECK(result.error == EIO && result.value.i == 3 && !pthread_equal(thread, pthread_self()));
    CHECK_ERROR(tarn_run(NULL, NULL), TARN_INVALID);
    CHECK(!tarn_run_cancelled());
}

TASK_TEST(a_cancel_skips_a_queued_job_at_once_and_waits_for_a_running_one)
{
    use_workers(1);
    blocker block = {0};
    counter runs = 0;
    tarn_task running = block_a_worker(&block);
    tarn_task queued = tarn_run(counting_job, &runs);
    CHECK(tarn_cancel(queued));
    CHECK_ERROR(queued, TARN_CANCELLED);
    // This one reuses the cancelled job's object.
    tarn_task later = tarn_run(counting_job, &runs);
    CHECK(tarn_cancel(running) && !tarn_done(running));
    gate_open(&block.release);
    CHECK_WAIT(running, true);
    CHECK_WAIT(later, 7);
    CHECK_EQ(counter_read(&runs), 1);
}

static void cancel_later(void *task)
{
    sleep_ms(20);
    cancel_step(task);
}

TASK_TEST(cancelling_the_only_queued_job_wakes_a_sleeping_loop)
{
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1000s"));
    use_workers(1);
    blocker block = {0};
    tarn_task running = block_a_worker(&block);
    tarn_task queued = tarn_run(counting_job, NULL);
    actor *other = actor_start();
    actor_begin(other, cancel_later, &queued);
    CHECK_EQ(tarn_wait(queued).error, TARN_CANCELLED);
    actor_stop(other);
    gate_open(&block.release);
    CHECK_WAIT(running, false);
}

enum { WORKERS = 4, BACKLOG = 40000 };

// With all workers held, so that what follows is queued together.
static void queue_together(void (*submit)(void *ctx), void *ctx)
{
    blocker blocks[WORKERS] = {0};
    tarn_task held[WORKERS];
    use_workers(WORKERS);
    for (size_t i = 0; i < WORKERS; i++)
        held[i] = block_a_worker(&blocks[i]);
    submit(ctx);
    for (size_t i = 0; i < WORKERS; i++)
        gate_open(&blocks[i].release);
    CHECK_WAIT(tarn_when_all(held, WORKERS, NULL), 0);
}

static tarn_result meet_the_others(void *arrived)
{
    counter_add(arrived, 1);
    CHECK_SOON(counter_read(arrived) == WORKERS);
    return tarn_ok();
}

typedef struct {
    counter arrived;
    tarn_task tasks[WORKERS];
} meeting;

static void call_meeting(void *ctx)
{
    meeting *self = ctx;
    for (size_t i = 0; i < WORKERS; i++)
        self->tasks[i] = tarn_run(meet_the_others, &self->arrived);
}

TASK_TEST(no_job_waits_behind_a_long_one_while_a_worker_is_idle)
{
    for (int round = 0; round < 100; round++) {
        meeting self = {0};
        if (round % 2)
            call_meeting(&self);
        else
            queue_together(call_meeting, &self);
        CHECK_WAIT(tarn_when_all(self.tasks, WORKERS, NULL), 0);
    }
}

// After many short jobs, one worker expects to manage alone.
TASK_TEST(nor_when_short_jobs_have_led_it_to_expect_more_of_them)
{
    enum { SHORT_JOBS = 50 };
    counter runs = 0;
    use_workers(WORKERS);
    for (int round = 0; round < 200; round++) {
        tarn_task tasks[SHORT_JOBS];
        for (int burst = 0; burst < 20; burst++) {
            for (size_t i = 0; i < SHORT_JOBS; i++)
                tasks[i] = tarn_run(counting_job, &runs);
            CHECK_WAIT(tarn_when_all(tasks, SHORT_JOBS, NULL), 0);
        }
        meeting self = {0};
        call_meeting(&self);
        CHECK_WAIT(tarn_when_all(self.tasks, WORKERS, NULL), 0);
    }
}

static tarn_result keep_the_queue_full(void *stop)
{
    if (!counter_read(stop))
        tarn_forget(tarn_run(keep_the_queue_full, stop));
    return tarn_ok();
}

static tarn_result await_stop(void *stop)
{
    CHECK_SOON(counter_read(stop));
    return tarn_ok();
}

static void submit_long_job_first(void *stop)
{
    tarn_forget(tarn_run(await_stop, stop));
    tarn_forget(tarn_run(counting_job, stop));
    for (int i = 0; i < 2000; i++)
        tarn_forget(tarn_run(keep_the_queue_full, stop));
}

TASK_TEST(nor_while_the_others_are_never_idle)
{
    counter stop = 0;
    queue_together(submit_long_job_first, &stop);
    CHECK_SOON(!totals_of("job").in_use);
    CHECK_EQ(tarn_shutdown(), 0);
}

static tarn_result take_turn(void *turns)
{
    return tarn_ok_int((*(int64_t *)turns)++);
}

TASK_TEST(one_worker_runs_a_long_backlog_in_order)
{
    static tarn_task tasks[BACKLOG];
    use_workers(1);
    blocker block = {0};
    int64_t turns = 0;
    tarn_forget(block_a_worker(&block));
    for (size_t i = 0; i < BACKLOG; i++)
        tasks[i] = tarn_run(take_turn, &turns);
    gate_open(&block.release);
    for (size_t i = 0; i < BACKLOG; i++)
        CHECK_WAIT(tasks[i], i);
}

static tarn_result count_leaves(void *depth)
{
    int below = *(int *)depth - 1;
    if (below < 0)
        return tarn_ok_int(1);
    tarn_task left = tarn_run(count_leaves, &below);
    tarn_task right = tarn_run(count_leaves, &below);
    int64_t sum = value_of(tarn_wait(left));
    return tarn_ok_int(sum + value_of(tarn_wait(right)));
}

TASK_TEST(jobs_can_wait_for_jobs_even_with_one_worker)
{
    use_workers(1);
    int depth = 4;
    CHECK_WAIT(tarn_run(count_leaves, &depth), 16);
}

static tarn_result wait_for_pledge(void *made)
{
    return tarn_wait(((pledge *)made)->task);
}

static tarn_result keep_pledge(void *made)
{
    pledge_keep(*(pledge *)made, 1);
    return tarn_ok();
}

// Far more batches than there can be stand-ins.
TASK_TEST(any_number_of_jobs_can_each_wait_for_the_next)
{
    enum { PAIRS = 30000 };
    static pledge pledges[PAIRS];
    static tarn_task tasks[1 + 2 * PAIRS];
    use_workers(1);
    blocker block = {0};
    tasks[0] = block_a_worker(&block);
    for (size_t i = 0; i < PAIRS; i++) {
        pledges[i] = pledge_make();
        tasks[1 + 2 * i] = tarn_run(wait_for_pledge, &pledges[i]);
        tasks[2 + 2 * i] = tarn_run(keep_pledge, &pledges[i]);
    }
    gate_open(&block.release);
    CHECK_WAIT(tarn_when_all(tasks, COUNT_OF(tasks), NULL), 0);
}

static tarn_result try_to_shut_down(void *unused)
{
    (void)unused;
    return tarn_ok_int(tarn_shutdown() == SIZE_MAX && errno == EBUSY);
}

TASK_TEST(a_job_cannot_shut_the_library_down)
{
    CHECK_WAIT(tarn_run(try_to_shut_down, NULL), true);
}

static void submit_another(tarn_result result, void *error)
{
    (void)result;
    *(int *)error = tarn_take(tarn_run(counting_job, NULL)).error;
}

// It ends only after the job behind it has.
static tarn_result outlast(void *arg)
{
    blocker *block = arg;
    blocking_job(block);
    return tarn_ok_int(tarn_run_cancelled() && tarn_take(tarn_run(counting_job, NULL)).error);
}

static void release_if_closed(tarn_result result, void *block)
{
    CHECK_EQ(result.error, TARN_CLOSED);
    gate_open(&((blocker *)block)->release);
}

TASK_TEST(shutdown_fails_queued_and_new_jobs_and_waits_for_running_ones)
{
    use_workers(1);
    blocker block = {0};
    receipt got = {0};
    int late = 0;
    CHECK_EQ(tarn_then(tarn_run(outlast, &block), receive, &got), 0);
    gate_await(&block.entered);
    CHECK_EQ(tarn_then_inline(tarn_run(counting_job, NULL), release_if_closed, &block), 0);
    CHECK_EQ(tarn_then(pledge_make().task, submit_another, &late), 0);
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK(got.calls == 1 && value_of(got.result) == true && late == TARN_CLOSED);
    counter runs = 0;
    CHECK_WAIT(tarn_run(counting_job, &runs), 7);
}

typedef struct {
    tarn_job *job;
    int error;
} host;

static int keep_job(tarn_job *job, void *ctx)
{
    host *self = ctx;
    self->job = job;
    return self->error;
}

static tarn_result cancel_itself(void *task)
{
    CHECK(!tarn_run_cancelled() && tarn_cancel(*(tarn_task *)task));
    return tarn_ok_int(tarn_run_cancelled());
}

TASK_TEST(the_host_can_run_jobs_refuse_them_and_hand_back_to_the_workers)
{
    host self = {0};
    counter runs = 0;
    tarn_set_executor(keep_job, &self);
    tarn_task task = tarn_run(cancel_itself, &task);
    CHECK(!tarn_done(task));
    tarn_job_run(self.job);
    CHECK_VALUE(task, true);
    CHECK(!tarn_run_cancelled());

    task = tarn_run(counting_job, &runs);
    CHECK(tarn_cancel(task));
    CHECK_ERROR(task, TARN_CANCELLED);
    tarn_job_run(self.job);

    self.error = EAGAIN;
    CHECK_ERROR(tarn_run(counting_job, &runs), EAGAIN);
    CHECK_EQ(counter_read(&runs), 0);
    tarn_set_executor(NULL, NULL);
    CHECK_WAIT(tarn_run(counting_job, &runs), 7);
}

TASK_TEST(the_host_may_run_a_job_inside_submit)
{
    int depth = 3;
    tarn_set_executor(run_at_once, NULL);
    CHECK_VALUE(tarn_run(count_leaves, &depth), 8);
    tarn_set_executor(NULL, NULL);
}

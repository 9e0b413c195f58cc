// tarn_run_on.
#include "common.h"

static void name_loop(void *id)
{
    *(tarn_loop_id *)id = tarn_loop_current();
}

typedef struct {
    tarn_task task;
    size_t calls;
    uint64_t loop;
} callee;

static tarn_task hand_over(void *arg)
{
    callee *self = arg;
    self->calls++;
    self->loop = tarn_loop_current().id_;
    return self->task;
}

static tarn_task await_a_frame(void *unused)
{
    (void)unused;
    return tarn_next_frame();
}

TASK_TEST(a_call_runs_at_the_other_loops_poll_and_ends_as_its_task_does)
{
    tarn_loop_id id;
    actor *other = actor_start();
    actor_run(other, name_loop, &id);
    pledge inner = pledge_make();
    callee self = {.task = inner.task};
    tarn_task task = tarn_run_on(id, hand_over, &self);
    CHECK_EQ(self.calls, 0);
    actor_run(other, poll_step, NULL);
    CHECK(self.calls == 1 && self.loop == id.id_ && !tarn_done(task));
    pledge_keep(inner, 5);
    CHECK_VALUE(task, 5);
    actor_stop(other);
}

TASK_TEST(it_may_return_any_kind_of_task)
{
    pledge taken = pledge_make();
    tarn_forget(taken.task);
    const struct {
        tarn_task task;
        int error;
    } cases[] = {{tarn_ready(tarn_fail(EIO)), EIO},
                 {finished(tarn_fail(EDOM)), EDOM},
                 {taken.task, TARN_BUSY}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        callee self = {.task = cases[i].task};
        CHECK_EQ(tarn_wait(tarn_run_on(tarn_loop_current(), hand_over, &self)).error,
                 cases[i].error);
    }
    pledge_keep(taken, 0);

    tarn_task task = tarn_run_on(tarn_loop_current(), await_a_frame, NULL);
    CHECK_EQ(tarn_wait(task).error, TARN_INVALID);
    tarn_tick();
    CHECK_ERROR(task, 0);
    CHECK_ERROR(tarn_run_on(tarn_loop_current(), NULL, NULL), TARN_INVALID);
}

static tarn_task cancel_the_call(void *task)
{
    cancel_step(task);
    return pledge_make().task;
}

TASK_TEST(a_cancel_skips_the_call_or_passes_to_its_task)
{
    callee self = {.task = pledge_make().task};
    for (size_t polls = 0; polls < 2; polls++) {
        tarn_task task = tarn_run_on(tarn_loop_current(), hand_over, &self);
        if (polls)
            tarn_poll();
        CHECK(tarn_cancel(task));
        CHECK_ERROR(task, TARN_CANCELLED);
        tarn_poll();
        CHECK_EQ(self.calls, polls);
    }
    tarn_task task = tarn_run_on(tarn_loop_current(), cancel_the_call, &task);
    CHECK_EQ(tarn_wait(task).error, TARN_CANCELLED);
}

TASK_TEST(a_thread_that_exits_first_closes_the_call)
{
    tarn_loop_id id;
    callee self = {0};
    actor *other = actor_start();
    actor_run(other, name_loop, &id);
    tarn_task task = tarn_run_on(id, hand_over, &self);
    actor_stop(other);
    CHECK_ERROR(task, TARN_CLOSED);

    // This thread gets the first one's loop, but not its name.
    other = actor_start();
    actor_run(other, name_loop, &(tarn_loop_id){0});
    CHECK_ERROR(tarn_run_on(id, hand_over, &self), TARN_CLOSED);
    CHECK_ERROR(tarn_run_on((tarn_loop_id){0}, hand_over, &self), TARN_CLOSED);
    actor_stop(other);
    CHECK_EQ(self.calls, 0);
}

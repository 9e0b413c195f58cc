// A job whose id has come to be in two workers' batches, which stress alone seldom brings about.
#include "../common.h"
#include "sync/job.h"

typedef struct {
    blocker block;
    counter runs;
} contested;

static tarn_result run_only_once(void *arg)
{
    contested *self = arg;
    CHECK_EQ(counter_add(&self->runs, 1), 0);
    return blocking_job(&self->block);
}

TASK_TEST(a_job_that_is_running_or_has_run_does_not_start_again)
{
    contested self = {0};
    tarn_task task = tarn_run(run_only_once, &self);
    tarn_job again = {.id = task.body_, .fn = run_only_once, .arg = &self};
    gate_await(&self.block.entered);
    tarn_job_perform(&again, (struct tarn_trail){0});
    gate_open(&self.block.release);
    CHECK_SOON(tarn_done(task));
    tarn_job_perform(&again, (struct tarn_trail){0});
    CHECK_VALUE(task, false);
}

// What jobs tell the loop that waits for them. Real workers report a flood only by their clocks.
#include "../common.h"
#include "sync/job.h"
#include "task/loop.h"

typedef struct {
    tarn_job *job;
    enum tarn_traffic traffic;
} errand;

static int keep_job(tarn_job *job, void *ctx)
{
    ((errand *)ctx)->job = job;
    return 0;
}

static void perform(void *ctx)
{
    errand *self = ctx;
    tarn_job_perform(self->job, (struct tarn_trail){.traffic = self->traffic});
    tarn_job_run(self->job); // Too late to start it, but it frees the request.
}

static void count_result(tarn_result result, void *results)
{
    CHECK_EQ(result.error, 0);
    counter_add(results, 1);
}

static void post_result(enum tarn_traffic traffic, counter *results)
{
    counter runs = 0;
    errand self = {.traffic = traffic};
    tarn_set_executor(keep_job, &self);
    CHECK_EQ(tarn_then(tarn_run(counting_job, &runs), count_result, results), 0);
    tarn_set_executor(NULL, NULL);
    on_new_thread(perform, &self);
}

TASK_TEST(the_newest_result_decides_the_next_wait_and_no_other)
{
    counter results = 0;
    for (size_t round = 1; round <= 2; round++) {
        enum tarn_traffic newest = round == 1 ? TARN_DENSE : TARN_FLOOD;
        post_result(round == 1 ? TARN_FLOOD : TARN_LIGHT, &results);
        post_result(newest, &results);
        tarn_poll();
        tarn_loop *loop = tarn_loop_get();
        CHECK_EQ(counter_read(&results), 2 * round);
        CHECK_EQ(loop->traffic, newest);
        CHECK(!tarn_inbox_linger(loop, TARN_FOREVER));
        CHECK_EQ(loop->traffic, TARN_LIGHT);
    }
}

// What jobs tell the loop that waits for them. Real workers report a flood only by their clocks.
#include "../common.h"
#include "base/os.h"
#include "sync/job.h"
#include "task/loop.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif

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
        CHECK(!tarn_inbox_linger(loop, &(int64_t){TARN_FOREVER}));
        CHECK_EQ(loop->traffic, TARN_LIGHT);
    }
}

// What is left of `ns` after a wait in a flood.
static int64_t linger_in_a_flood(tarn_loop *loop, int64_t ns)
{
    loop->traffic = TARN_FLOOD;
    CHECK(!tarn_inbox_linger(loop, &ns));
    return ns;
}

TASK_TEST(a_doze_counts_towards_the_next_deadline)
{
    tarn_loop *loop = tarn_loop_get();
    CHECK_LE(linger_in_a_flood(loop, TARN_SECONDS(1)), TARN_SECONDS(1) - 1);
    CHECK_GE(linger_in_a_flood(loop, 1), 0);
    CHECK_EQ(linger_in_a_flood(loop, TARN_FOREVER), TARN_FOREVER);
}

#ifdef __linux__

static void oversleep(void *unused)
{
    (void)unused;
    CHECK_EQ(prctl(PR_SET_TIMERSLACK, (unsigned long)TARN_MS(50)), 0);
    tarn_loop *loop = tarn_loop_get();
    CHECK_EQ(loop->next_doze, 0);
    // Another timer's interrupt may end a doze early.
    for (int dozes = 0; loop->next_doze < tarn_os_now() + TARN_MS(10); dozes++) {
        CHECK_LE(dozes, 10000);
        loop->next_doze = 0;
        linger_in_a_flood(loop, TARN_FOREVER);
    }
    loop->next_doze = TARN_FOREVER;
    linger_in_a_flood(loop, TARN_FOREVER);
    CHECK_EQ(loop->next_doze, TARN_FOREVER);
}

TASK_TEST(a_loop_that_oversleeps_stops_dozing)
{
    // The second thread reuses the loop.
    on_new_thread(oversleep, NULL);
    on_new_thread(oversleep, NULL);
}

#endif

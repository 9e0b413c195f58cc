// What jobs tell the loop that waits for them. Real workers report a flood only by their clocks.
#include "../common.h"
#include "base/os.h"
#include "sync/job.h"
#include "task/loop.h"

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/resource.h>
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
    if (tarn_os_timer_slack() < TARN_LONGEST_DOZE_NS)
        CHECK_LE(linger_in_a_flood(loop, TARN_SECONDS(1)), TARN_SECONDS(1) - 1);
    CHECK_GE(linger_in_a_flood(loop, 1), 0);
    CHECK_EQ(linger_in_a_flood(loop, TARN_FOREVER), TARN_FOREVER);
}

#ifdef __linux__

static long sleeps_so_far(void)
{
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_nvcsw;
}

static long sleeps_in_floods(int64_t slack, int floods)
{
    CHECK_EQ(prctl(PR_SET_TIMERSLACK, (unsigned long)slack), 0);
    long before = sleeps_so_far();
    for (int i = 0; i < floods; i++)
        linger_in_a_flood(tarn_loop_get(), TARN_FOREVER);
    return sleeps_so_far() - before;
}

TASK_TEST(a_thread_with_coarse_timers_does_not_doze)
{
    CHECK_LE(sleeps_in_floods(TARN_MS(10), 200), 100);
    CHECK_GE(sleeps_in_floods(TARN_MS(0.05), 200), 20);
}

#endif

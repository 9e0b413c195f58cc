// Workers, and the life of the process.
#include "../common.h"
#include "support/child.h"

#include <sys/resource.h>
#include <time.h>

static void exit_with_a_blocked_worker(void *unused)
{
    (void)unused;
    static blocker block;
    tarn_forget(block_a_worker(&block));
    exit(EXIT_SUCCESS); // NOLINT(concurrency-mt-unsafe): the point of the test.
}

TEST(a_blocked_worker_does_not_hold_up_exit)
{
    child_must_pass(exit_with_a_blocked_worker, NULL);
}

// ThreadSanitizer allows no threads in the child of a threaded process.
#if !UNDER_TSAN
static void use_new_workers(void *inherited)
{
    counter runs = 0;
    CHECK_WAIT(tarn_run(counting_job, &runs), 7);
    CHECK(tarn_cancel(*(tarn_task *)inherited));
    CHECK_ERROR(*(tarn_task *)inherited, TARN_CANCELLED);
}

TASK_TEST(the_child_of_a_fork_starts_workers_of_its_own)
{
    use_workers(1);
    blocker block = {0};
    counter runs = 0;
    tarn_task held = block_a_worker(&block);
    tarn_task queued = tarn_run(counting_job, &runs);
    child_must_pass(use_new_workers, &queued);
    gate_open(&block.release);
    CHECK_WAIT(held, false);
    CHECK_WAIT(queued, 7);
}

static void run_a_job(void *runs)
{
    CHECK_WAIT(tarn_run(counting_job, runs), 7);
}

static tarn_result forking_job(void *runs)
{
    child_must_pass(run_a_job, runs);
    return tarn_ok_int(1);
}

TASK_TEST(so_does_the_child_of_a_job)
{
    use_workers(1);
    counter runs = 0;
    CHECK_WAIT(tarn_run(forking_job, &runs), 1);
}
#endif

static long times_asleep(void)
{
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_nvcsw;
}

TASK_TEST(idle_workers_neither_spin_nor_poll)
{
    counter runs = 0;
    use_workers(4);
    for (int i = 0; i < 10000; i++)
        tarn_forget(tarn_run(counting_job, &runs));
    CHECK_SOON(counter_read(&runs) == 10000);
    sleep_ms(50);
    clock_t used = clock();
    long sleeps = times_asleep();
    sleep_ms(200);
    CHECK_LE(clock() - used, CLOCKS_PER_SEC / 50);
    CHECK_LE(times_asleep() - sleeps, 50);
}

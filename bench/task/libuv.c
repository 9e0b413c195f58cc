// Jobs on libuv's thread pool.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { MOST_JOBS = 10000000, MOST_WORKERS = 1024 };

static uv_work_t *requests;
static size_t count;
static int64_t finished;

static void work(uv_work_t *request)
{
    (void)request;
}

static void back(uv_work_t *request, int status)
{
    (void)request;
    finished += status == 0;
}

BENCH_INLINE void jobs_loop(void *state, size_t rounds)
{
    (void)state;
    uv_loop_t *loop = uv_default_loop();
    for (; rounds > 0; rounds--) {
        finished = 0;
        for (size_t i = 0; i < count; i++)
            uv_queue_work(loop, &requests[i], work, back);
        uv_run(loop, UV_RUN_DEFAULT);
        bench_expect(finished, count);
    }
}
BENCH_PLACE(jobs_loop);

static void jobs(void)
{
    char workers[32];
    (void)snprintf(workers, sizeof workers, "%zu", bench_parameter("workers", MOST_WORKERS));
    setenv("UV_THREADPOOL_SIZE", workers, 1);
    count = bench_parameter("count", MOST_JOBS);
    requests = bench_allocate(count, sizeof *requests);
    bench_time(jobs_loop_placed, count);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"jobs", jobs}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

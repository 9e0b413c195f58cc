// Jobs on libuv's thread pool, and its timers.
#include "harness.h"
#include "timers.h"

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

static uv_timer_t *timers;

static void fired(uv_timer_t *handle)
{
    bench_fail("timer %p fired", (void *)handle);
}

BENCH_INLINE void replace_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        uv_timer_t *handle = &timers[draw_timer(count)];
        uv_timer_stop(handle);
        uv_timer_start(handle, fired, draw_delay_ms(), 0);
    }
}
BENCH_PLACE(replace_loop);

BENCH_INLINE void timer_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        uv_timer_start(&timers[count], fired, draw_delay_ms(), 0);
        uv_timer_stop(&timers[count]);
    }
}
BENCH_PLACE(timer_loop);

static void among_timers(bench_loop *const *loops)
{
    count = bench_parameter("count", MOST_TIMERS);
    timers = bench_allocate(count + 1, sizeof *timers);
    for (size_t i = 0; i <= count; i++)
        uv_timer_init(uv_default_loop(), &timers[i]);
    for (size_t i = 0; i < count; i++)
        uv_timer_start(&timers[i], fired, draw_delay_ms(), 0);
    bench_time(loops, 1);
}

static void timer(void)
{
    among_timers(timer_loop_placed);
}

static void replace(void)
{
    among_timers(replace_loop_placed);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"jobs", jobs}, {"timer", timer}, {"replace", replace}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

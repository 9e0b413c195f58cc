// Jobs by each way to consume them, and the other things that tasks share.
#include "harness.h"

#include <pthread.h>
#include <tarn/tarn.h>

enum { MOST_TASKS = 10000000, MOST_WORKERS = 256, MOST_STEPS = 100000000 };

static size_t count, steps;
static tarn_task *tasks;
static tarn_semaphore *semaphore;
static tarn_event *event;
static tarn_group *group;

static tarn_result empty_job(void *arg)
{
    (void)arg;
    return tarn_ok_int(1);
}

// A chain of `steps` multiplications.
static tarn_result busy_job(void *arg)
{
    uint64_t x = steps;
    for (size_t i = 0; i < steps; i++)
        x = x * x + 1;
    uint64_t product = x;
    bench_escape(&product);
    return empty_job(arg);
}

static tarn_result (*job)(void *arg) = empty_job;

static void start_jobs(void)
{
    for (size_t i = 0; i < count; i++)
        tasks[i] = tarn_run(job, NULL);
}

static TARN_ASYNC(await_jobs, (size_t, rounds))
{
    TARN_BEGIN(size_t round; size_t i; int64_t sum;);
    for (; self->round < rounds; self->round++) {
        start_jobs();
        for (self->i = 0; self->i < count; self->i++) {
            TARN_TRY(tasks[self->i]);
            self->sum += TARN_RESULT.value.i;
        }
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

BENCH_INLINE void awaited_loop(void *state, size_t rounds)
{
    (void)state;
    bench_expect(tarn_wait(await_jobs(rounds)).value.i, rounds * count);
}
BENCH_PLACE(awaited_loop);

BENCH_INLINE void all_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        start_jobs();
        bench_expect(tarn_wait(tarn_when_all(tasks, count, NULL)).error, 0);
    }
}
BENCH_PLACE(all_loop);

BENCH_INLINE void grouped_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        for (size_t i = 0; i < count; i++)
            bench_expect(tarn_group_add(group, tarn_run(job, NULL), NULL), 0);
        bench_expect(tarn_wait(tarn_group_join(group)).error, 0);
    }
}
BENCH_PLACE(grouped_loop);

static TARN_ASYNC(take_permits, (size_t, times))
{
    TARN_BEGIN(size_t i;);
    for (; self->i < times; self->i++) {
        TARN_TRY(tarn_semaphore_acquire(semaphore));
        tarn_semaphore_release(semaphore);
    }
    TARN_END;
}

// The permit is withheld until all wait for it, and then goes round.
BENCH_INLINE void permit_loop(void *state, size_t rounds)
{
    (void)state;
    bench_expect(tarn_semaphore_try_acquire(semaphore), true);
    for (size_t i = 0; i < count; i++)
        tasks[i] = take_permits(rounds);
    tarn_semaphore_release(semaphore);
    bench_expect(tarn_take(tarn_when_all(tasks, count, NULL)).error, 0);
}
BENCH_PLACE(permit_loop);

static TARN_ASYNC(hear, (size_t, times))
{
    TARN_BEGIN(size_t i;);
    for (; self->i < times; self->i++)
        TARN_TRY(tarn_event_wait(event));
    TARN_END;
}

BENCH_INLINE void fire_loop(void *state, size_t rounds)
{
    (void)state;
    for (size_t i = 0; i < count; i++)
        tasks[i] = hear(rounds);
    for (; rounds > 0; rounds--)
        bench_expect((int64_t)tarn_event_fire(event, (tarn_value){0}), count);
    bench_expect(tarn_take(tarn_when_all(tasks, count, NULL)).error, 0);
}
BENCH_PLACE(fire_loop);

BENCH_INLINE void members_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        for (size_t i = 0; i < count; i++)
            bench_expect(tarn_group_add(group, tarn_event_wait(event), NULL), 0);
        tarn_task joined = tarn_group_join(group);
        tarn_event_fire(event, (tarn_value){0});
        bench_expect(tarn_take(joined).error, 0);
    }
}
BENCH_PLACE(members_loop);

static tarn_loop_id server;

static void *serve(void *started)
{
    tarn_task stopped = tarn_event_wait(event);
    server = tarn_loop_current();
    tarn_promise_complete(*(tarn_promise *)started, tarn_ok());
    bench_expect(tarn_wait(stopped).error, 0);
    return NULL;
}

static tarn_task empty_call(void *arg)
{
    return tarn_ready(empty_job(arg));
}

BENCH_INLINE void calls_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        for (size_t i = 0; i < count; i++)
            tasks[i] = tarn_run_on(server, empty_call, NULL);
        for (size_t i = 0; i < count; i++)
            bench_expect(tarn_wait(tasks[i]).value.i, 1);
    }
}
BENCH_PLACE(calls_loop);

static void prepare(void)
{
    count = bench_parameter("count", MOST_TASKS);
    tasks = bench_allocate(count, sizeof *tasks);
    semaphore = tarn_semaphore_create(1);
    event = tarn_event_create();
    group = tarn_group_create(NULL);
    if (!semaphore || !event || !group)
        bench_fail("%s", tarn_last_error());
}

static void measure(bench_loop *const *loops)
{
    prepare();
    bench_time(loops, count);
}

static void measure_jobs(bench_loop *const *loops)
{
    tarn_settings settings = tarn_settings_get();
    settings.workers = bench_parameter("workers", MOST_WORKERS);
    tarn_settings_set(&settings);
    steps = bench_option("steps", MOST_STEPS);
    if (steps)
        job = busy_job;
    prepare();
    loops[0](NULL, 2);
    bench_time(loops, count);
}

static void awaited(void)
{
    measure_jobs(awaited_loop_placed);
}

static void all(void)
{
    measure_jobs(all_loop_placed);
}

static void grouped(void)
{
    measure_jobs(grouped_loop_placed);
}

static void permit(void)
{
    measure(permit_loop_placed);
}

static void fire(void)
{
    measure(fire_loop_placed);
}

static void members(void)
{
    measure(members_loop_placed);
}

static void calls(void)
{
    prepare();
    pthread_t thread;
    tarn_promise started = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    bench_expect(pthread_create(&thread, NULL, serve, &started), 0);
    bench_expect(tarn_wait(tarn_promise_task(started)).error, 0);
    bench_time(calls_loop_placed, count);
    tarn_event_fire(event, (tarn_value){0});
    pthread_join(thread, NULL);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"awaited", awaited}, {"all", all},         {"grouped", grouped}, {"permit", permit},
        {"fire", fire},       {"members", members}, {"calls", calls},
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

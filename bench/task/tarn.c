// The task workloads on tarn. Each checks the values that it passes. It is C++ too.
#include "harness.h"
#include "timers.h"

#include <tarn/tarn.h>

enum { MOST_TASKS = 10000000, MOST_WORKERS = 1024, CHILDREN = 10, DEEPEST_CHAIN = 10000 };

#ifndef USUAL_WAY
#define USUAL_WAY false
#endif

#define OPAQUE __attribute__((noinline)) static

static size_t count;
static tarn_promise *promises;
static tarn_task *tasks;
static tarn_result *results;

static void read_count(void)
{
    count = bench_parameter("count", MOST_TASKS);
    promises = (tarn_promise *)bench_allocate(count, sizeof *promises);
    tasks = (tarn_task *)bench_allocate(count, sizeof *tasks);
    results = (tarn_result *)bench_allocate(count, sizeof *results);
}

static void add_value(tarn_result result, void *sum)
{
    *(int64_t *)sum += result.value.i;
}

BENCH_INLINE void promise_loop(void *state, size_t rounds)
{
    (void)state;
    int64_t sum = 0;
    for (size_t i = 0; i < rounds; i++) {
        tarn_promise promise = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_then(tarn_promise_task(promise), add_value, &sum);
        tarn_promise_complete(promise, tarn_ok_int(1));
    }
    bench_expect(sum, rounds);
}
BENCH_PLACE(promise_loop);

static void promise(void)
{
    bench_time(promise_loop_placed, 1);
}

OPAQUE TARN_ASYNC(identity, (int64_t, value))
{
    TARN_BEGIN();
    TARN_RETURN(tarn_ok_int(value));
    TARN_END;
}

static TARN_ASYNC(call_often, (size_t, calls))
{
    TARN_BEGIN(size_t i; int64_t sum;);
    for (; self->i < calls; self->i++) {
        TARN_TRY(identity(1));
        self->sum += TARN_RESULT.value.i;
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

BENCH_INLINE void call_loop(void *state, size_t rounds)
{
    (void)state;
    bench_expect(tarn_take(call_often(rounds)).value.i, rounds);
}
BENCH_PLACE(call_loop);

static void call(void)
{
    bench_time(call_loop_placed, 1);
}

OPAQUE TARN_ASYNC(relay, (tarn_promise, awaited))
{
    TARN_BEGIN();
    TARN_AWAIT(tarn_promise_task(awaited));
    TARN_RETURN(TARN_RESULT);
    TARN_END;
}

BENCH_INLINE void await_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_promise pending = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_task waiter = relay(pending);
        tarn_promise_complete(pending, tarn_ok_int(1));
        bench_expect(tarn_take(waiter).value.i, 1);
    }
}
BENCH_PLACE(await_loop);

static void await(void)
{
    bench_time(await_loop_placed, 1);
}

BENCH_INLINE void settled_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_promise settled = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_promise_complete(settled, tarn_ok_int(1));
        bench_expect(tarn_take(relay(settled)).value.i, 1);
    }
}
BENCH_PLACE(settled_loop);

static void settled(void)
{
    bench_time(settled_loop_placed, 1);
}

OPAQUE TARN_ASYNC(descend, (size_t, depth), (tarn_promise, awaited))
{
    TARN_BEGIN();
    TARN_TRY(depth > 1 ? descend(depth - 1, awaited) : tarn_promise_task(awaited));
    TARN_RETURN(tarn_ok_int(TARN_RESULT.value.i + 1));
    TARN_END;
}

BENCH_INLINE void chain_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_promise pending = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_task outermost = descend(count, pending);
        tarn_promise_complete(pending, tarn_ok());
        bench_expect(tarn_take(outermost).value.i, count);
    }
}
BENCH_PLACE(chain_loop);

static void chain(void)
{
    count = bench_parameter("count", DEEPEST_CHAIN);
    bench_time(chain_loop_placed, count);
}

// A loop's own copy of the globals, which any store might otherwise have changed.
typedef struct {
    size_t n;
    tarn_promise *promises;
    tarn_task *tasks;
} inputs;

BENCH_INLINE void make_promises(inputs in)
{
    for (size_t i = 0; i < in.n; i++) {
        tarn_promise made = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        in.promises[i] = made;
        in.tasks[i] = tarn_promise_task(made);
    }
}

static int64_t sum_of(const tarn_result *values, size_t n)
{
    int64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += values[i].value.i;
    return sum;
}

BENCH_INLINE void all_loop(void *state, size_t rounds)
{
    (void)state;
    const inputs in = {count, promises, tasks};
    for (; rounds > 0; rounds--) {
        make_promises(in);
        tarn_task all = tarn_when_all(in.tasks, in.n, results);
        for (size_t i = 0; i < in.n; i++)
            tarn_promise_complete(in.promises[i], tarn_ok_int(1));
        bench_expect(tarn_take(all).error, 0);
        bench_expect(sum_of(results, in.n), in.n);
    }
}
BENCH_PLACE(all_loop);

static void all(void)
{
    read_count();
    bench_time(all_loop_placed, 1);
}

BENCH_INLINE void any_loop(void *state, size_t rounds)
{
    (void)state;
    const inputs in = {count, promises, tasks};
    for (; rounds > 0; rounds--) {
        make_promises(in);
        tarn_task any = tarn_when_any(in.tasks, in.n, NULL);
        for (size_t i = 0; i < in.n; i++)
            tarn_promise_complete(in.promises[i], tarn_ok_int((int64_t)i + 1));
        bench_expect(tarn_take(any).value.i, 1);
    }
}
BENCH_PLACE(any_loop);

static void any(void)
{
    read_count();
    bench_time(any_loop_placed, 1);
}

BENCH_INLINE void race_loop(void *state, size_t rounds)
{
    (void)state;
    const inputs in = {count, promises, tasks};
    for (; rounds > 0; rounds--) {
        make_promises(in);
        tarn_task race = tarn_race(in.tasks, in.n, NULL);
        tarn_promise_complete(in.promises[0], tarn_ok_int(1));
        bench_expect(tarn_take(race).value.i, 1);
    }
}
BENCH_PLACE(race_loop);

static void race(void)
{
    read_count();
    bench_time(race_loop_placed, 1);
}

BENCH_INLINE void timeout_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_promise pending = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_task timed = tarn_timeout(tarn_promise_task(pending), TARN_SECONDS(30));
        tarn_promise_complete(pending, tarn_ok_int(1));
        bench_expect(tarn_take(timed).value.i, 1);
    }
}
BENCH_PLACE(timeout_loop);

static void timeout(void)
{
    bench_time(timeout_loop_placed, 1);
}

BENCH_INLINE void cancel_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_task waiter = relay(tarn_promise_create(TARN_CANCEL_AT_ONCE));
        tarn_cancel(waiter);
        bench_expect(tarn_take(waiter).error == TARN_CANCELLED, 1);
    }
}
BENCH_PLACE(cancel_loop);

static void cancel(void)
{
    bench_time(cancel_loop_placed, 1);
}

BENCH_INLINE void share_loop(void *state, size_t rounds)
{
    (void)state;
    int64_t sum = 0;
    for (size_t round = 0; round < rounds; round++) {
        tarn_promise pending = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tarn_shared *shared = tarn_share(tarn_promise_task(pending));
        for (size_t i = 0; i < count; i++)
            tarn_then_inline(tarn_shared_task(shared), add_value, &sum);
        tarn_promise_complete(pending, tarn_ok_int(1));
        tarn_shared_release(shared);
    }
    bench_expect(sum, rounds * count);
}
BENCH_PLACE(share_loop);

static void share(void)
{
    read_count();
    bench_time(share_loop_placed, count);
}

static int64_t resumed;

static TARN_ASYNC(every_tick)
{
    TARN_BEGIN();
    for (;;) {
        TARN_TRY(tarn_next_frame());
        resumed++;
    }
    TARN_END;
}

BENCH_INLINE void tick_loop(void *state, size_t rounds)
{
    (void)state;
    resumed = 0;
    for (size_t i = 0; i < rounds; i++)
        tarn_tick();
    bench_expect(resumed, rounds * count);
}
BENCH_PLACE(tick_loop);

static void tick(void)
{
    read_count();
    for (size_t i = 0; i < count; i++)
        tarn_forget(every_tick());
    bench_time(tick_loop_placed, count);
}

// Counts its leaves. Every task goes through the loop's queue before it runs.
static TARN_ASYNC(subtree, (size_t, leaves))
{
    TARN_BEGIN(tarn_task below[CHILDREN]; size_t i; int64_t sum;);
    TARN_TRY(tarn_yield());
    if (leaves <= 1)
        TARN_RETURN(tarn_ok_int((int64_t)leaves));
    for (size_t i = 0; i < CHILDREN; i++)
        self->below[i] = subtree((leaves + i) / CHILDREN);
    for (; self->i < CHILDREN; self->i++) {
        TARN_TRY(self->below[self->i]);
        self->sum += TARN_RESULT.value.i;
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

BENCH_INLINE void tree_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--)
        bench_expect(tarn_wait(subtree(count)).value.i, count);
}
BENCH_PLACE(tree_loop);

static void tree(void)
{
    count = bench_parameter("count", MOST_TASKS);
    tree_loop(NULL, bench_parameter("after", MOST_TASKS));
    bench_time(tree_loop_placed, count);
}

static tarn_result empty_job(void *arg)
{
    (void)arg;
    return tarn_ok_int(1);
}

static int64_t finished;

static void count_job(tarn_result result, void *ctx)
{
    finished += result.value.i;
    if (finished == (int64_t)count)
        tarn_promise_complete(*(tarn_promise *)ctx, tarn_ok());
}

BENCH_INLINE void jobs_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_promise done = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        finished = 0;
        for (size_t i = 0; i < count; i++)
            tarn_then(tarn_run(empty_job, NULL), count_job, &done);
        bench_expect(tarn_wait(tarn_promise_task(done)).error, 0);
    }
}
BENCH_PLACE(jobs_loop);

static void jobs(void)
{
    tarn_settings settings = tarn_settings_get();
    settings.workers = bench_parameter("workers", MOST_WORKERS);
    tarn_settings_set(&settings);
    count = bench_parameter("count", MOST_TASKS);
    jobs_loop(NULL, 2);
    bench_time(jobs_loop_placed, count);
}

BENCH_INLINE tarn_task arm_timer(void)
{
    return tarn_delay((int64_t)draw_delay_ms() * TARN_MS(1));
}

BENCH_INLINE void cancel_timer(tarn_task timer)
{
    tarn_cancel(timer);
    bench_expect(tarn_take(timer).error == TARN_CANCELLED, 1);
}

BENCH_INLINE void replace_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        tarn_task *timer = &tasks[draw_timer(count)];
        cancel_timer(*timer);
        *timer = arm_timer();
    }
}
BENCH_PLACE(replace_loop);

BENCH_INLINE void timer_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--)
        cancel_timer(arm_timer());
}
BENCH_PLACE(timer_loop);

static void among_timers(bench_loop *const *loops)
{
    read_count();
    for (size_t i = 0; i < count; i++)
        tasks[i] = arm_timer();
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

static void parked(void)
{
    read_count();
    size_t before = bench_resident_bytes();
    for (size_t i = 0; i < count; i++) {
        promises[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        tasks[i] = relay(promises[i]);
    }
    bench_report((double)(bench_resident_bytes() - before) / (double)count);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"promise", promise}, {"call", call},       {"await", await},   {"chain", chain},
        {"all", all},         {"any", any},         {"tick", tick},     {"settled", settled},
        {"race", race},       {"timeout", timeout}, {"cancel", cancel}, {"share", share},
        {"tree", tree},       {"jobs", jobs},       {"timer", timer},   {"replace", replace},
        {"parked", parked},
    };
    // The rest spend their time in the library, or on memory, whatever the way in.
    enum { MOSTLY_INLINE = 7 };
    return bench_dispatch(argc, argv, workloads,
                          USUAL_WAY ? BENCH_COUNT(workloads) : (size_t)MOSTLY_INLINE);
}

// Items through channels, by the awaitable calls unless a workload says otherwise.
#include "harness.h"

#include <pthread.h>
#include <sched.h>
#include <tarn/tarn.h>

enum { MOST_ITEMS = 100000000, MOST_THREADS = 64 };

static tarn_channel *channel, *replies;
static size_t count, senders, receivers;

static TARN_ASYNC(produce, (size_t, items))
{
    TARN_BEGIN(size_t i;);
    for (; self->i < items; self->i++)
        TARN_TRY(tarn_channel_send(channel, (tarn_value){.i = 1}));
    TARN_END;
}

static TARN_ASYNC(consume, (size_t, items))
{
    TARN_BEGIN(size_t i; int64_t sum;);
    for (; self->i < items; self->i++) {
        TARN_TRY(tarn_channel_receive(channel));
        self->sum += TARN_RESULT.value.i;
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

static TARN_ASYNC(ask, (size_t, items))
{
    TARN_BEGIN(size_t i; int64_t sum;);
    for (; self->i < items; self->i++) {
        TARN_TRY(tarn_channel_send(channel, (tarn_value){.i = 1}));
        TARN_TRY(tarn_channel_receive(replies));
        self->sum += TARN_RESULT.value.i;
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

static TARN_ASYNC(answer, (size_t, items))
{
    TARN_BEGIN(size_t i;);
    for (; self->i < items; self->i++) {
        TARN_TRY(tarn_channel_receive(channel));
        TARN_TRY(tarn_channel_send(replies, TARN_RESULT.value));
    }
    TARN_END;
}

static void *run_producer(void *items)
{
    bench_expect(tarn_wait(produce(*(size_t *)items)).error, 0);
    return NULL;
}

static void *run_consumer(void *items)
{
    bench_expect(tarn_wait(consume(*(size_t *)items)).value.i, *(size_t *)items);
    return NULL;
}

static void *run_answerer(void *items)
{
    bench_expect(tarn_wait(answer(*(size_t *)items)).error, 0);
    return NULL;
}

static void *keep_trying(void *items)
{
    for (size_t left = *(size_t *)items; left > 0;)
        left -= !tarn_channel_try_send(channel, (tarn_value){.i = 1});
    return NULL;
}

static pthread_t start(void *(*run)(void *), size_t *items)
{
    pthread_t thread;
    bench_expect(pthread_create(&thread, NULL, run, items), 0);
    return thread;
}

BENCH_INLINE void local_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        bench_expect(tarn_take(produce(count)).error, 0);
        bench_expect(tarn_take(consume(count)).value.i, count);
    }
}
BENCH_PLACE(local_loop);

BENCH_INLINE void turns_loop(void *state, size_t rounds)
{
    (void)state;
    tarn_task consumer = consume(rounds * count);
    bench_expect(tarn_take(produce(rounds * count)).error, 0);
    bench_expect(tarn_take(consumer).value.i, rounds * count);
}
BENCH_PLACE(turns_loop);

BENCH_INLINE void across_loop(void *state, size_t rounds)
{
    (void)state;
    size_t sent = rounds * count * receivers;
    size_t received = rounds * count * senders;
    pthread_t threads[2 * MOST_THREADS];
    size_t n = 0;
    while (n < senders)
        threads[n++] = start(run_producer, &sent);
    while (n < senders + receivers - 1)
        threads[n++] = start(run_consumer, &received);
    run_consumer(&received);
    while (n > 0)
        pthread_join(threads[--n], NULL);
}
BENCH_PLACE(across_loop);

// The system may else leave both threads on one processor, where each spins its turn away.
static void move_away(pthread_t thread)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_CLR((size_t)sched_getcpu(), &allowed);
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

BENCH_INLINE void polled_loop(void *state, size_t rounds)
{
    (void)state;
    size_t items = rounds * count;
    pthread_t producer = start(keep_trying, &items);
    move_away(producer);
    for (int64_t sum = 0; sum < (int64_t)items;) {
        tarn_result result = tarn_channel_try_receive(channel);
        sum += result.error ? 0 : result.value.i;
    }
    pthread_join(producer, NULL);
}
BENCH_PLACE(polled_loop);

BENCH_INLINE void echo_loop(void *state, size_t rounds)
{
    (void)state;
    size_t items = rounds * count;
    pthread_t answerer = start(run_answerer, &items);
    bench_expect(tarn_wait(ask(items)).value.i, items);
    pthread_join(answerer, NULL);
}
BENCH_PLACE(echo_loop);

BENCH_INLINE void local_echo_loop(void *state, size_t rounds)
{
    (void)state;
    tarn_task answerer = answer(rounds * count);
    bench_expect(tarn_take(ask(rounds * count)).value.i, rounds * count);
    bench_expect(tarn_take(answerer).error, 0);
}
BENCH_PLACE(local_echo_loop);

// A round is `batches` times `count` items.
static void measure(bench_loop *const *loops, bool bounded, size_t batches)
{
    count = bench_parameter("count", MOST_ITEMS);
    tarn_channel_options options = {.capacity = bounded ? count : 0};
    channel = tarn_channel_create(&options);
    replies = tarn_channel_create(&options);
    if (!channel || !replies)
        bench_fail("%s", tarn_last_error());
    bench_time(loops, count * batches);
    tarn_channel_destroy(channel);
    tarn_channel_destroy(replies);
}

static void measure_across(bool bounded)
{
    senders = bench_parameter("senders", MOST_THREADS);
    receivers = bench_parameter("receivers", MOST_THREADS);
    measure(across_loop_placed, bounded, senders * receivers);
}

static void local(void)
{
    measure(local_loop_placed, true, 1);
}

static void turns(void)
{
    measure(turns_loop_placed, true, 1);
}

static void across(void)
{
    measure_across(true);
}

static void unbounded(void)
{
    measure_across(false);
}

static void polled(void)
{
    measure(polled_loop_placed, true, 1);
}

static void echo(void)
{
    measure(echo_loop_placed, true, 1);
}

static void local_echo(void)
{
    measure(local_echo_loop_placed, true, 1);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"local", local},   {"turns", turns}, {"across", across},         {"unbounded", unbounded},
        {"polled", polled}, {"echo", echo},   {"local-echo", local_echo},
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

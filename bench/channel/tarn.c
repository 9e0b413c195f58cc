// Items through a bounded channel, by the awaitable calls.
#include "harness.h"

#include <pthread.h>
#include <tarn/tarn.h>

enum { MOST_ITEMS = 100000000 };

static tarn_channel *channel;
static size_t count;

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

BENCH_INLINE void local_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        bench_expect(tarn_take(produce(count)).error, 0);
        bench_expect(tarn_take(consume(count)).value.i, count);
    }
}
BENCH_PLACE(local_loop);

static void *run_producer(void *items)
{
    bench_expect(tarn_wait(produce(*(size_t *)items)).error, 0);
    return NULL;
}

BENCH_INLINE void across_loop(void *state, size_t rounds)
{
    (void)state;
    size_t items = rounds * count;
    pthread_t producer;
    bench_expect(pthread_create(&producer, NULL, run_producer, &items), 0);
    bench_expect(tarn_wait(consume(items)).value.i, items);
    pthread_join(producer, NULL);
}
BENCH_PLACE(across_loop);

static void measure(bench_loop *const *loops)
{
    count = bench_parameter("count", MOST_ITEMS);
    channel = tarn_channel_create(&(tarn_channel_options){.capacity = count});
    if (!channel)
        bench_fail("%s", tarn_last_error());
    bench_time(loops, count);
    tarn_channel_destroy(channel);
}

static void local(void)
{
    measure(local_loop_placed);
}

static void across(void)
{
    measure(across_loop_placed);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"local", local}, {"across", across}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

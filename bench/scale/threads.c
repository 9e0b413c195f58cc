// Costs in a pool that many threads have used. They take turns and then sleep, so these figures
// show what the bookkeeping costs, and not contention.
#include "scale.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { MOST_THREADS = 10000, HELD = 8, REPEATS = 21 };

struct sleeper {
    pthread_t thread;
    sem_t go;
};

static tarn_pool *pool;
static size_t threads;
static struct sleeper *sleepers;
static int64_t *first_uses;
static sem_t done;

static void *serve(void *arg)
{
    struct sleeper *self = arg;
    void *held[HELD];
    // The allocator's own first use of a thread is not tarn's.
    held[0] = malloc(1);
    bench_escape(held[0]);
    free(held[0]);
    int64_t start = bench_now();
    scale_burst(pool, held, 1);
    first_uses[self - sleepers] = bench_now() - start;
    for (;;) {
        scale_burst(pool, held, HELD);
        sem_post(&done);
        sem_wait(&self->go);
    }
    return NULL;
}

static void start_threads(void)
{
    threads = bench_parameter("threads", MOST_THREADS);
    pool = scale_pool(TARN_TRIM_NEVER, 4 * threads * HELD);
    sleepers = bench_allocate(threads, sizeof *sleepers);
    first_uses = bench_allocate(threads, sizeof *first_uses);
    sem_init(&done, 0, 0);
    for (size_t i = 0; i < threads; i++) {
        sem_init(&sleepers[i].go, 0, 0);
        if (pthread_create(&sleepers[i].thread, NULL, serve, &sleepers[i]))
            bench_fail("cannot start %zu threads", threads);
        sem_wait(&done);
    }
}

void scale_first_use(void)
{
    start_threads();
    bench_report(scale_quantile(first_uses, threads, 0.5));
}

BENCH_INLINE void miss_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--)
        bench_expect(tarn_pool_try_get(pool) == NULL, 1);
}
BENCH_PLACE(miss_loop);

void scale_miss(void)
{
    start_threads();
    while (tarn_pool_try_get(pool))
        continue;
    bench_time(miss_loop_placed, 1);
}

void scale_check(void)
{
    start_threads();
    int64_t took[REPEATS];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        int64_t start = bench_now();
        tarn_pool_trim(pool);
        took[repeat] = bench_now() - start;
        // Every cache fills again.
        for (size_t i = 0; i < threads; i++) {
            sem_post(&sleepers[i].go);
            sem_wait(&done);
        }
    }
    bench_report(scale_quantile(took, REPEATS, 0.5) / (double)threads);
}

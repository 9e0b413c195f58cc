// Trim checks leave each thread its own objects, without keeping them from a thread that has none.
#include "check.h"
#include "support/heap.h"
#include "support/pools.h"
#include "support/sanitizer.h"

enum { THREADS = 8, MOST_HELD = 1500 };

typedef struct {
    actor *thread;
    tarn_pool *pool;
    size_t n;
    size_t foreign; // Objects that another thread had last.
    void *held[MOST_HELD];
} user;

static user users[THREADS];

static void get_and_sign(void *ctx)
{
    user *self = ctx;
    CHECK_EQ(tarn_pool_get_many(self->pool, self->held, self->n), self->n);
    for (size_t i = 0; i < self->n; i++) {
        user **signature = self->held[i];
        self->foreign += *signature != self;
        *signature = self;
    }
}

static void put_all(void *ctx)
{
    user *self = ctx;
    tarn_pool_put_many(self->pool, self->held, self->n);
}

// All hold their objects at once. Returns how many of those had changed threads.
static size_t play_round(size_t first)
{
    size_t foreign = 0;
    for (size_t i = 0; i < THREADS; i++) {
        user *next = &users[(first + i) % THREADS];
        next->foreign = 0;
        actor_run(next->thread, get_and_sign, next);
        foreign += next->foreign;
    }
    for (size_t i = 0; i < THREADS; i++)
        actor_run(users[i].thread, put_all, &users[i]);
    return foreign;
}

static tarn_pool *start_warm(size_t n)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){
        .size = sizeof(user *), .max_idle = 4 * n * THREADS, .trim = TARN_TRIM_GENERATIONAL});
    for (size_t i = 0; i < THREADS; i++)
        users[i] = (user){.thread = actor_start(), .pool = pool, .n = n};
    play_round(0);
    return pool;
}

static void stop_all(tarn_pool *pool)
{
    for (size_t i = 0; i < THREADS; i++)
        actor_stop(users[i].thread);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(each_thread_gets_its_own_objects_back_after_a_check)
{
    NEEDS(HAS_BARRIER);
    static const size_t counts[] = {3, 100, MOST_HELD};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        tarn_pool *pool = start_warm(counts[i]);
        for (size_t round = 0; round < THREADS; round++) {
            CHECK_EQ(tarn_pool_trim(pool), 0);
            CHECK_EQ(play_round(round), 0);
        }
        stop_all(pool);
    }
}

TEST(a_first_check_of_many_threads_allocates_nothing)
{
    NEEDS(HAS_BARRIER);
    static const size_t counts[] = {3, 10, 30, 100, 500, MOST_HELD};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        tarn_pool *pool = start_warm(counts[i]);
        play_round(1);
        size_t allocations = heap_allocations();
        CHECK_EQ(tarn_pool_trim(pool), 0);
        play_round(2);
        CHECK_EQ(heap_allocations(), allocations);
        stop_all(pool);
    }
}

TEST(another_thread_takes_those_aged_objects_before_it_creates)
{
    NEEDS(HAS_BARRIER);
    tarn_pool *pool = start_warm(100);
    CHECK_EQ(tarn_pool_trim(pool), 0);
    burst(pool, (size_t)THREADS * 99); // Each cache keeps its newest.
    CHECK_EQ(tarn_pool_inspect(pool).created, THREADS * 100);
    stop_all(pool);
}

TEST(threads_that_take_turns_keep_no_more_than_their_caches)
{
    NEEDS(HAS_BARRIER);
    tarn_pool *pool = start_warm(MOST_HELD);
    for (int round = 0; round < 4; round++) {
        tarn_pool_trim(pool);
        for (size_t i = 0; i < THREADS; i++)
            burst_on(users[i].thread, pool, MOST_HELD);
    }
    CHECK_LE(idle_in(pool), MOST_HELD + THREADS * TARN_CACHE_KEEP_MAX);
    stop_all(pool);
}

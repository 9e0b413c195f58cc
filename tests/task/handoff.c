// Threads that sleep for each other, and threads that exit while results are on their way.
#include "check.h"
#include "support/sanitizer.h"
#include "support/tasks.h"
#include <sched.h>

enum { TURNS = UNDER_ASAN || UNDER_TSAN ? 3000 : 20000, EXITS = TURNS / 30, PARKED = 48 };

// Passes a promise to the completer. Release and acquire, but only in that direction.
static _Atomic(const tarn_promise *) mailbox;

static void complete_each(void *ctx)
{
    (void)ctx;
    for (int turn = 0; turn < TURNS; turn++) {
        const tarn_promise *promise;
        for (int spins = 0;
             !(promise = atomic_exchange_explicit(&mailbox, NULL, memory_order_acquire)); spins++)
            if (spins > 2000)
                sched_yield();
        CHECK(tarn_promise_complete(*promise, tarn_ok_int(turn)));
    }
}

// A lost wake-up hangs here, and a write to the waiter's stack after it has returned is a race.
TASK_TEST(a_blocking_wait_misses_no_wake_up)
{
    actor *completer = actor_start();
    actor_begin(completer, complete_each, NULL);
    for (size_t turn = 0; turn < TURNS; turn++) {
        pledge made = pledge_make();
        tarn_task task = carry(turn % CARRIERS, made.task);
        atomic_store_explicit(&mailbox, &made.promise, memory_order_release);
        CHECK_EQ(value_of(tarn_wait(task)), turn);
    }
    actor_stop(completer);
    tarn_poll();
}

TASK_TEST(a_host_that_polls_only_when_woken_misses_nothing)
{
    counter wakes = 0;
    CHECK_EQ(tarn_set_wake(count_call, &wakes), 0);
    actor *completer = actor_start();
    actor_begin(completer, complete_each, NULL);
    for (size_t turn = 0; turn < TURNS; turn++) {
        pledge made = pledge_make();
        tarn_task task = relay(made.task, NULL);
        atomic_store_explicit(&mailbox, &made.promise, memory_order_release);
        for (;;) {
            atomic_exchange_explicit(&wakes, 0, memory_order_seq_cst);
            int64_t due = tarn_poll();
            if (tarn_done(task))
                break;
            for (int spins = 0; due != 0 && !counter_read(&wakes); spins++)
                if (spins > 2000)
                    sched_yield();
        }
        CHECK_VALUE(task, turn);
    }
    actor_stop(completer);
    CHECK_EQ(tarn_set_wake(NULL, NULL), 0);
}

typedef struct {
    pledge made[PARKED];
    tarn_task tasks[PARKED];
    atomic_bool parked;
    counter wakes, cleanups;
} departure;

static void *park_and_exit(void *ctx)
{
    departure *it = ctx;
    CHECK_EQ(tarn_set_wake(count_call, &it->wakes), 0);
    for (size_t i = 0; i < PARKED; i++)
        it->tasks[i] = relay(carry(i % CARRIERS, it->made[i].task), &it->cleanups);
    atomic_store_explicit(&it->parked, true, memory_order_release);
    return NULL;
}

TASK_TEST(completions_cancels_and_waiters_race_a_thread_s_exit)
{
    for (size_t round = 0; round < EXITS; round++) {
        departure it = {0};
        receipt got[PARKED] = {0};
        counter drops = 0;
        for (size_t i = 0; i < PARKED; i++)
            it.made[i] = pledge_make();
        pthread_t thread;
        CHECK_EQ(pthread_create(&thread, NULL, park_and_exit, &it), 0);
        while (!atomic_load_explicit(&it.parked, memory_order_acquire))
            sched_yield();
        for (size_t i = 0; i < PARKED; i++) {
            CHECK_EQ(tarn_then(it.tasks[i], receive, &got[i]), 0);
            if ((round + i) % 3 == 0)
                tarn_cancel(it.tasks[i]);
            tarn_promise_complete(it.made[i].promise, owned(&drops));
        }
        CHECK_EQ(pthread_join(thread, NULL), 0);
        tarn_poll();
        for (size_t i = 0; i < PARKED; i++)
            CHECK(got[i].calls == 1 && got[i].result.error == TARN_CLOSED);
        CHECK_EQ(counter_read(&drops), PARKED);
        CHECK_EQ(counter_read(&it.cleanups), 0);
    }
}

// Threads that sleep for each other, and threads that exit while results are on their way.
#include "check.h"
#include "support/sanitizer.h"
#include "support/spin.h"
#include "support/tasks.h"

enum {
    TURNS = UNDER_ASAN || UNDER_TSAN || UNDER_EMULATION ? 3000 : 20000,
    EXITS = TURNS / 30,
    PARKED = 48
};

// Passes a promise to the completer. Release and acquire, but only in that direction.
static _Atomic(const tarn_promise *) mailbox;

static void complete_each(void *ctx)
{
    (void)ctx;
    for (int turn = 0; turn < TURNS; turn++) {
        const tarn_promise *promise;
        SPIN_UNTIL(promise = atomic_exchange_explicit(&mailbox, NULL, memory_order_acquire));
        dawdle((size_t)turn % 401);
        CHECK(tarn_promise_complete(*promise, tarn_ok_int(turn)));
    }
}

// A lost wake-up hangs here, and a write to the waiter's stack after it has returned is a race.
TASK_TEST(a_blocking_wait_misses_no_wake_up)
{
    // Nothing else may end its sleep.
    CHECK_EQ(tarn_set_clock(NULL, NULL), 0);
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1000s"));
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
            SPIN_UNTIL(due == 0 || counter_read(&wakes));
        }
        CHECK_VALUE(task, turn);
    }
    actor_stop(completer);
    CHECK_EQ(tarn_set_wake(NULL, NULL), 0);
}

enum { WIDE = 4000 };

static pledge wide[WIDE];

static void win_once_subscribed(void *ctx)
{
    (void)ctx;
    SPIN_UNTIL(tarn_take(wide[0].task).error == TARN_BUSY);
    pledge_keep(wide[0], 7);
}

TASK_TEST(a_winner_that_arrives_during_the_subscribing_leaves_nothing_behind)
{
    actor *other = actor_start();
    static tarn_task tasks[WIDE];
    for (size_t round = 0; round < EXITS / 3; round++) {
        for (size_t i = 0; i < WIDE; i++)
            tasks[i] = (wide[i] = pledge_make()).task;
        actor_begin(other, win_once_subscribed, NULL);
        size_t winner = WIDE;
        tarn_task first = (round % 2 ? tarn_race : tarn_when_any)(tasks, WIDE, &winner);
        actor_wait(other);
        CHECK_VALUE(first, 7);
        CHECK_EQ(winner, 0);
        for (size_t i = 1; i < WIDE; i++)
            CHECK_EQ(tarn_promise_complete(wide[i].promise, tarn_ok()), round % 2 == 0);
        CHECK_EQ(tasks_in_use(), 0);
    }
    actor_stop(other);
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
        SPIN_UNTIL(atomic_load_explicit(&it.parked, memory_order_acquire));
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

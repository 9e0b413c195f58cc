// A thread's loop: what waits on that thread, and the inbox through which others reach it.
//
// Loops are reused but never freed before shutdown, so a poster needs no reference. When a thread
// exits its inbox is closed. A poster that finds it so adopts the loop for a moment, and winds up
// what the message concerns. All the owner's fields thus have one user at a time, and the loop is
// free for a new thread once nothing waits on it.
#ifndef TARN_TASK_LOOP_H
#define TARN_TASK_LOOP_H

#include "base/list.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/patience.h"
#include "task/core.h"
#include "task/heap.h"

#include <tarn/loop.h>

// The first ones count events, and the last two nanoseconds.
enum tarn_clock_id {
    TARN_POLLS,
    TARN_TICKS,
    TARN_FIRST_PHASE,
    TARN_REAL_TIME = TARN_FIRST_PHASE + TARN_PHASES,
    TARN_GAME_TIME,
    TARN_CLOCKS
};

struct tarn_clock {
    _Atomic int64_t count;   // The owner writes it; tarn_moment_status reads it anywhere.
    struct tarn_list parked; // Frames that wait for count + 1, and then those that are due.
    struct tarn_list *due;   // The first of the latter, or `parked`.
    unsigned unhinted;       // Frames parked since the last were given hints: see park.c.
    struct tarn_heap timers;
};

// How far one loop is from the next automatic trim.
struct tarn_trim_schedule {
    uint64_t checks; // The process's count when this loop last looked.
    size_t ticks;
    int64_t since;
};

struct tarn_impl_loop {
    tarn_core core; // A loop is a waiter. Its generation advances when its thread exits.

    // The owner's.
    uint64_t moment_head; // What its moments' handles start from.
    size_t waiters;       // Subscriptions, and frames on the clocks' lists.
    bool closed;
    struct tarn_patience patience;
    bool lingers;              // Its last sleep was brief: see inbox.c.
    bool turning;              // In a poll or tick, at whose end the host is told what is due.
    enum tarn_traffic traffic; // As its newest message told it, for one wait.
    int64_t yielded;  // The poll that the latest yield is for. It may be awaited only later.
    int64_t promised; // The host will poll by this time.
    int64_t (*now)(void *ctx);
    void *now_ctx;
    int64_t real_anchor, game_anchor; // Game time runs from this pair at `scale`.
    double scale;
    struct tarn_trim_schedule trim;
    struct tarn_slot_stash slots;
    struct tarn_clock clocks[TARN_CLOCKS];

    // Under the control lock.
    struct tarn_impl_thread_state *thread; // NULL once it has exited.
    uint64_t thread_id;                    // The system's.
    tarn_loop *older;                      // All loops,
    tarn_loop *next_vacant;                // and those that are free.
    bool vacant;

    // Written by posters.
    _Alignas(TARN_LINE) _Atomic uintptr_t inbox; // The newest message, 0, or TARN_INBOX_CLOSED.
    _Atomic uint32_t asleep;
    _Atomic uint32_t callers;    // Late posters, who keep it from passing to a new thread.
    _Atomic uint32_t wake_state; // Guards the two below: see inbox.c.
    void (*wake)(void *ctx);
    void *wake_ctx;
};

enum { TARN_INBOX_CLOSED = 2 };

// For how long a waiting loop may watch its inbox, and leave it unwatched in a flood.
// The system may make a doze several times as long.
enum { TARN_LINGER_NS = 25000, TARN_DOZE_NS = 25000, TARN_LONGEST_DOZE_NS = 8 * TARN_DOZE_NS };

// Registers the task layer's hooks.
void tarn_tasks_start(void);

TARN_COLD tarn_loop *tarn_loop_make(void);

// This thread's loop. NULL if it cannot have one, and tarn_loop_refusal() says why.
static inline tarn_loop *tarn_loop_get(void)
{
    tarn_loop *loop = tarn_impl_thread.loop;
    return TARN_LIKELY_(loop) ? loop : tarn_loop_make();
}

int tarn_loop_refusal(void);

// The first of all loops, by `older`. Control lock held.
tarn_loop *tarn_loop_newest(void);

// The loop that has, or had, this slot or id.
static inline tarn_loop *tarn_loop_at(uint64_t id)
{
    return (tarn_loop *)(void *)tarn_impl_slot_at(id)->core;
}

// The loop that `id` names, or NULL if its thread has exited. That may also happen just after.
tarn_loop *tarn_loop_find(uint64_t id);

// Posts to the loop that `id` names, and never to its next thread, which may not poll. False, with
// nothing done, if its thread has exited. Inside tarn_impl_enter.
bool tarn_loop_post_to(uint64_t id, uintptr_t message);

// The same, to the home of a bound task that is held. False if the task has finished.
bool tarn_loop_post_home(const tarn_core *core, uintptr_t message);

// Lets a new thread have a closed loop on which nothing waits.
void tarn_loop_vacate(tarn_loop *loop);

static inline int64_t tarn_clock_count(struct tarn_clock *clock)
{
    return atomic_load_explicit(&clock->count, memory_order_relaxed);
}

TARN_ALWAYS_INLINE_ void tarn_deliver(tarn_loop *loop, tarn_core *core)
{
    tarn_impl_continuation *continuation = core->continuation;
    void *ctx = core->ctx;
    loop->waiters--;
    struct tarn_impl_slot *slot = tarn_impl_slot_at(core->id);
    continuation(tarn_core_collect_at(slot, tarn_slot_state(slot), core), ctx);
}

// The inbox, in inbox.c. Posting is for any thread, inside tarn_impl_enter; the rest for the owner.
void tarn_loop_post(tarn_loop *loop, uintptr_t message);
void tarn_inbox_run(tarn_loop *loop);
// Winds up all that is in the inbox of a closed loop, and gives the loop up.
void tarn_inbox_close(tarn_loop *loop);
// Passes at most `*ns` without asking to be woken, where that pays. Whether there is a message; if
// not, `*ns` is what remains.
bool tarn_inbox_linger(tarn_loop *loop, int64_t *ns);
// Sleeps until a message comes, for at most `ns`.
void tarn_inbox_sleep(tarn_loop *loop, int64_t ns);
void tarn_loop_set_wake(tarn_loop *loop, void (*fn)(void *ctx), void *ctx);
void tarn_loop_wake_host(tarn_loop *loop);
// Forgets the calls of the hook that other threads had in flight.
void tarn_loop_wake_after_fork(tarn_loop *loop);

// Sees to it that the host polls by `deadline`.
static inline void tarn_loop_remind(tarn_loop *loop, int64_t deadline)
{
    if (!loop->turning && deadline < loop->promised) {
        loop->promised = deadline;
        tarn_loop_wake_host(loop);
    }
}

static inline int64_t tarn_loop_now(const tarn_loop *loop)
{
    return loop->now ? loop->now(loop->now_ctx) : tarn_os_now();
}

// The rest of time, in time.c.
int64_t tarn_loop_game_time(const tarn_loop *loop, int64_t now);
// Starts a new thread's loop on the system's clock.
void tarn_loop_reset_time(tarn_loop *loop);

#endif

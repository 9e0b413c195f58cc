#include "task/turn.h"

#include "base/arith.h"
#include "task/autotrim.h"
#include "task/moment.h"
#include "task/park.h"
#include "task/ready.h"
#include "task/timer.h"

// An injected clock may jump without a word, so a sleeper looks at it this often.
enum { INJECTED_CLOCK_NAP_NS = 10000000 };

tarn_loop *tarn_loop_to_drive(const char *name)
{
    if (TARN_LIKELY_(!tarn_impl_thread.depth))
        return tarn_loop_get();
    tarn_report_unobserved(TARN_INVALID, tarn_ok().value, name);
    return NULL;
}

bool tarn_clock_awaited(const struct tarn_clock *clock)
{
    return clock->timers.count || !tarn_list_empty(&clock->parked);
}

static void run_due(tarn_loop *loop, enum tarn_clock_id id)
{
    tarn_timers_run(&loop->clocks[id], tarn_clock_count(&loop->clocks[id]));
    tarn_frames_run(loop, &loop->clocks[id]);
}

// When the loop's own waits next need a turn.
static int64_t next_deadline(tarn_loop *loop)
{
    return loop->yielded > tarn_clock_count(&loop->clocks[TARN_POLLS])
               ? INT64_MIN
               : tarn_heap_earliest(&loop->clocks[TARN_REAL_TIME].timers);
}

// Returns when the next turn is due, trimming included.
static int64_t run_turn(tarn_loop *loop, bool tick)
{
    tarn_impl_enter();
    TARN_SHOW(loop->turning, true);
    // The counts move first, so that a wait which begins anywhere in this turn is for a later one.
    tarn_clock_advance(&loop->clocks[TARN_POLLS]);
    if (tick) {
        tarn_clock_advance(&loop->clocks[TARN_TICKS]);
        tarn_moment_note_tick(loop);
    }

    tarn_inbox_run(loop);
    int64_t now = tarn_loop_now(loop);
    int64_t game_now = tarn_loop_game_time(loop, now);
    if (loop->promised <= now)
        loop->promised = TARN_FOREVER;
    tarn_timers_run(&loop->clocks[TARN_REAL_TIME], now);
    run_due(loop, TARN_POLLS);
    if (tick) {
        tarn_timers_run(&loop->clocks[TARN_GAME_TIME], game_now);
        run_due(loop, TARN_TICKS);
    }
    int64_t trim_due = tarn_trim_if_due(loop, now, tick);
    tarn_impl_leave();
    TARN_SHOW(loop->turning, false);
    return tarn_sooner(next_deadline(loop), trim_due);
}

static int64_t time_until(tarn_loop *loop, int64_t deadline)
{
    if (atomic_load_explicit(&loop->inbox, memory_order_relaxed))
        return 0;
    if (deadline == TARN_FOREVER)
        return TARN_FOREVER;
    int64_t left = tarn_between(tarn_loop_now(loop), deadline);
    return left > 0 ? left : 0;
}

int64_t tarn_turn(tarn_loop *loop, bool tick)
{
    int64_t deadline = run_turn(loop, tick);
    tarn_loop_remind(loop, next_deadline(loop));
    return time_until(loop, deadline);
}

void tarn_turn_sleep(tarn_loop *loop, int64_t ns)
{
    if (ns > 0)
        tarn_inbox_sleep(
            loop, loop->now && ns != TARN_FOREVER ? tarn_sooner(ns, INJECTED_CLOCK_NAP_NS) : ns);
}

void tarn_tick(void)
{
    tarn_loop *loop = tarn_loop_to_drive("tarn_tick");
    if (loop)
        tarn_turn(loop, true);
}

int64_t tarn_poll(void)
{
    tarn_loop *loop = tarn_loop_to_drive("tarn_poll");
    if (!loop)
        return -1;
    loop->promised = run_turn(loop, false);
    int64_t left = time_until(loop, loop->promised);
    return left == TARN_FOREVER ? -1 : left;
}

void tarn_run_phase(unsigned phase)
{
    if (phase >= TARN_PHASES) {
        tarn_report_unobserved(TARN_INVALID, tarn_ok_int(phase).value, "tarn_run_phase");
        return;
    }
    tarn_loop *loop = tarn_loop_to_drive("tarn_run_phase");
    if (!loop)
        return;
    tarn_impl_enter();
    tarn_clock_advance(&loop->clocks[TARN_FIRST_PHASE + phase]);
    run_due(loop, TARN_FIRST_PHASE + phase);
    tarn_impl_leave();
}

int tarn_set_wake(void (*fn)(void *ctx), void *ctx)
{
    tarn_loop *loop = tarn_loop_get();
    if (!loop)
        return tarn_loop_refusal();
    tarn_loop_set_wake(loop, fn, ctx);
    loop->promised = TARN_FOREVER;
    tarn_loop_remind(loop, next_deadline(loop));
    return 0;
}

size_t tarn_loop_pending(void)
{
    const tarn_loop *loop = tarn_impl_thread.loop;
    size_t pending = loop ? tarn_loop_waiters(loop) : 0;
    for (size_t i = 0; loop && i < TARN_CLOCKS; i++)
        pending += loop->clocks[i].timers.count;
    return pending;
}

#include "task/timer.h"

#include "base/arith.h"
#include "task/ready.h"

static struct tarn_timer *timer_of(tarn_core *core)
{
    return (struct tarn_timer *)(void *)core;
}

static struct tarn_timer *earliest_timer(const struct tarn_clock *clock)
{
    return TARN_CONTAINER(clock->timers.entries[0].position, struct tarn_timer, position);
}

static void end_timer(struct tarn_clock *clock, struct tarn_timer *timer, int error)
{
    tarn_heap_remove(&clock->timers, &timer->position);
    tarn_finish(&timer->core, (tarn_result){.error = error});
}

static void cancel_timer(tarn_core *core)
{
    // One that is still on its way to the loop sees the cancel when it gets there.
    if (timer_of(core)->position != TARN_NOT_IN_HEAP)
        end_timer(&tarn_loop_at(core->home)->clocks[core->mode], timer_of(core), TARN_CANCELLED);
}

static bool arm(tarn_loop *loop, struct tarn_timer *timer)
{
    if (!tarn_heap_add(&loop->clocks[timer->core.mode].timers, &timer->position, timer->deadline))
        return false;
    if (timer->core.mode == TARN_REAL_TIME)
        tarn_loop_remind(loop, timer->deadline);
    return true;
}

// Only a moment's timer comes from another thread.
static void arm_on_arrival(tarn_core *core, tarn_loop *loop)
{
    struct tarn_timer *timer = timer_of(core);
    if (tarn_clock_count(&loop->clocks[core->mode]) >= timer->deadline)
        tarn_finish(core, tarn_ok());
    else if (loop->closed)
        tarn_finish(core, tarn_fail(TARN_CLOSED));
    else if (tarn_core_cancel_asked(core))
        tarn_finish(core, tarn_fail(TARN_CANCELLED));
    else if (!arm(loop, timer))
        tarn_finish(core, tarn_fail(TARN_NO_MEMORY));
}

static bool timer_needs_tick(tarn_core *core, unsigned depth)
{
    (void)depth;
    return core->mode != TARN_POLLS && core->mode != TARN_REAL_TIME;
}

const struct tarn_impl_ops tarn_timer_ops = {
    .cancel = cancel_timer, .visit = arm_on_arrival, .needs_tick = timer_needs_tick, .bound = true};

TARN_KIND(timer, struct tarn_timer, "timer", &tarn_timer_ops);

static tarn_task start_timer(uint64_t home, enum tarn_clock_id clock, int64_t deadline,
                             bool (*holds)(void *ctx), void *ctx)
{
    struct tarn_timer *timer = timer_new();
    if (!timer)
        return tarn_task_failed(TARN_NO_MEMORY);
    TARN_SHOW(timer->core.home, (uint32_t)home);
    TARN_SHOW(timer->core.mode, (uint8_t)clock);
    timer->position = TARN_NOT_IN_HEAP;
    TARN_SHOW(timer->deadline, deadline);
    timer->holds = holds;
    timer->ctx = ctx;
    tarn_loop *loop = tarn_impl_thread.loop;
    if (TARN_LIKELY_(loop && loop->core.id == home)) {
        if (arm(loop, timer))
            return tarn_core_open(&timer->core);
        tarn_core_recycle(&timer->core);
        return tarn_task_failed(TARN_NO_MEMORY);
    }
    tarn_task task = tarn_core_open(&timer->core);
    tarn_impl_enter();
    if (!tarn_loop_post_to(home, tarn_message(&timer->core, TARN_VISIT)))
        tarn_finish(&timer->core, tarn_fail(TARN_CLOSED));
    tarn_impl_leave();
    return task;
}

tarn_task tarn_timer_start(uint64_t home, enum tarn_clock_id clock, int64_t deadline)
{
    return start_timer(home, clock, deadline, NULL, NULL);
}

bool tarn_timer_discard(tarn_task timer, uint32_t waiter)
{
    bool discarded = tarn_resubscribe(timer.body_, waiter, TARN_IGNORED);
    if (discarded)
        tarn_cancel(timer);
    else if (waiter == TARN_NO_WAITER)
        (void)tarn_take(timer);
    return discarded;
}

// Tests a tarn_until. False if it has to wait on, or the test itself has cancelled it.
static bool test_condition(struct tarn_clock *clock, struct tarn_timer *timer, int64_t now)
{
    uint64_t id = timer->core.id;
    tarn_heap_postpone(&clock->timers, &timer->position, now + 1);
    return timer->holds(timer->ctx) && tarn_state_pending(tarn_slot_state(tarn_slot_at(id)), id);
}

void tarn_timers_run(struct tarn_clock *clock, int64_t now)
{
    // Not those that continuations start, whatever their deadline: the turn has to end.
    uint64_t later = clock->timers.arrivals;
    while (clock->timers.count && tarn_heap_earliest(&clock->timers) <= now &&
           clock->timers.entries[0].arrival < later) {
        struct tarn_timer *timer = earliest_timer(clock);
        if (!timer->holds || test_condition(clock, timer, now))
            end_timer(clock, timer, 0);
        tarn_ready_run();
    }
}

void tarn_timers_close(struct tarn_clock *clock)
{
    while (clock->timers.count)
        end_timer(clock, earliest_timer(clock), TARN_CLOSED);
    tarn_heap_shed(&clock->timers);
}

static tarn_task start_own(enum tarn_clock_id clock, int64_t deadline, bool (*holds)(void *ctx),
                           void *ctx)
{
    tarn_loop *loop = tarn_loop_get();
    return loop ? start_timer(loop->core.id, clock, deadline, holds, ctx)
                : tarn_task_failed(tarn_loop_refusal());
}

tarn_task tarn_delay(int64_t ns)
{
    return ns > 0 ? start_own(TARN_REAL_TIME, tarn_later(tarn_now(), ns), NULL, NULL)
                  : tarn_ready(tarn_ok());
}

tarn_task tarn_delay_until(int64_t deadline)
{
    return deadline > tarn_now() ? start_own(TARN_REAL_TIME, deadline, NULL, NULL)
                                 : tarn_ready(tarn_ok());
}

tarn_task tarn_delay_frames(int n)
{
    tarn_task tick = n > 0 ? tarn_next_frame() : tarn_ready(tarn_ok());
    return n <= 0 || tarn_task_is_inline(tick)
               ? tick
               : start_own(TARN_TICKS, (int64_t)tick.body_ + n - 1, NULL, NULL);
}

tarn_task tarn_delay_game(int64_t ns)
{
    return ns > 0 ? start_own(TARN_GAME_TIME, tarn_later(tarn_game_now(), ns), NULL, NULL)
                  : tarn_ready(tarn_ok());
}

tarn_task tarn_until(bool (*holds)(void *ctx), void *ctx)
{
    if (!holds)
        return tarn_task_failed(TARN_INVALID);
    tarn_impl_enter();
    bool already = holds(ctx);
    tarn_impl_leave();
    if (already)
        return tarn_ready(tarn_ok());
    tarn_task tick = tarn_next_frame();
    return tarn_task_is_inline(tick) ? tick
                                     : start_own(TARN_TICKS, (int64_t)tick.body_, holds, ctx);
}

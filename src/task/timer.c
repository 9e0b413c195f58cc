#include "task/timer.h"

#include "base/arith.h"
#include "task/ready.h"

static struct tarn_timer *timer_of(tarn_core *core)
{
    return (struct tarn_timer *)(void *)core;
}

static void end_timer(struct tarn_clock *clock, tarn_core *core, int error)
{
    tarn_heap_remove(&clock->timers, core->id);
    tarn_finish(core, (tarn_result){.error = error});
}

static bool withdraw_timer(tarn_core *core)
{
    // One that is still on its way to the loop sees the cancel when it gets there.
    if (!timer_of(core)->armed)
        return false;
    tarn_heap_remove(&tarn_loop_at(core->home)->clocks[core->mode].timers, core->id);
    return true;
}

TARN_ALWAYS_INLINE_ bool arm(tarn_loop *loop, struct tarn_timer *timer, enum tarn_clock_id clock,
                             int64_t deadline)
{
    if (TARN_UNLIKELY_(!tarn_heap_add(&loop->clocks[clock].timers, timer->core.id, deadline)))
        return false;
    timer->armed = true;
    if (clock == TARN_REAL_TIME)
        tarn_loop_remind(loop, deadline);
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
    else if (!arm(loop, timer, core->mode, timer->deadline))
        tarn_finish(core, tarn_fail(TARN_NO_MEMORY));
}

static bool timer_needs_tick(tarn_core *core, unsigned depth)
{
    (void)depth;
    return core->mode != TARN_POLLS && core->mode != TARN_REAL_TIME;
}

const struct tarn_impl_ops tarn_timer_ops = {.withdraw = withdraw_timer,
                                             .visit = arm_on_arrival,
                                             .needs_tick = timer_needs_tick,
                                             .bound = true};

TARN_KIND(timer, struct tarn_timer, "timer", &tarn_timer_ops);

TARN_ALWAYS_INLINE_ struct tarn_timer *make_timer(uint64_t home, enum tarn_clock_id clock,
                                                  int64_t deadline)
{
    struct tarn_timer *timer = timer_new();
    if (TARN_UNLIKELY_(!timer))
        return NULL;
    TARN_SHOW(timer->core.home, (uint32_t)home);
    TARN_SHOW(timer->core.mode, (uint8_t)clock);
    TARN_SHOW(timer->deadline, deadline);
    timer->holds = NULL;
    return timer;
}

// `loop` is this thread's, or NULL if it can have none.
TARN_ALWAYS_INLINE_ tarn_task start_own(tarn_loop *loop, enum tarn_clock_id clock, int64_t deadline)
{
    if (TARN_UNLIKELY_(!loop))
        return tarn_task_failed(tarn_loop_refusal());
    struct tarn_timer *timer = make_timer(loop->core.id, clock, deadline);
    if (TARN_LIKELY_(timer && arm(loop, timer, clock, deadline)))
        return tarn_core_open(&timer->core);
    if (timer)
        tarn_impl_recycle(&timer->core);
    return tarn_task_failed(TARN_NO_MEMORY);
}

static tarn_task start_here(enum tarn_clock_id clock, int64_t deadline)
{
    return start_own(tarn_loop_get(), clock, deadline);
}

tarn_task tarn_timer_start(uint64_t home, enum tarn_clock_id clock, int64_t deadline)
{
    if (tarn_impl_thread.loop && tarn_impl_thread.loop->core.id == home)
        return start_here(clock, deadline);
    struct tarn_timer *timer = make_timer(home, clock, deadline);
    if (!timer)
        return tarn_task_failed(TARN_NO_MEMORY);
    timer->armed = false;
    tarn_task task = tarn_core_open(&timer->core);
    tarn_impl_enter();
    if (!tarn_loop_post_to(home, tarn_message(&timer->core, TARN_VISIT)))
        tarn_finish(&timer->core, tarn_fail(TARN_CLOSED));
    tarn_impl_leave();
    return task;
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
    tarn_heap_postpone(&clock->timers, now + 1);
    return timer->holds(timer->ctx) && tarn_is_pending(id);
}

void tarn_timers_run(struct tarn_clock *clock, int64_t now)
{
    // Not those that continuations start, whatever their deadline: the turn has to end.
    uint64_t later = clock->timers.arrivals;
    for (uint64_t id; (id = tarn_heap_due(&clock->timers, now, later));) {
        tarn_core *core = tarn_impl_slot_at(id)->core;
        if (!timer_of(core)->holds || test_condition(clock, timer_of(core), now))
            end_timer(clock, core, 0);
        tarn_ready_run();
    }
}

void tarn_timers_close(struct tarn_clock *clock)
{
    for (uint64_t id; (id = tarn_heap_due(&clock->timers, TARN_FOREVER, UINT64_MAX));)
        end_timer(clock, tarn_impl_slot_at(id)->core, TARN_CLOSED);
    tarn_heap_shed(&clock->timers);
}

tarn_task tarn_delay(int64_t ns)
{
    if (ns <= 0)
        return tarn_ready(tarn_ok());
    tarn_loop *loop = tarn_loop_get();
    return start_own(loop, TARN_REAL_TIME, loop ? tarn_later(tarn_loop_now(loop), ns) : 0);
}

tarn_task tarn_delay_until(int64_t deadline)
{
    return deadline > tarn_now() ? start_here(TARN_REAL_TIME, deadline) : tarn_ready(tarn_ok());
}

tarn_task tarn_delay_frames(int n)
{
    tarn_task tick = n > 0 ? tarn_next_frame() : tarn_ready(tarn_ok());
    return n <= 0 || tarn_task_is_inline(tick)
               ? tick
               : start_here(TARN_TICKS, (int64_t)tick.body_ + n - 1);
}

tarn_task tarn_delay_game(int64_t ns)
{
    return ns > 0 ? start_here(TARN_GAME_TIME, tarn_later(tarn_game_now(), ns))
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
    tarn_task task = tarn_task_is_inline(tick) ? tick : start_here(TARN_TICKS, (int64_t)tick.body_);
    if (tarn_task_is_pooled(task)) {
        // Only this thread can end it.
        struct tarn_timer *timer = timer_of(tarn_impl_slot_at(task.body_)->core);
        timer->holds = holds;
        timer->ctx = ctx;
    }
    return task;
}

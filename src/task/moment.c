#include "task/moment.h"

#include "task/timer.h"

static inline tarn_task moment_on(tarn_loop *loop, enum tarn_clock_id clock)
{
    return (tarn_task){loop->moment_head | (uint64_t)clock * TARN_SLOT_LIMIT,
                       (uint64_t)(tarn_clock_count(&loop->clocks[clock]) + 1)};
}

static inline tarn_task next_moment(enum tarn_clock_id clock)
{
    tarn_loop *loop = tarn_loop_get();
    return TARN_LIKELY_(loop) ? moment_on(loop, clock) : tarn_task_failed(tarn_loop_refusal());
}

TARN_NOINLINE_ static tarn_task first_yield(void)
{
    tarn_task moment = next_moment(TARN_POLLS);
    if (!tarn_task_is_inline(moment)) {
        tarn_impl_thread.loop->yielded = (int64_t)moment.body_;
        tarn_loop_remind(tarn_impl_thread.loop, INT64_MIN);
    }
    return moment;
}

tarn_task tarn_yield(void)
{
    tarn_loop *loop = tarn_impl_thread.loop;
    // Whoever was to hear of an earlier yield for the same poll has done so.
    return TARN_LIKELY_(loop && loop->yielded > tarn_clock_count(&loop->clocks[TARN_POLLS]))
               ? moment_on(loop, TARN_POLLS)
               : first_yield();
}

static void note_tick(tarn_task tick)
{
    tarn_impl_thread.next_tick_head = tick.head_;
    tarn_impl_thread.next_tick_body = tick.body_;
}

void tarn_moment_note_tick(tarn_loop *loop)
{
    note_tick(moment_on(loop, TARN_TICKS));
}

void tarn_impl_start_ticking(void)
{
    note_tick(next_moment(TARN_TICKS));
}

tarn_task tarn_next_phase(unsigned phase)
{
    return phase < TARN_PHASES ? next_moment(TARN_FIRST_PHASE + phase)
                               : tarn_task_failed(TARN_INVALID);
}

// The id of its loop.
static uint64_t home_of(tarn_task moment)
{
    return moment.head_ & ~(TARN_UNFINISHED_ | TARN_MOMENT_CLOCK);
}

int tarn_moment_status(tarn_task moment)
{
    tarn_loop *loop = tarn_loop_find(home_of(moment));
    if (!loop)
        return TARN_CLOSED;
    // Acquire, and then look again: the count may be that of the loop's next thread.
    int64_t count =
        atomic_load_explicit(&loop->clocks[tarn_moment_clock(moment)].count, memory_order_acquire);
    if (!tarn_loop_find(home_of(moment)))
        return TARN_CLOSED;
    return count >= (int64_t)moment.body_ ? 0 : TARN_PENDING;
}

bool tarn_moment_embody(tarn_task *moment)
{
    int status = tarn_moment_status(*moment);
    if (status != TARN_PENDING) {
        *moment = tarn_impl_task_of((tarn_result){.error = status});
        return true;
    }
    tarn_task timer =
        tarn_timer_start(home_of(*moment), tarn_moment_clock(*moment), (int64_t)moment->body_);
    if (tarn_task_is_pooled(timer))
        *moment = timer;
    return tarn_task_is_pooled(timer);
}

void tarn_task_disembody(tarn_task embodied, tarn_task original)
{
    if (tarn_task_is_pooled(embodied) && !tarn_task_is_pooled(original))
        tarn_timer_discard(embodied, TARN_NO_WAITER);
}

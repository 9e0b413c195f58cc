// Looking at tasks that other threads are running, without their help and without disturbing them.
//
// It takes no hold, since letting go of one can run a cancel. Instead it has the control lock,
// without which no object gives up its slot. So an object whose slot showed a task stays in memory,
// with its kind, and so does that task's waiter. It may be reused meanwhile, so every other field
// that is read here is written with TARN_SHOW:
//
//   any task            ctx, wakes_frame; mode or its owner, if its kind's ops say so
//   frames and timers   home, mode; a frame's point and flags.state; a timer's deadline
//   loops               turning, now
#include "task/survey.h"

#include "task/frame.h"
#include "task/timer.h"

_Static_assert((int)TARN_SURVEY_SLOTS == (int)TARN_SLOT_LIMIT, "snapshots keep a table by slot");

// An object that has just gone back to its pool may be poisoned.
#define MAY_READ_IDLE TARN_NO_ASAN_

static void see_clock(struct tarn_task_sighting *seen, unsigned clock)
{
    static const char *const names[TARN_CLOCKS] = {[TARN_POLLS] = "poll",
                                                   [TARN_TICKS] = "tick",
                                                   [TARN_REAL_TIME] = "time",
                                                   [TARN_GAME_TIME] = "game time"};
    seen->clock = names[clock] ? names[clock] : "phase";
    // Not a phase or game time, which a paused game holds back on purpose.
    seen->due = clock == TARN_POLLS || clock == TARN_TICKS;
}

MAY_READ_IDLE static void see_frame(struct tarn_task_sighting *seen,
                                    const struct tarn_impl_frame *frame)
{
    seen->file = ((const struct tarn_impl_function *)(void *)frame->core.kind)->file;
    seen->line = (uint32_t)TARN_LOAD_RELAXED_(&frame->point) / TARN_POINT_LINE_;
    seen->loop = TARN_LOAD_RELAXED_(&frame->core.home);
    if ((TARN_LOAD_RELAXED_(&frame->flags.state) & (TARN_FRAME_PARKED | TARN_FRAME_RUNNING)) ==
        TARN_FRAME_PARKED)
        see_clock(seen, TARN_LOAD_RELAXED_(&frame->core.mode));
}

MAY_READ_IDLE static void see_timer(struct tarn_task_sighting *seen, const struct tarn_timer *timer,
                                    int64_t now)
{
    unsigned clock = TARN_LOAD_RELAXED_(&timer->core.mode);
    seen->loop = TARN_LOAD_RELAXED_(&timer->core.home);
    see_clock(seen, clock);
    // An injected clock is for its own thread to read.
    if (clock == TARN_REAL_TIME && !TARN_LOAD_RELAXED_(&tarn_loop_at(seen->loop)->now))
        seen->due = TARN_LOAD_RELAXED_(&timer->deadline) < now;
}

MAY_READ_IDLE static uintptr_t owner_of(const tarn_core *core)
{
    size_t offset = core->kind->ops->owner_at;
    const void *field = (const char *)core + offset;
    return offset ? (uintptr_t)TARN_LOAD_RELAXED_((const void *const *)field) : 0;
}

MAY_READ_IDLE static void see_waiter(struct tarn_task_sighting *seen, const tarn_core *core,
                                     uint32_t slot)
{
    if (slot < TARN_FIRST_SLOT) {
        seen->awaited_by = slot == TARN_NO_WAITER ? "nobody yet" : "forgotten";
        return;
    }
    const tarn_core *waiter = tarn_impl_slot_at(slot)->core;
    const tarn_loop *any_loop = tarn_loop_newest();
    if (!any_loop || waiter->kind != any_loop->core.kind) {
        seen->awaited_by = waiter->kind->declared.name;
        seen->awaiter = waiter->kind->ops->owner_at ? owner_of(waiter) : (uintptr_t)waiter;
        return;
    }
    seen->wakes_function = TARN_LOAD_RELAXED_(&core->wakes_frame);
    seen->awaited_by = seen->wakes_function ? "async function" : "callback";
    seen->awaiter = seen->wakes_function ? (uintptr_t)TARN_LOAD_RELAXED_(&core->ctx) : 0;
    if (!seen->loop)
        seen->loop = slot;
}

static tarn_task_state state_of(uint64_t state)
{
    if (!tarn_state_finished(state))
        return state & TARN_ASKED_TO_CANCEL ? TARN_STATE_CANCELLING : TARN_STATE_WAITING;
    if ((state & TARN_STAGE) == TARN_STAGE_SUCCEEDED)
        return TARN_STATE_SUCCEEDED;
    return (state & TARN_STAGE) == TARN_STAGE_FAILED ? TARN_STATE_FAILED : TARN_STATE_CANCELLED;
}

MAY_READ_IDLE static bool see_task(struct tarn_task_sighting *seen, uint32_t index, int64_t now)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(index);
    uint64_t state = tarn_slot_state(slot);
    if ((state & TARN_STAGE) == TARN_STAGE_IDLE)
        return false;
    const tarn_core *core = slot->core;
    const struct tarn_impl_ops *ops = core->kind->ops;
    *seen = (struct tarn_task_sighting){
        .id = (state & TARN_GENERATION) | index,
        .address = (uintptr_t)core,
        .source = owner_of(core),
        .name = ops->mode_names ? ops->mode_names[TARN_LOAD_RELAXED_(&core->mode)]
                                : core->kind->declared.name,
        .state = state_of(state),
    };
    if (ops == &tarn_impl_frame_ops)
        see_frame(seen, (const void *)core);
    else if (ops == &tarn_timer_ops && !tarn_state_finished(state))
        see_timer(seen, (const void *)core, now);
    see_waiter(seen, core, tarn_state_waiter(state));
    return tarn_state_names(tarn_slot_state(slot), seen->id);
}

static size_t see_tasks(uint32_t *cursor, int64_t now, struct tarn_task_sighting *seen)
{
    size_t count = 0;
    uint32_t index = *cursor ? *cursor : TARN_FIRST_SLOT;
    uint32_t end = tarn_slot_end();
    for (size_t i = 0; i < TARN_SURVEY_BATCH && index < end; i++)
        count += see_task(&seen[count], index++, now);
    *cursor = index < end ? index : 0;
    return count;
}

static void see_loops(void (*see)(const struct tarn_loop_sighting *loop, void *ctx), void *ctx)
{
    for (tarn_loop *loop = tarn_loop_newest(); loop; loop = loop->older) {
        if (!loop->thread)
            continue;
        struct tarn_loop_sighting seen = {
            .slot = (uint32_t)loop->core.id,
            .thread = loop->thread_id,
            .polls = (uint64_t)tarn_clock_count(&loop->clocks[TARN_POLLS]),
            .ticks = (uint64_t)tarn_clock_count(&loop->clocks[TARN_TICKS]),
            .busy = TARN_LOAD_RELAXED_(&loop->turning) ||
                    atomic_load_explicit(&loop->inbox, memory_order_relaxed),
        };
        for (size_t i = 0; i < TARN_CLOCKS; i++)
            seen.events += (uint64_t)tarn_clock_count(&loop->clocks[i]);
        see(&seen, ctx);
    }
}

const struct tarn_survey tarn_task_survey = {see_loops, see_tasks};

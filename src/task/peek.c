#include "task/peek.h"

#include "base/os.h"
#include "task/cancel.h"

bool tarn_needs_tick(tarn_task task, unsigned depth)
{
    enum { DEEPEST = 202 };
    uint64_t state;
    tarn_core *core =
        tarn_task_is_pooled(task) && depth < DEEPEST && tarn_impl_slot_find(task.body_)
            ? tarn_hold(task.body_, &state)
            : NULL;
    if (!core)
        return false;
    const struct tarn_impl_ops *ops = core->kind->ops;
    bool needs = tarn_state_pending(state, task.body_) && ops->needs_tick &&
                 (!ops->bound || core->home == tarn_impl_thread.waiter) &&
                 ops->needs_tick(core, depth + 1);
    tarn_let_go(core, TARN_HELD);
    return needs;
}

// A hold without a cancel is another scan's, and soon over; but a fork may have stranded it.
static tarn_core *hold_patiently(uint64_t id, uint64_t *state)
{
    enum { TRIES = 1000, PAUSE_NS = 100000 };
    tarn_core *core = tarn_hold(id, state);
    for (int i = 0; i < TRIES && !core && tarn_state_names(*state, id) &&
                    (*state & (TARN_HELD | TARN_ASKED_TO_CANCEL)) == TARN_HELD;
         i++) {
        tarn_os_nap(PAUSE_NS);
        core = tarn_hold(id, state);
    }
    return core;
}

void tarn_tasks_scan(tarn_task_visitor *look, tarn_task_visitor *act, void *ctx)
{
    for (uint32_t index = TARN_FIRST_SLOT, end = tarn_slot_end(); index < end; index++) {
        uint64_t state = tarn_slot_state(tarn_impl_slot_at(index));
        uint64_t id = (state & TARN_GENERATION) | index;
        tarn_core *core = hold_patiently(id, &state);
        if (!tarn_state_names(state, id))
            continue;
        look(core, id, state, ctx);
        if (core)
            tarn_let_go(core, TARN_HELD);
        if (act)
            act(NULL, id, state, ctx);
    }
}

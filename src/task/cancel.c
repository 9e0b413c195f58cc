#include "task/cancel.h"

#include "task/loop.h"
#include "task/ready.h"

void tarn_cancel_held(tarn_core *core)
{
    void (*cancel)(tarn_core *) = core->kind->ops->cancel;
    if (cancel && tarn_state_pending(tarn_slot_state(tarn_slot_at(core->id)), core->id)) {
        tarn_impl_thread.nesting++;
        cancel(core);
        tarn_impl_thread.nesting--;
    }
    tarn_let_go(core, TARN_HELD);
}

// False if the cancel is for this thread to carry out.
static bool send_home(const tarn_core *core, uintptr_t message)
{
    if (!core->home || core->home == tarn_impl_thread.waiter)
        return false;
    if (core->kind->ops->home_id)
        return tarn_loop_post_to(core->kind->ops->home_id(core), message);
    return tarn_loop_post_home(core, message);
}

// Gets the cancel of a held task to where it can be carried out.
static void route_cancel(tarn_core *core)
{
    uintptr_t message = (uintptr_t)core | TARN_CANCEL_MESSAGE;
    tarn_impl_enter();
    if (!send_home(core, message)) {
        if (tarn_impl_thread.nesting < TARN_MOST_NESTING)
            tarn_cancel_held(core);
        else
            tarn_ready_push(message);
    }
    tarn_impl_leave();
}

bool tarn_cancel(tarn_task task)
{
    uint64_t id = task.body_;
    struct tarn_slot *slot = tarn_task_slot(task);
    if (!slot)
        return false;
    uint64_t state = tarn_slot_state(slot);
    bool in_use;
    do {
        if (!tarn_state_pending(state, id))
            return false;
        if (state & TARN_CANCEL_ASKED)
            return true;
        in_use = state & (TARN_HELD | TARN_GUARDED);
    } while (!tarn_state_swap(slot, &state,
                              state | TARN_CANCEL_ASKED | (in_use ? TARN_CANCEL_DUE : TARN_HELD)));
    if (!in_use)
        route_cancel(slot->core);
    return true;
}

tarn_core *tarn_hold(uint64_t id, uint64_t *state)
{
    struct tarn_slot *slot = tarn_slot_at(id);
    *state = tarn_slot_state(slot);
    do {
        if (!tarn_state_names(*state, id) || (*state & TARN_HELD) ||
            (tarn_state_finished(*state) && tarn_state_waiter(*state)))
            return NULL;
    } while (!tarn_state_swap(slot, state, *state | TARN_HELD));
    return slot->core;
}

void tarn_let_go(tarn_core *core, uint64_t flag)
{
    uint64_t id = core->id;
    struct tarn_slot *slot = tarn_slot_at(id);
    uint64_t state = tarn_slot_state(slot);
    uint64_t next;
    bool cancel;
    do {
        next = state & ~flag;
        cancel = tarn_state_pending(state, id) &&
                 (next & (TARN_CANCEL_DUE | TARN_HELD | TARN_GUARDED)) == TARN_CANCEL_DUE;
    } while (!tarn_state_swap(slot, &state, cancel ? next ^ (TARN_CANCEL_DUE | TARN_HELD) : next));

    if (cancel) {
        route_cancel(core);
    } else if (!tarn_state_names(state, id)) {
        // It was collected meanwhile.
        core->id += TARN_GENERATION_ONE;
        tarn_core_recycle(core);
    } else if (flag == TARN_GUARDED && tarn_state_finished(next) && tarn_state_waiter(next)) {
        tarn_notify(core, tarn_state_waiter(next));
    }
}

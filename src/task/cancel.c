#include "task/cancel.h"

#include "task/loop.h"
#include "task/ready.h"

// Inside tarn_impl_enter.
TARN_ALWAYS_INLINE_ void carry_out(struct tarn_impl_thread_state *thread,
                                   struct tarn_impl_slot *slot, tarn_core *core)
{
    const struct tarn_impl_ops *ops = core->kind->ops;
    bool pending = (tarn_slot_state(slot) & TARN_STAGE) == TARN_STAGE_PENDING;
    if (pending && ops->withdraw && ops->withdraw(core)) {
        tarn_publish(core, tarn_fail(TARN_CANCELLED), TARN_HELD);
        return;
    }
    if (pending && ops->cancel) {
        thread->nesting++;
        ops->cancel(core);
        thread->nesting--;
    }
    tarn_let_go(core, TARN_HELD);
}

void tarn_cancel_held(tarn_core *core)
{
    carry_out(tarn_impl_here(), tarn_impl_slot_at(core->id), core);
}

// For a task whose home is another loop. False if the cancel is for this thread after all.
TARN_NOINLINE_ static bool send_home(const tarn_core *core, uintptr_t message)
{
    if (core->kind->ops->home_id)
        return tarn_loop_post_to(core->kind->ops->home_id(core), message);
    return tarn_loop_post_home(core, message);
}

// Gets the cancel of a held task to where it can be carried out.
TARN_ALWAYS_INLINE_ void route_cancel(struct tarn_impl_slot *slot)
{
    struct tarn_impl_thread_state *thread = tarn_impl_here();
    tarn_core *core = slot->core;
    uintptr_t message = (uintptr_t)core | TARN_CANCEL_MESSAGE;
    thread->depth++;
    if (core->home == thread->waiter || !core->home || !send_home(core, message)) {
        if (TARN_LIKELY_(thread->nesting < TARN_MOST_NESTING))
            carry_out(thread, slot, core);
        else
            tarn_ready_push(message);
    }
    tarn_impl_leave_on(thread);
}

TARN_NOINLINE_ static void route_due_cancel(struct tarn_impl_slot *slot)
{
    route_cancel(slot);
}

bool tarn_cancel(tarn_task task)
{
    uint64_t id = task.body_;
    struct tarn_impl_slot *slot = tarn_impl_task_slot(task);
    if (!slot)
        return false;
    uint64_t state = tarn_slot_state(slot);
    bool in_use;
    do {
        if (!tarn_state_pending(state, id))
            return false;
        if (state & TARN_ASKED_TO_CANCEL)
            return true;
        in_use = state & (TARN_HELD | TARN_GUARDED);
    } while (!tarn_impl_state_swap(
        slot, &state, state | TARN_ASKED_TO_CANCEL | (in_use ? TARN_DUE_TO_CANCEL : TARN_HELD)));
    if (!in_use)
        route_cancel(slot);
    return true;
}

tarn_core *tarn_hold(uint64_t id, uint64_t *state)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(id);
    *state = tarn_slot_state(slot);
    do {
        if (!tarn_state_names(*state, id) || (*state & TARN_HELD) ||
            (tarn_state_finished(*state) && tarn_state_waiter(*state)))
            return NULL;
    } while (!tarn_impl_state_swap(slot, state, *state | TARN_HELD));
    return slot->core;
}

void tarn_let_go(tarn_core *core, uint64_t flag)
{
    uint64_t id = core->id;
    struct tarn_impl_slot *slot = tarn_impl_slot_at(id);
    uint64_t state = tarn_slot_state(slot);
    uint64_t next;
    bool cancel;
    do {
        next = state & ~flag;
        cancel = tarn_state_pending(state, id) &&
                 (next & (TARN_DUE_TO_CANCEL | TARN_HELD | TARN_GUARDED)) == TARN_DUE_TO_CANCEL;
    } while (!tarn_impl_state_swap(slot, &state,
                                   cancel ? next ^ (TARN_DUE_TO_CANCEL | TARN_HELD) : next));

    if (cancel) {
        route_due_cancel(slot);
    } else if (!tarn_state_names(state, id)) {
        // It was collected meanwhile.
        core->id += TARN_GENERATION_ONE;
        tarn_impl_recycle(core);
    } else if (flag == TARN_GUARDED && tarn_state_finished(next) && tarn_state_waiter(next)) {
        tarn_impl_notify(core, tarn_state_waiter(next));
    }
}

#include "task/core.h"

#include "task/loop.h"
#include "task/ready.h"

void tarn_core_wear_out(tarn_core *core)
{
    tarn_pool_discard(tarn_kind_pool(core->kind), core);
}

tarn_result tarn_core_collect_held(tarn_core *core, struct tarn_slot *slot)
{
    tarn_result result = core->result;
    // `id` is left alone: the holder may be reading it.
    uint64_t next = (core->id & TARN_GENERATION) + TARN_GENERATION_ONE;
    uint64_t state = tarn_slot_state(slot);
    while (!tarn_state_swap(slot, &state, next | (state & TARN_HELD)))
        ;
    if (!(state & TARN_HELD)) {
        core->id += TARN_GENERATION_ONE;
        tarn_core_recycle(core);
    }
    return result;
}

void tarn_core_forget(tarn_core *core)
{
    const char *name = tarn_core_name(core);
    tarn_result result = tarn_core_collect(core);
    if (result.error || result.tag_)
        tarn_result_forget(result, name);
}

int tarn_listen(uint64_t id, tarn_core *waiter)
{
    tarn_core *core = NULL;
    int status = tarn_subscribe(id, (uint32_t)waiter->id, &core);
    if (!status)
        tarn_notify(core, (uint32_t)waiter->id);
    return status == TARN_PENDING ? 0 : status;
}

bool tarn_resubscribe(uint64_t id, uint32_t from, uint32_t to)
{
    struct tarn_slot *slot = tarn_slot_at(id);
    uint64_t state = tarn_slot_state(slot);
    do {
        if (!tarn_state_names(state, id) || tarn_state_finished(state) ||
            tarn_state_waiter(state) != from)
            return false;
    } while (!tarn_state_swap(slot, &state, state ^ (uint64_t)(from ^ to) << TARN_WAITER_SHIFT));
    return true;
}

static inline void notify_listener(struct tarn_impl_thread_state *thread, tarn_core *core,
                                   uint32_t waiter)
{
    tarn_core *listener = tarn_slot_at(waiter)->core;
    thread->nesting++;
    listener->kind->ops->notify(listener, core);
    thread->nesting--;
}

void tarn_notify(tarn_core *core, uint32_t waiter)
{
    struct tarn_impl_thread_state *thread = tarn_thread();
    thread->depth++;
    if (waiter == thread->waiter && !thread->posting) {
        if (thread->depth == 1)
            tarn_deliver(thread->loop, core);
        else
            tarn_ready_push(tarn_message(core, TARN_DELIVER));
    } else if (TARN_LIKELY_(waiter >= TARN_FIRST_SLOT && thread->nesting < TARN_MOST_NESTING)) {
        notify_listener(thread, core, waiter);
    } else if (waiter == TARN_FORGOTTEN) {
        tarn_core_forget(core);
    } else if (waiter == TARN_IGNORED) {
        (void)tarn_core_collect(core);
    } else {
        tarn_ready_push(tarn_message(core, thread->posting ? TARN_NOTIFY_POSTING : TARN_NOTIFY));
    }
    tarn_impl_leave_on(thread);
}

static inline uint64_t with_stage(uint64_t state, uint64_t stage)
{
    return (state & ~(uint64_t)TARN_STAGE) | stage;
}

// Whether a waiter is there, and may be told. Nobody else can then read the result.
static inline bool awaited(uint64_t state)
{
    return tarn_state_waiter(state) && !(state & TARN_GUARDED);
}

void tarn_finish(tarn_core *core, tarn_result result)
{
    core->result = result;
    struct tarn_slot *slot = tarn_slot_at(core->id);
    uint64_t state = tarn_slot_state(slot);
    while (!tarn_state_swap(slot, &state, with_stage(state, tarn_stage_of(result))))
        ;
    if (awaited(state))
        tarn_notify(core, tarn_state_waiter(state));
}

// Moves a pending task to `if_awaited` or else to CLAIMED, and leaves the old state in `*state`.
static inline tarn_core *claim(uint64_t id, uint64_t if_awaited, uint64_t *state)
{
    struct tarn_slot *slot = tarn_slot_find(id);
    if (TARN_UNLIKELY_(!slot))
        return NULL;
    *state = tarn_slot_state(slot);
    do {
        if (TARN_UNLIKELY_(!tarn_state_pending(*state, id)))
            return NULL;
    } while (!tarn_state_swap(
        slot, state, with_stage(*state, awaited(*state) ? if_awaited : TARN_STAGE_CLAIMED)));
    return slot->core;
}

tarn_core *tarn_claim(uint64_t id)
{
    uint64_t state;
    return claim(id, TARN_STAGE_CLAIMED, &state);
}

bool tarn_complete(uint64_t id, tarn_result result)
{
    // A waiter reads nothing until it is notified, so with one there the claim publishes too.
    uint64_t state;
    tarn_core *core = claim(id, tarn_stage_of(result), &state);
    if (TARN_UNLIKELY_(!core))
        return false;
    if (awaited(state)) {
        core->result = result;
        tarn_notify(core, tarn_state_waiter(state));
    } else {
        tarn_finish(core, result);
    }
    return true;
}

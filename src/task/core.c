#include "task/core.h"

void tarn_impl_recycle(tarn_core *core)
{
    if (TARN_UNLIKELY_(tarn_impl_worn_out(core->id)))
        tarn_pool_discard(tarn_kind_pool(core->kind), core);
    else
        tarn_pool_put(tarn_kind_pool(core->kind), core);
}

tarn_result tarn_core_collect_held(tarn_core *core, struct tarn_impl_slot *slot)
{
    tarn_result result = core->result;
    // `id` is left alone: the holder may be reading it.
    uint64_t next = (core->id & TARN_GENERATION) + TARN_GENERATION_ONE;
    uint64_t state = tarn_slot_state(slot);
    while (!tarn_impl_state_swap(slot, &state, next | (state & TARN_HELD)))
        ;
    if (!(state & TARN_HELD)) {
        core->id += TARN_GENERATION_ONE;
        tarn_impl_recycle(core);
    }
    return result;
}

void tarn_core_forget(tarn_core *core)
{
    const char *name = tarn_core_name(core);
    tarn_result_forget_any(tarn_core_collect(core), name);
}

int tarn_listen(uint64_t id, tarn_core *waiter)
{
    tarn_core *core = NULL;
    int status = tarn_subscribe(id, (uint32_t)waiter->id, &core);
    if (!status)
        tarn_impl_notify(core, (uint32_t)waiter->id);
    return status == TARN_PENDING ? 0 : status;
}

void tarn_finish(tarn_core *core, tarn_result result)
{
    tarn_publish(core, result, 0);
}

// Moves a pending task to `if_awaited` or else to CLAIMED, and leaves the old state in `*state`.
static inline tarn_core *claim(uint64_t id, uint64_t if_awaited, uint64_t *state)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_find(id);
    if (TARN_UNLIKELY_(!slot))
        return NULL;
    *state = tarn_slot_state(slot);
    do {
        if (TARN_UNLIKELY_(!tarn_state_pending(*state, id)))
            return NULL;
    } while (!tarn_impl_state_swap(slot, state,
                                   tarn_state_with_stage(*state, tarn_state_awaited(*state)
                                                                     ? if_awaited
                                                                     : TARN_STAGE_CLAIMED)));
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
    if (tarn_state_awaited(state)) {
        core->result = result;
        tarn_impl_notify(core, tarn_state_waiter(state));
    } else {
        tarn_finish(core, result);
    }
    return true;
}

// The usual paths of a promise. Private: see <tarn/task.h>, and src/task/promise.c for the rest.
#ifndef TARN_DETAIL_PROMISE_H
#define TARN_DETAIL_PROMISE_H

#include <tarn/detail/core.h>

TARN_EXTERN_C_BEGIN

// NULL for lack of memory.
TARN_API struct tarn_impl_core *tarn_impl_promise_rent(void);
TARN_API bool tarn_impl_promise_complete_slow(uint64_t id, tarn_result result);

// Its id. Generation 0 is never live: such an id holds the error that creating it met.
TARN_INLINE uint64_t tarn_impl_promise_create(uint8_t mode)
{
    tarn_impl_thread_state *thread = tarn_impl_here();
    struct tarn_impl_core *core = (struct tarn_impl_core *)tarn_impl_pop(thread->promises);
    if (TARN_UNLIKELY_(!core))
        core = tarn_impl_promise_rent();
    if (TARN_UNLIKELY_(!core))
        return (uint32_t)TARN_NO_MEMORY;
    core->home = 0;
    core->mode = mode;
    uint64_t id = tarn_impl_open(thread, core);
    TARN_ASSUME_(id > UINT32_MAX);
    return id;
}

// Pools a promise that has been collected, and runs its continuation as the outermost call.
TARN_INLINE void tarn_impl_promise_deliver(tarn_impl_thread_state *thread,
                                           struct tarn_impl_core *core, tarn_result result)
{
    tarn_impl_continuation *continuation = core->continuation;
    void *ctx = core->ctx;
    if (!tarn_impl_stow_in(thread->promises, core))
        tarn_impl_recycle(core);
    --*thread->waiters;
    thread->depth = 1;
    continuation(result, ctx);
    if (TARN_UNLIKELY_(thread->ready))
        tarn_impl_drain();
    thread->depth = 0;
}

TARN_INLINE bool tarn_impl_promise_complete(uint64_t id, tarn_result result)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_find(id);
    uint64_t state = TARN_LIKELY_(slot) ? TARN_LOAD_RELAXED_(&slot->state) : 0;
    // The waiter of a pending task with no flag set. Any other state leaves high bits.
    uint64_t rest = state - tarn_impl_state_plain(id, 0);
    uint64_t waiter = rest >> TARN_WAITER_SHIFT | rest << (64 - TARN_WAITER_SHIFT);
    if (TARN_UNLIKELY_(waiter == 0 || waiter >= TARN_SLOT_LIMIT_))
        return tarn_impl_promise_complete_slow(id, result);

    // A waiter reads nothing until it is told, so one step claims and publishes. If it can run now,
    // the same step collects.
    tarn_impl_thread_state *thread = tarn_impl_here();
    if (waiter == thread->waiter && !thread->depth) {
        uint64_t next = id + TARN_GENERATION_ONE;
        if (TARN_LIKELY_(tarn_impl_state_swap(slot, &state, next & TARN_GENERATION))) {
            struct tarn_impl_core *core = slot->core;
            core->id = next;
            tarn_impl_promise_deliver(thread, core, result);
            return true;
        }
    } else if (TARN_LIKELY_(!result.error &&
                            tarn_impl_state_swap(
                                slot, &state, state - TARN_STAGE_PENDING + TARN_STAGE_SUCCEEDED))) {
        struct tarn_impl_core *core = slot->core;
        core->result = result;
        tarn_impl_notify(core, (uint32_t)waiter);
        return true;
    }
    return tarn_impl_promise_complete_slow(id, result);
}

TARN_EXTERN_C_END

#endif

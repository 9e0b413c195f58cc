// Telling a waiter that its task has finished. The usual waiters need nothing run at once, and
// their paths call nothing.
#include "task/loop.h"
#include "task/ready.h"

TARN_NOINLINE_ static void deliver_now(tarn_core *core, struct tarn_impl_thread_state *thread)
{
    thread->depth = 1;
    tarn_deliver(thread->loop, core);
    tarn_impl_leave_on(thread);
}

TARN_NOINLINE_ static void forget_now(tarn_core *core, uint32_t waiter)
{
    tarn_impl_enter();
    if (waiter == TARN_FORGOTTEN)
        tarn_core_forget(core);
    else
        (void)tarn_core_collect(core);
    tarn_impl_leave();
}

TARN_NOINLINE_ static void tell_nobody(tarn_core *core, uint32_t waiter)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(core->id);
    if (TARN_LIKELY_(!(tarn_slot_state(slot) & TARN_HELD) &&
                     (tarn_result_is_plain(core->result) || waiter == TARN_IGNORED)))
        tarn_core_retire(slot, core);
    else
        forget_now(core, waiter);
}

TARN_NOINLINE_ static void tell_listener(tarn_core *listener, tarn_core *core,
                                         struct tarn_impl_thread_state *thread)
{
    // Only inside another call, which will run the list.
    if (TARN_UNLIKELY_(thread->nesting >= TARN_MOST_NESTING)) {
        tarn_ready_push(tarn_message(core, thread->posting ? TARN_NOTIFY_POSTING : TARN_NOTIFY));
        return;
    }
    thread->depth++;
    thread->nesting++;
    listener->kind->ops->notify(listener, core);
    thread->nesting--;
    tarn_impl_leave_on(thread);
}

// Whether `listener` has counted an input in, and needs to hear no more of it.
static inline bool count_in(tarn_core *listener)
{
    if (!listener->kind->ops->counts)
        return false;
    _Atomic uint64_t *tally = &((struct tarn_counter *)(void *)listener)->tally;
    uint64_t seen = atomic_load_explicit(tally, memory_order_relaxed);
    // Release: hands the input to whoever ends the count.
    return (uint32_t)seen > 1 && seen >> 32 &&
           atomic_compare_exchange_weak_explicit(tally, &seen, seen - 1, memory_order_release,
                                                 memory_order_relaxed);
}

void tarn_impl_notify(tarn_core *core, uint32_t waiter)
{
    struct tarn_impl_thread_state *thread = tarn_impl_here();
    if (waiter == thread->waiter && !thread->posting) {
        if (thread->depth)
            tarn_ready_push_on(thread, tarn_message(core, TARN_DELIVER));
        else
            deliver_now(core, thread);
    } else if (TARN_UNLIKELY_(waiter < TARN_FIRST_SLOT)) {
        tell_nobody(core, waiter);
    } else {
        tarn_core *listener = tarn_impl_slot_at(waiter)->core;
        if (!count_in(listener))
            tell_listener(listener, core, thread);
    }
}

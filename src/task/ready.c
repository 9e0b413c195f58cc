#include "task/ready.h"

#include "task/cancel.h"
#include "task/frame.h"
#include "task/loop.h"

TARN_PER_THREAD_ struct tarn_impl_thread_state tarn_impl_thread_ = {.promises =
                                                                        &tarn_impl_empty_cache};
TARN_SHARE_(struct tarn_impl_thread_state, tarn_impl_thread_);

// The waiter's thread has exited, so nothing of the waiter's may run.
static void deliver_to_nobody(tarn_loop *loop, tarn_core *core)
{
    struct tarn_impl_frame *frame = core->wakes_frame ? core->ctx : NULL;
    loop->waiters--;
    // This one is passed on below, and must not be reported twice.
    if (frame && core->result.error == TARN_CLOSED)
        core->result.error = 0;
    tarn_core_forget(core);
    if (frame)
        tarn_frame_abandon(frame);
}

TARN_NOINLINE_ static void dispatch_slow(uintptr_t message, tarn_loop *loop)
{
    tarn_core *core = tarn_message_core(message);
    if (message & TARN_CANCEL_MESSAGE) {
        tarn_cancel_held(core);
    } else if (core->errand == TARN_DELIVER) {
        deliver_to_nobody(loop, core);
    } else if (core->errand == TARN_VISIT) {
        core->kind->ops->visit(core, loop);
    } else {
        tarn_impl_thread.posting = core->errand == TARN_NOTIFY_POSTING;
        tarn_impl_notify(core, tarn_state_waiter(tarn_slot_state(tarn_impl_slot_at(core->id))));
        tarn_impl_thread.posting = false;
    }
}

TARN_ALWAYS_INLINE_ void dispatch(uintptr_t message, tarn_loop *loop)
{
    tarn_core *core = tarn_message_core(message);
    if (TARN_LIKELY_(!(message & TARN_CANCEL_MESSAGE) && core->errand == TARN_DELIVER &&
                     !loop->closed))
        tarn_deliver(loop, core);
    else
        dispatch_slow(message, loop);
}

void tarn_dispatch_all(uintptr_t message, tarn_loop *loop)
{
    const struct tarn_impl_thread_state *thread = tarn_impl_here();
    for (uintptr_t next; message; message = next) {
        next = *tarn_message_link(message);
        dispatch(message, loop);
        // An adopter may be deep in a call of its own, whose continuations must wait.
        if (TARN_UNLIKELY_(thread->ready) && !loop->closed)
            tarn_impl_drain();
    }
}

void tarn_impl_drain(void)
{
    struct tarn_impl_thread_state *thread = tarn_impl_here();
    thread->drains++;
    for (uintptr_t message; (message = thread->ready);) {
        thread->ready = *tarn_message_link(message);
        dispatch(message, thread->loop);
    }
    thread->drains++;
}

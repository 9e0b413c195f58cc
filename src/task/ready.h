// Messages, and each thread's ready list. Whatever would otherwise nest without bound goes on the
// list, which the outermost library call runs. That keeps the stack flat.
#ifndef TARN_TASK_READY_H
#define TARN_TASK_READY_H

#include "task/core.h"

// Cancels and notifications call each other directly up to this depth, and then use the list.
enum { TARN_MOST_NESTING = 12 };

enum tarn_errand {
    TARN_DELIVER,        // To the waiting loop: collect it, and run the continuation.
    TARN_NOTIFY,         // Notify its waiter.
    TARN_NOTIFY_POSTING, // The same, for tarn_promise_post.
    TARN_VISIT,          // Run the kind's visit.
};

// A message is a task's own address, so sending cannot fail. This bit makes it the task's cancel.
enum { TARN_CANCEL_MESSAGE = 1 };

static inline uintptr_t tarn_message(tarn_core *core, enum tarn_errand errand)
{
    core->errand = (uint8_t)errand;
    TARN_ASSUME_(!((uintptr_t)core & TARN_CANCEL_MESSAGE));
    return (uintptr_t)core;
}

static inline tarn_core *tarn_message_core(uintptr_t message)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a tagged pointer.
    return (tarn_core *)(message & ~(uintptr_t)TARN_CANCEL_MESSAGE);
}

static inline uintptr_t *tarn_message_link(uintptr_t message)
{
    tarn_core *core = tarn_message_core(message);
    return message & TARN_CANCEL_MESSAGE ? &core->next_cancel : &core->next;
}

// Inside tarn_impl_enter.
static inline void tarn_ready_push_on(struct tarn_impl_thread_state *thread, uintptr_t message)
{
    *tarn_message_link(message) = 0;
    *(thread->ready ? tarn_message_link(thread->last_ready) : &thread->ready) = message;
    thread->last_ready = message;
}

static inline void tarn_ready_push(uintptr_t message)
{
    tarn_ready_push_on(&tarn_impl_thread, message);
}

// For the outermost call, between the things that it runs.
static inline void tarn_ready_run(void)
{
    if (TARN_UNLIKELY_(tarn_impl_thread.ready))
        tarn_impl_drain();
}

// Acts on a chain of messages that has reached `loop`, which the caller owns or has adopted.
void tarn_dispatch_all(uintptr_t message, tarn_loop *loop);

#endif

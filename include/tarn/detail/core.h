// What every pooled task starts with, and each thread's place in the library. Private: see
// <tarn/task.h>, and src/task/core.h for the protocol.
#ifndef TARN_DETAIL_CORE_H
#define TARN_DETAIL_CORE_H

#include <tarn/detail/list.h>
#include <tarn/pool.h>
#include <tarn/task.h>

TARN_EXTERN_C_BEGIN

typedef void tarn_impl_continuation(tarn_result result, void *ctx);

// A type of task, and its pool.
struct tarn_impl_kind {
    struct tarn_impl_declared declared;
    const struct tarn_impl_ops *ops;
};

struct tarn_impl_core {
    uint64_t id; // generation << 32 | slot
    struct tarn_impl_kind *kind;
    tarn_result result;
    tarn_impl_continuation *continuation; // These two and `wakes_frame` are the waiting loop's.
    void *ctx;
    uintptr_t next;        // Its link as a message,
    uintptr_t next_cancel; // and as a cancel, which may travel at the same time.
    uint32_t home;         // The slot of the loop that carries out a cancel, or 0 for any thread.
    uint8_t errand;        // What the message asks for.
    bool wakes_frame;      // Whether `ctx` is an async function's frame.
    uint8_t mode;          // The kind's own.
};

struct tarn_impl_thread_state {
    unsigned depth;  // Library calls in progress. The outermost runs the ready list.
    uint32_t waiter; // The slot of this thread's loop, or 0.
    uintptr_t ready, last_ready;
    struct tarn_impl_loop *loop;
    // Of that loop, for awaiting a tick inline: what tarn_next_frame returns, the frames that wait
    // for it, and the count of waiters.
    tarn_task next_tick;
    struct tarn_list *tick_frames;
    size_t *waiters;
    uint64_t newest;  // The task that it made last.
    unsigned nesting; // Cancels and notifications on the stack.
    unsigned drains;  // Counts the starts and ends of runs of the ready list: odd during one.
    bool posting;     // Waiters on this thread are to wait for a poll.
};

TARN_DECLARE_SHARED_(TARN_API, struct tarn_impl_thread_state, tarn_impl_thread_);
#define tarn_impl_thread TARN_LIBRARYS_(tarn_impl_thread_)

TARN_API void tarn_impl_drain(void);

// Makes this thread's loop, or else leaves the failure in `next_tick`.
TARN_API void tarn_impl_start_ticking(void);

TARN_INLINE void tarn_impl_enter(void)
{
    tarn_impl_thread.depth++;
}

TARN_NO_UBSAN_ TARN_INLINE void tarn_impl_leave_on(struct tarn_impl_thread_state *thread)
{
    if (TARN_UNLIKELY_(thread->ready) && thread->depth == 1)
        tarn_impl_drain();
    thread->depth--;
}

// Inline code never takes the thread's plain address. Under gcc's UBSan, the test of it for NULL
// reads flags from an instruction that the linker replaces, and fails at random.
TARN_INLINE void tarn_impl_leave(void)
{
    if (TARN_UNLIKELY_(tarn_impl_thread.ready) && tarn_impl_thread.depth == 1)
        tarn_impl_drain();
    tarn_impl_thread.depth--;
}

TARN_EXTERN_C_END

#endif

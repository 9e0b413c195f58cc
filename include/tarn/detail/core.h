// What every pooled task starts with, and each thread's place in the library. Private: see
// <tarn/task.h>, and src/task/core.h for the protocol.
#ifndef TARN_DETAIL_CORE_H
#define TARN_DETAIL_CORE_H

#include <tarn/detail/slot.h>
#include <tarn/pool.h>
#include <tarn/result.h>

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
    size_t *waiters;                         // That loop's count of them,
    uint64_t next_tick_head, next_tick_body; // and what tarn_next_frame returns.
    struct tarn_cache *promises;
    uint64_t newest;  // The task that it made last.
    unsigned nesting; // Cancels and notifications on the stack.
    unsigned drains;  // Counts the starts and ends of runs of the ready list: odd during one.
    bool posting;     // Waiters on this thread are to wait for a poll.
};

TARN_DECLARE_SHARED_(TARN_API, struct tarn_impl_thread_state, tarn_impl_thread_);
#define tarn_impl_thread TARN_LIBRARYS_(tarn_impl_thread_)

TARN_API void tarn_impl_drain(void);

// Makes this thread's loop, or else leaves the failure as the next tick.
TARN_API void tarn_impl_start_ticking(void);

typedef struct tarn_impl_thread_state tarn_impl_thread_state;

// For code that uses it more than once: in a shared object, each look-up is a call. Hiding the
// address also keeps gcc's UBSan from testing it by flags that the linker does not preserve.
TARN_INLINE tarn_impl_thread_state *tarn_impl_here(void)
{
    tarn_impl_thread_state *thread = &tarn_impl_thread;
    TARN_OPAQUE_(thread);
    TARN_ASSUME_(thread);
    return thread;
}

// Ends a library call, which began by adding 1 to `depth`.
TARN_INLINE void tarn_impl_leave_on(tarn_impl_thread_state *thread)
{
    if (TARN_UNLIKELY_(thread->ready) && thread->depth == 1)
        tarn_impl_drain();
    thread->depth--;
}

// Makes an idle object a pending task. Its fields must be ready: a cancel may follow at once.
TARN_INLINE uint64_t tarn_impl_open(tarn_impl_thread_state *thread, struct tarn_impl_core *core)
{
    uint64_t id = core->id;
    // A plain store: nobody else writes an idle slot.
    TARN_STORE_RELEASE_(&tarn_impl_slot_at(id)->state, tarn_impl_state_plain(id, 0));
    thread->newest = id;
    return id;
}

// Has `fn` receive the result of `core`, to which this thread's loop has just subscribed.
TARN_INLINE void tarn_impl_expect(tarn_impl_thread_state *thread, struct tarn_impl_core *core,
                                  tarn_impl_continuation *fn, void *ctx, bool wakes_frame)
{
    core->continuation = fn;
    // Atomic for the sake of snapshots.
    TARN_STORE_RELAXED_(&core->ctx, ctx);
    TARN_STORE_RELAXED_(&core->wakes_frame, wakes_frame);
    ++*thread->waiters;
}

// Tells `waiter` that `core` has finished. It may run inside the call, unless that is inside
// tarn_impl_enter; no lock may be held.
TARN_API void tarn_impl_notify(struct tarn_impl_core *core, uint32_t waiter);

// Pools an object that is idle: one that was never opened, or whose generation has advanced.
TARN_API void tarn_impl_recycle(struct tarn_impl_core *core);

// The same, if that is a hit on `cache`, its pool's. False, with nothing done, otherwise.
TARN_INLINE bool tarn_impl_stow_in(struct tarn_cache *cache, struct tarn_impl_core *core)
{
    TARN_ASSUME_(core);
    return TARN_LIKELY_(!tarn_impl_worn_out(core->id)) && TARN_LIKELY_(tarn_impl_push(cache, core));
}

TARN_INLINE bool tarn_impl_stow(struct tarn_impl_core *core)
{
    return tarn_impl_stow_in(TARN_POOL_CACHE_(TARN_LOAD_ACQUIRE_(&core->kind->declared.pool)),
                             core);
}

// Consumes a task that has finished, and that nobody awaits or holds, in one step. False, with
// nothing done, in any other case.
TARN_INLINE bool tarn_impl_take_plainly(struct tarn_impl_slot *slot, uint64_t id,
                                        tarn_result *result)
{
    const uint64_t any_ending = (TARN_STAGE - TARN_STAGE_SUCCEEDED) | TARN_ASKED_TO_CANCEL;
    const uint64_t succeeded = (id & TARN_GENERATION) + TARN_STAGE_SUCCEEDED;
    uint64_t next = id + TARN_GENERATION_ONE;
    // It guesses. A load could overtake the swap that has just finished the task, and undoing that
    // takes the processor five times as long as a swap that fails.
    for (uint64_t state = succeeded;
         TARN_UNLIKELY_(!tarn_impl_state_swap(slot, &state, next & TARN_GENERATION));)
        if ((state & ~any_ending) != succeeded)
            return false;
    struct tarn_impl_core *core = slot->core;
    *result = core->result;
    core->id = next;
    if (!tarn_impl_stow(core))
        tarn_impl_recycle(core);
    return true;
}

TARN_EXTERN_C_END

#endif

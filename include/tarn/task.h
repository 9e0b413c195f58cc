/// @file
/// Tasks: work that finishes with a result. Once their pools are warm they allocate nothing.
///
/// **Consuming.** A task starts at once, and is consumed exactly once, on any thread: by an await,
/// a combinator, tarn_take(), tarn_wait(), tarn_then(), tarn_then_inline() or tarn_forget().
/// Consuming a pooled task again gives TARN_STALE, for ever, and a second waiter gets TARN_BUSY.
/// Neither disturbs the rightful user.
///
/// **Lending.** Memory lent to a task must stay valid until that task has finished, cancelled or
/// not. Free it after the await, in TARN_FINALLY, or when its group has ended.
///
/// **Continuations** run before the outermost library call on their thread returns, in constant
/// stack. One that another thread makes ready runs at its own thread's next poll or tick.
///
/// **Out of memory.** A call that fails for lack of memory returns a task failed with
/// TARN_NO_MEMORY, and consumes nothing: its input tasks run on, and stay the caller's. The same
/// happens past 33 million pooled tasks.
#ifndef TARN_TASK_H
#define TARN_TASK_H

#include <tarn/config.h>
#include <tarn/detail/promise.h>
#include <tarn/result.h>

TARN_EXTERN_C_BEGIN

/// A handle of 16 bytes, passed by value. A task that was finished from the start carries its
/// result here, and uses no pool. All zeros is a finished success.
typedef struct tarn_task {
    uint64_t head_; ///< Private.
    uint64_t body_; ///< Private.
} tarn_task;

/// @cond
// Set in head_ unless the task is its own result, whose error and tag are then head_'s halves.
#define TARN_UNFINISHED_ (UINT64_C(1) << 63)

TARN_INLINE tarn_task tarn_impl_task_of(tarn_result result)
{
    tarn_task task = {(uint64_t)result.tag_ << 32 | (uint32_t)result.error,
                      (uint64_t)result.value.i};
    return task;
}

TARN_INLINE tarn_result tarn_impl_result_of(tarn_task task)
{
    tarn_result result = {
        (int)(uint32_t)task.head_, (uint32_t)(task.head_ >> 32), {(int64_t)task.body_}};
    return result;
}

// The slot of a pooled task, or NULL.
TARN_INLINE struct tarn_impl_slot *tarn_impl_task_slot(tarn_task task)
{
    return TARN_LIKELY_(task.head_ == TARN_UNFINISHED_) ? tarn_impl_slot_find(task.body_)
                                                        : TARN_NULL_;
}

TARN_API TARN_COLD tarn_task tarn_impl_ready_checked(tarn_result result);
// These take a handle by halves, or else gcc keeps it in a vector register, which stalls.
TARN_API tarn_result tarn_impl_take(uint64_t head, uint64_t body);
TARN_API int tarn_impl_then(uint64_t head, uint64_t body, tarn_impl_continuation *fn, void *ctx);
/// @endcond

/// A task that has finished with `result`. Checked mode pools it, to catch a second consumer.
TARN_NODISCARD TARN_INLINE tarn_task tarn_ready(tarn_result result)
{
    if (TARN_UNLIKELY_(TARN_LOAD_RELAXED_(&tarn_impl_may_check)))
        return tarn_impl_ready_checked(result);
    return tarn_impl_task_of(result);
}

/// Consumes a finished task. If it is unfinished, returns TARN_PENDING and does not consume it.
TARN_INLINE tarn_result tarn_take(tarn_task task)
{
    struct tarn_impl_slot *slot = tarn_impl_task_slot(task);
    tarn_result result;
    if (TARN_LIKELY_(slot && tarn_impl_take_plainly(slot, task.body_, &result)))
        return result;
    return task.head_ & TARN_UNFINISHED_ ? tarn_impl_take(task.head_, task.body_)
                                         : tarn_impl_result_of(task);
}

/// Polls this thread's loop until the task has finished, asleep in between, and consumes it. It
/// never ticks. Where it would hang, it returns TARN_INVALID and does not consume: inside a task
/// or continuation, and once the task is waiting for a tick, a phase or game time of this loop.
/// It sees such a wait through any number of async functions, up to 100 nested combinators, and a
/// group's 32 oldest members.
///
/// While it receives a long run of short jobs that fill every processor, it leaves those to the
/// workers, and sees results and other threads' messages about every 0.1 ms. A thread whose
/// timer slack is 0.2 ms or more never does so.
TARN_API tarn_result tarn_wait(tarn_task task);

/// Consumes the task, and has `fn` receive its result on the calling thread. If that thread exits
/// first, `fn` never runs and the task is forgotten. Returns 0; or TARN_STALE, TARN_BUSY,
/// TARN_INVALID, TARN_CLOSED or TARN_NO_MEMORY, and then nothing is consumed and `fn` never runs.
TARN_INLINE int tarn_then(tarn_task task, void (*fn)(tarn_result result, void *ctx), void *ctx)
{
    struct tarn_impl_slot *slot = tarn_impl_task_slot(task);
    tarn_impl_thread_state *thread = tarn_impl_here();
    if (TARN_UNLIKELY_(!slot || !fn || !thread->waiter ||
                       !tarn_impl_subscribe_plainly(slot, task.body_, thread->waiter)))
        return tarn_impl_then(task.head_, task.body_, fn, ctx);
    tarn_impl_expect(thread, slot->core, fn, ctx, false);
    return 0;
}

/// tarn_then(), but `fn` runs on whichever thread finishes the task, or on this one if it has
/// finished already. It needs no loop.
TARN_API int tarn_then_inline(tarn_task task, void (*fn)(tarn_result result, void *ctx), void *ctx);

/// Consumes the task and lets it run on. Its value is dropped, and a failure goes to the
/// unobserved handler.
TARN_API void tarn_forget(tarn_task task);

/// How far a task has come.
typedef enum tarn_task_status {
    TARN_TASK_PENDING,   ///< Unfinished.
    TARN_TASK_SUCCEEDED, ///< Finished with error 0.
    TARN_TASK_FAILED,    ///< Finished with any error but TARN_CANCELLED.
    TARN_TASK_CANCELLED, ///< Finished with TARN_CANCELLED.
    TARN_TASK_STALE      ///< Finished, and its result has been received or dropped.
} tarn_task_status;

/// Like tarn_done() and tarn_cancel(), this works on any copy of the handle, from any thread, also
/// once the task is awaited or forgotten.
TARN_API tarn_task_status tarn_status(tarn_task task);

/// Whether the task has ended.
TARN_API bool tarn_done(tarn_task task);

/// Asks the task to end. It may take its time, or succeed all the same. False if it had already
/// ended. A task that belongs to another thread hears of it at that thread's next poll or tick.
/// Also false, with no effect, for a wait for polls, ticks or a phase: cancel its waiter.
TARN_API bool tarn_cancel(tarn_task task);

/// Something that nobody received. Its string lasts until the handler returns.
typedef struct tarn_unobserved {
    /// The failure; or TARN_PENDING for a task that tarn_loop_close() or tarn_shutdown() found
    /// unfinished or never consumed.
    int error;
    const char *task; ///< The async function's name, or the kind of task.
    tarn_value value; ///< The failure's value.
} tarn_unobserved;

/// Replaces the handler that each failure reaches, exactly once, if nobody receives it. NULL
/// restores the default, a line on stderr. Cancellations come only if
/// tarn_settings::report_cancellations is on. The handler runs on any thread, outside every lock.
TARN_API void tarn_on_unobserved(void (*fn)(const tarn_unobserved *report, void *ctx), void *ctx);

/// @name Promises
/// A task that its producer finishes by a call. Any thread may make any of these calls.
/// @{

/// The producer's handle, of 8 bytes. All zeros is stale.
typedef struct tarn_promise {
    uint64_t id_; ///< Private.
} tarn_promise;

/// What a cancel does. There is no default, because each can hurt.
typedef enum tarn_cancel_mode {
    /// It finishes the task, so the producer must not be using the waiter's memory.
    TARN_CANCEL_AT_ONCE = 1,
    /// Only the producer finishes the task, so the waiter waits for as long as that takes.
    TARN_CANCEL_BY_PRODUCER
} tarn_cancel_mode;

/// Makes a promise, whose task must be consumed. If that fails, the task has failed with
/// TARN_NO_MEMORY or TARN_INVALID, and completing the promise returns false.
TARN_NODISCARD TARN_INLINE tarn_promise tarn_promise_create(tarn_cancel_mode mode)
{
    bool known = mode == TARN_CANCEL_AT_ONCE || mode == TARN_CANCEL_BY_PRODUCER;
    tarn_promise promise = {known ? tarn_impl_promise_create((uint8_t)mode)
                                  : (uint32_t)TARN_INVALID};
    return promise;
}

/// The promise's task. A pure conversion, which may be made any number of times.
TARN_NODISCARD TARN_INLINE tarn_task tarn_promise_task(tarn_promise promise)
{
    tarn_task task = {TARN_UNFINISHED_, promise.id_};
    tarn_task failed = {promise.id_, 0};
    return TARN_LIKELY_(promise.id_ > UINT32_MAX) || !promise.id_ ? task : failed;
}

/// Finishes the task. A waiter on this thread may run inside the call. If the task has ended
/// already, it drops what `result` owns and returns false; it never reaches a later task.
TARN_INLINE bool tarn_promise_complete(tarn_promise promise, tarn_result result)
{
    return tarn_impl_promise_complete(promise.id_, result);
}

/// tarn_promise_complete(), but a waiter on this thread runs at its next poll or tick too.
/// A tarn_then_inline() callback belongs to no thread, and may still run inside the call.
TARN_API bool tarn_promise_post(tarn_promise promise, tarn_result result);

/// Has `fn` run, once, if the task is cancelled. Call it on the creating thread, where `fn` will
/// run: at once if a cancel has come already, and at the next poll or tick if one comes from
/// another thread. It never starts after completion, and the task does not end before it returns.
/// False if the task has ended, or this thread can have no loop.
TARN_API bool tarn_promise_on_cancel(tarn_promise promise, void (*fn)(void *ctx), void *ctx);

#if UINTPTR_MAX >= UINT64_MAX
/// The promise as a C callback's `void *`, on 64-bit targets. It points at nothing.
TARN_INLINE void *tarn_promise_to_pointer(tarn_promise promise)
{
    return (void *)(uintptr_t)promise.id_; // NOLINT(performance-no-int-to-ptr)
}

/// The reverse of tarn_promise_to_pointer().
TARN_INLINE tarn_promise tarn_promise_from_pointer(const void *pointer)
{
    tarn_promise promise = {(uintptr_t)pointer};
    return promise;
}
#endif

/// @}
/// @name Shared tasks
/// The long-lived form, which any number of waiters await, on any threads, before or after it
/// finishes.
/// @{

/// A counted reference to a task's outcome.
typedef struct tarn_shared tarn_shared;

/// Consumes `task`, and returns one reference. NULL for lack of memory, and then `task` stays the
/// caller's.
TARN_API TARN_NODISCARD tarn_shared *tarn_share(tarn_task task);

/// A new waiter. It borrows the value, which lasts until the last release. Cancelling it never
/// cancels the source. For NULL it has failed with TARN_NO_MEMORY.
TARN_API TARN_NODISCARD tarn_task tarn_shared_task(tarn_shared *shared);

/// Adds a reference, and returns `shared`. NULL is ignored.
TARN_API tarn_shared *tarn_shared_retain(tarn_shared *shared);

/// Ends a reference. The last one cancels unfinished work, whose waiters end cancelled when it has
/// ended; drops the value; and reports a failure that no waiter was given. NULL is ignored.
TARN_API void tarn_shared_release(tarn_shared *shared);

/// @}
/// @name Combinators
/// They copy `tasks`, consume every input, pass a cancel on, and use no pooled object when every
/// input has finished already. They belong to no thread. `results` and `winner` may be NULL, and
/// are lent until the combinator has finished.
/// @{

/// Finishes when all inputs have. The outcome is the failure of lowest index, else a cancel, else
/// success, as it is for `n` 0. `results` receives each input's, in order, and the caller owns
/// them, on failure too. Without it they are forgotten.
TARN_API TARN_NODISCARD tarn_task tarn_when_all(const tarn_task *tasks, size_t n,
                                                tarn_result *results);

/// The outcome of the first input to finish, or of the lowest index among those that already have.
/// The others are cancelled and forgotten, and it finishes once they have ended too. `n` 0 is
/// TARN_INVALID.
TARN_API TARN_NODISCARD tarn_task tarn_race(const tarn_task *tasks, size_t n, size_t *winner);

/// Like tarn_race(), which is the safer choice, but it finishes with the first input. The others
/// run on, forgotten, so they must borrow nothing.
TARN_API TARN_NODISCARD tarn_task tarn_when_any(const tarn_task *tasks, size_t n, size_t *winner);

/// Cancels `task` after `ns` on this thread's loop, and finishes once it has ended. The outcome is
/// the task's own, but TARN_TIMED_OUT if that cancel ended it. It works after TARN_FINALLY too.
/// Its timer is removed as soon as the task ends.
TARN_API TARN_NODISCARD tarn_task tarn_timeout(tarn_task task, int64_t ns);

/// tarn_timeout() that always consumes `task`, so it is safe around a call that borrows from the
/// waiter. If there is no memory for the deadline, it cancels `task` and returns it.
TARN_API TARN_NODISCARD tarn_task tarn_within(tarn_task task, int64_t ns);

/// The same outcome as `task`, but it ignores cancels: its waiter waits on.
TARN_API TARN_NODISCARD tarn_task tarn_shield(tarn_task task);

/// @}

TARN_EXTERN_C_END

#endif

/// @file
/// The loop. Each thread has one, made on first use, and the host drives it by tarn_tick() or
/// tarn_poll(). Every call here is about the calling thread's loop. The calls that drive or close
/// it are refused inside a task or continuation: they do nothing, and TARN_INVALID goes to the
/// unobserved handler under the call's name.
///
/// Loops also trim all pools, once for the whole process: every 300 ticks, or every 5 s where
/// nobody ticks. A long check is spread over several ticks or polls.
///
/// In the child of a `fork`, the forking thread's loop goes on. The other threads' functions and
/// timers never finish there.
#ifndef TARN_LOOP_H
#define TARN_LOOP_H

#include <tarn/task.h>

TARN_EXTERN_C_BEGIN

/// Runs one tick: what tarn_poll() does, then game-time delays and the waits for this tick.
TARN_API void tarn_tick(void);

/// Runs completions from other threads, timers that are due, and yields. Returns the ns until it
/// is due again, or -1 if only the wake hook can tell. While pools have something to trim, that
/// is no later than the next check. After a run of cancelled timers it may be too soon.
TARN_API int64_t tarn_poll(void);

/// Replaces the loop's clock, which must never go back; NULL restores the system's monotonic one.
/// Delays that are running keep the time that they have left. `now` must not call the library.
/// Returns 0, TARN_NO_MEMORY, or TARN_CLOSED on a thread that is exiting.
TARN_API int tarn_set_clock(int64_t (*now)(void *ctx), void *ctx);

/// The time on the loop's clock.
TARN_API int64_t tarn_now(void);

/// Has `fn` called when the loop needs a poll sooner than the last one said: for new work, or an
/// earlier deadline. It runs on any thread, and must only signal the host, not call the library.
/// Replacing it, or clearing it with NULL, waits for calls in flight. Returns as tarn_set_clock().
TARN_API int tarn_set_wake(void (*fn)(void *ctx), void *ctx);

/// What is waiting on the loop: async functions, timers, and the callbacks of tarn_then() and
/// tarn_group_close().
TARN_API size_t tarn_loop_pending(void);

/// Cancels the loop's tasks, and polls, ticks and runs phases for up to `ns` while they clean up.
/// Cleanup that has begun is not cancelled. It reports the async functions and callbacks that are
/// left to the unobserved handler, and returns how many. The loop stays usable. A thread that has
/// tasks should call it before it exits.
TARN_API size_t tarn_loop_close(int64_t ns);

/// @name Waits
/// A cancel ends any of them at once, without a tick.
///
/// A handle from tarn_yield(), tarn_next_frame() or tarn_next_phase() has no object, and awaiting
/// it uses none: it names its moment, and keeps it when stored. It is cancelled through its waiter;
/// tarn_cancel() on the handle returns false.
/// @{

/// Until the next poll or tick.
TARN_API TARN_NODISCARD tarn_task tarn_yield(void);

/// Until the next tick.
TARN_NODISCARD TARN_INLINE tarn_task tarn_next_frame(void)
{
    if (TARN_UNLIKELY_(!tarn_impl_thread.loop))
        tarn_impl_start_ticking();
    tarn_task tick = {tarn_impl_thread.next_tick_head, tarn_impl_thread.next_tick_body};
    return tick;
}

/// Until the `n`th tick from now, whatever the phase. 0 or less has finished already.
TARN_API TARN_NODISCARD tarn_task tarn_delay_frames(int n);

/// For `ns` on the loop's clock. 0 or less has finished already. Equal deadlines end in order.
TARN_API TARN_NODISCARD tarn_task tarn_delay(int64_t ns);

/// Until tarn_now() reaches `deadline`. Add the period to the last deadline, and a periodic task
/// never drifts.
TARN_API TARN_NODISCARD tarn_task tarn_delay_until(int64_t deadline);

/// Until `holds` returns true. It is tested now, and then at each tick.
TARN_API TARN_NODISCARD tarn_task tarn_until(bool (*holds)(void *ctx), void *ctx);

/// @}
/// @name Game time and phases
/// To pause a game, set the scale to 0 and stop running its phase; its menu goes on ticking.
/// @{

/// Sets how fast game time runs against the loop's clock; it starts at 1. Returns as
/// tarn_set_clock(), or TARN_INVALID unless `scale` is finite and not negative.
TARN_API int tarn_set_time_scale(double scale);

/// Game time, in ns since the loop was made.
TARN_API int64_t tarn_game_now(void);

/// Until the first tick after `ns` of game time. 0 or less has finished already.
TARN_API TARN_NODISCARD tarn_task tarn_delay_game(int64_t ns);

/// Phases are numbered from 0 to one less than this. Their meaning and order are the host's.
#define TARN_PHASES 16

/// Until the host next runs `phase`. TARN_INVALID if there is no such phase.
TARN_API TARN_NODISCARD tarn_task tarn_next_phase(unsigned phase);

/// Resumes what waits for `phase`. It may run any number of times between ticks, and moves no
/// clock.
TARN_API void tarn_run_phase(unsigned phase);

/// @}

/// Names a thread's loop, for tarn_run_on(). Safe to keep after that thread has exited.
typedef struct tarn_loop_id {
    uint64_t id_; ///< Private.
} tarn_loop_id;

/// This thread's loop. All zeros, which names none, if it could not be made.
TARN_API tarn_loop_id tarn_loop_current(void);

TARN_EXTERN_C_END

#endif

/// @file
/// Working together: jobs on other threads, and the objects that tasks share. Any thread may call
/// anything here, unless a comment says otherwise. Groups, channels, semaphores and events come
/// from pools; their calls take a short lock, under which none of your code runs but the
/// allocator and, in checked mode, a report of a write to idle memory.
///
/// A `create` returns NULL, with errno, on failure. A `destroy` ignores NULL, ends the waits that
/// are pending with TARN_CLOSED, and must be the last call on its object.
#ifndef TARN_SYNC_H
#define TARN_SYNC_H

#include <tarn/loop.h>

TARN_EXTERN_C_BEGIN

/// @name Jobs
/// @{

/// Runs `fn(arg)` on a worker; they start on first use. A cancel skips the job if it is queued, and
/// waits for it if it is running. During shutdown the task fails with TARN_CLOSED, and if no worker
/// can start, with TARN_NO_MEMORY.
///
/// An idle worker takes any job that waits, and may watch for one for 20 us before it sleeps. After
/// a run of very short jobs, one worker is left to carry on alone, and if its next job is long the
/// others join within about 0.2 ms.
///
/// A job may call tarn_wait(): another thread then stands in for its worker, up to 256 of them.
/// That is the only time that a worker's own loop runs. The child of a `fork` starts new workers,
/// and does not run the jobs that were queued.
TARN_API TARN_NODISCARD tarn_task tarn_run(tarn_result (*fn)(void *arg), void *arg);

/// For a job to ask whether it has been cancelled, or a shutdown is waiting for it. False outside
/// one.
TARN_API bool tarn_run_cancelled(void);

/// Calls `fn(arg)` on another thread's loop, at its next poll or tick, and finishes as the task
/// that it returns does. A cancel skips the call, or passes to that task. TARN_CLOSED if that
/// thread exits first.
TARN_API TARN_NODISCARD tarn_task tarn_run_on(tarn_loop_id loop, tarn_task (*fn)(void *arg),
                                              void *arg);

/// A job that the host's job system has been given.
typedef struct tarn_job tarn_job;

/// Gives later jobs to the host's own job system instead of the workers; NULL restores them.
/// `submit` runs inside tarn_run(). It returns 0, and sees to it that tarn_job_run() is called
/// once; or it returns an error, with which the task fails.
TARN_API void tarn_set_executor(int (*submit)(tarn_job *job, void *ctx), void *ctx);

/// Runs a submitted job on this thread, unless it has been cancelled, and ends it.
TARN_API void tarn_job_run(tarn_job *job);

/// @}
/// @name Groups
/// A growing set of tasks: how an entity or a server owns its work.
/// @{

/// A group.
typedef struct tarn_group tarn_group;

/// Zero means the default.
typedef struct tarn_group_options {
    /// Keeps each member's outcome for tarn_group_next(). Otherwise members are forgotten as they
    /// end, so that a long-lived group holds only those that are running.
    bool keep_outcomes;
    /// Cancels all members, later ones too, when one fails with any error but TARN_CANCELLED.
    bool cancel_on_failure;
    /// Room to grow. Must be zero.
    size_t reserved_[4];
} tarn_group_options;

/// Makes an empty group. `options` may be NULL.
TARN_API tarn_group *tarn_group_create(const tarn_group_options *options);

/// Consumes `task` as a member, and returns 0. While the group is closing, the member is cancelled
/// at once, and `ended` waits for it too. On TARN_NO_MEMORY, TARN_STALE or TARN_BUSY nothing is
/// consumed.
TARN_API int tarn_group_add(tarn_group *group, tarn_task task, void *tag);

/// The members that have not ended.
TARN_API size_t tarn_group_size(tarn_group *group);

/// The next outcome, in finishing order, of a group that keeps them (else TARN_INVALID). `tag`, if
/// not NULL, is lent, and receives the member's. TARN_CLOSED if there are no members or outcomes.
TARN_API TARN_NODISCARD tarn_task tarn_group_next(tarn_group *group, void **tag);

/// Succeeds once no member is running. Cancelling it leaves the members alone.
TARN_API TARN_NODISCARD tarn_task tarn_group_join(tarn_group *group);

/// Cancels the present members. The group stays open.
TARN_API void tarn_group_cancel(tarn_group *group);

/// Cancels all members, and ends the group once they have ended: outcomes that it kept are
/// forgotten, and then `ended`, if not NULL, runs on the calling thread, or on any if that one has
/// exited. It follows the last TARN_FINALLY, so it may free what the members borrow. A member may
/// call this, and until `ended` members may still use the group; a second close does
/// nothing. NULL is ignored.
///
/// It does not wait, and `ended` may need the calling thread to poll or tick. To wait for the
/// members, call tarn_group_cancel(), await tarn_group_join(), and then close.
TARN_API void tarn_group_close(tarn_group *group, void (*ended)(void *ctx), void *ctx);

/// @}
/// @name Channels
/// First in, first out, for any number of senders and receivers. No item is ever lost: a receive
/// that is cancelled takes none, and one whose result nobody receives, such as the loser of a race,
/// puts its item back at the front, even past the capacity. If memory has run out, there is room
/// for two such items, and `drop` gets any more.
///
/// While another thread is busy at the other end, a call may give it up to a microsecond to get
/// ahead. Storage follows the items down; between two threads, the last KiB goes when a receive
/// has to wait.
///
/// About a million channels and semaphores can exist at once.
/// @{

/// A channel of tarn_value items.
typedef struct tarn_channel tarn_channel;

/// Zero means the default.
typedef struct tarn_channel_options {
    /// The items that it holds before senders wait. 0 is unbounded.
    size_t capacity;
    /// Disposes of items that are left when it is destroyed, or come back after that. May be NULL.
    /// It is remembered until at least 512 more channels and semaphores have been destroyed.
    void (*drop)(tarn_value item, void *ctx);
    /// Passed to `drop`.
    void *ctx;
    /// Room to grow. Must be zero.
    size_t reserved_[4];
} tarn_channel_options;

/// Makes an empty channel. `options` may be NULL.
TARN_API tarn_channel *tarn_channel_create(const tarn_channel_options *options);

/// Ends a channel, and drops its items.
TARN_API void tarn_channel_destroy(tarn_channel *channel);

/// Succeeds once the channel has taken `item`. On failure the item is still the sender's, and is
/// the failure's value.
TARN_API TARN_NODISCARD tarn_task tarn_channel_send(tarn_channel *channel, tarn_value item);

/// Succeeds with the next item. TARN_CLOSED once the channel is closed and empty.
TARN_API TARN_NODISCARD tarn_task tarn_channel_receive(tarn_channel *channel);

/// Sends without waiting. Returns 0, TARN_PENDING if it is full, TARN_CLOSED or TARN_NO_MEMORY.
TARN_API TARN_NODISCARD int tarn_channel_try_send(tarn_channel *channel, tarn_value item);

/// Receives without waiting. TARN_PENDING if it is empty but open.
TARN_API TARN_NODISCARD tarn_result tarn_channel_try_receive(tarn_channel *channel);

/// Fails waiting and later sends with TARN_CLOSED. Receivers drain what it holds.
TARN_API void tarn_channel_close(tarn_channel *channel);

/// The items that it holds.
TARN_API size_t tarn_channel_size(tarn_channel *channel);

/// @}
/// @name Semaphores
/// Waiters get permits in order. None is ever lost: an acquire that is cancelled takes none, and
/// one whose result nobody receives gives its permit back.
/// @{

/// A counting semaphore. With one permit it is a lock that tasks can hold across awaits.
typedef struct tarn_semaphore tarn_semaphore;

/// Makes a semaphore with `permits`.
TARN_API tarn_semaphore *tarn_semaphore_create(size_t permits);

/// Ends a semaphore.
TARN_API void tarn_semaphore_destroy(tarn_semaphore *semaphore);

/// Succeeds with one permit.
TARN_API TARN_NODISCARD tarn_task tarn_semaphore_acquire(tarn_semaphore *semaphore);

/// Takes a permit if one is free.
TARN_API TARN_NODISCARD bool tarn_semaphore_try_acquire(tarn_semaphore *semaphore);

/// Adds one permit.
TARN_API void tarn_semaphore_release(tarn_semaphore *semaphore);

/// The permits that are free.
TARN_API size_t tarn_semaphore_available(tarn_semaphore *semaphore);

/// @}
/// @name Events
/// @{

/// Something that happens again and again. It remembers nothing.
typedef struct tarn_event tarn_event;

/// Makes an event.
TARN_API tarn_event *tarn_event_create(void);

/// Ends an event.
TARN_API void tarn_event_destroy(tarn_event *event);

/// Succeeds with the value of the next firing.
TARN_API TARN_NODISCARD tarn_task tarn_event_wait(tarn_event *event);

/// Wakes, in order and exactly once, each waiter that came before this call. Returns how many.
TARN_API size_t tarn_event_fire(tarn_event *event, tarn_value value);

/// @}

TARN_EXTERN_C_END

#endif

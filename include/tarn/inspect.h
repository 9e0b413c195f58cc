/// @file
/// Looking inside a running program. Any thread may call these while others work; they take a
/// lock that gets and puts do not.
#ifndef TARN_INSPECT_H
#define TARN_INSPECT_H

#include <stdio.h>
#include <tarn/buffer.h>
#include <tarn/config.h>

TARN_EXTERN_C_BEGIN

/// One pool's figures: exact when the pool is at rest, and close to it otherwise.
typedef struct tarn_pool_info {
    const char *name;      ///< Lasts as long as the pool, or the visitor's call.
    size_t size;           ///< tarn_pool_options::size.
    size_t idle;           ///< Objects in the pool.
    size_t in_use;         ///< Objects lent out.
    size_t ceiling;        ///< The present bound on `idle`.
    uint64_t created;      ///< Objects ever made.
    uint64_t destroyed;    ///< Objects ever let go, for any reason.
    uint64_t turned_away;  ///< Of those, the ones put when the pool had no room.
    uint64_t trimmed;      ///< Of those, the ones that trims and clears destroyed.
    uint64_t bytes;        ///< `size` times the live objects, idle or in use. Saturates.
    uint64_t id;           ///< Tells pools of one name apart. Never reused.
    size_t peak;           ///< The most objects that were ever live at once.
    size_t reserve;        ///< See tarn_pool_reserve().
    size_t caches;         ///< Threads and handles that have a cache of it now.
    tarn_trim_policy trim; ///< tarn_pool_options::trim.
    bool fixed;            ///< Whether the ceiling is fixed.
    size_t reserved_[4];   ///< Room to grow.
} tarn_pool_info;

/// The figures of one pool.
TARN_API tarn_pool_info tarn_pool_inspect(tarn_pool *pool);

/// Calls `visit` for every pool, the built-in ones included, outside every lock. It may call any
/// function; a pool that is made or destroyed meanwhile may or may not be visited.
TARN_API void tarn_pools_visit(void (*visit)(const tarn_pool_info *info, void *ctx), void *ctx);

/// How a live task is doing. One that has finished lives until it is consumed.
typedef enum tarn_task_state {
    TARN_STATE_WAITING,    ///< Unfinished.
    TARN_STATE_RUNNING,    ///< An async function that was resumed, and ran during the snapshot.
    TARN_STATE_CANCELLING, ///< Asked to cancel, and still waiting.
    TARN_STATE_SUCCEEDED,  ///< Finished with a success.
    TARN_STATE_FAILED,     ///< Finished with a failure.
    TARN_STATE_CANCELLED   ///< Finished by a cancel.
} tarn_task_state;

/// In place of an index: there is no parent.
#define TARN_NO_PARENT UINT32_MAX

/// In place of an age: the tracker is off.
#define TARN_NO_AGE INT64_C(-1)

/// One level of a stack of awaits, which stands for all the tasks that are alike from their root
/// down to it. Its strings belong to the snapshot, and are never NULL.
typedef struct tarn_stack_info {
    const char *name;       ///< The async function, or a kind such as "promise" or "race".
    const char *file;       ///< Where an async function last waited; else empty.
    const char *waits_for;  ///< "poll", "tick", "phase", "time", "game time", a name, or empty.
    const char *awaited_by; ///< For a root: "forgotten", "callback", "nobody yet" or a kind.
    uint64_t thread;        ///< The system's id of the thread that runs or awaits them, or 0.
    int64_t oldest;         ///< The greatest of their ages.
    uint32_t count;         ///< How many tasks it stands for.
    uint32_t parent;        ///< The index of the level that awaits it, or TARN_NO_PARENT.
    uint32_t depth;         ///< 0 for a root.
    uint32_t line;          ///< In `file`; else 0.
    tarn_task_state state;  ///< Of each of them.
    uint32_t reserved_[3];  ///< Room to grow.
} tarn_stack_info;

/// One live task. A task that was finished from the start has no object, and is not listed.
typedef struct tarn_task_info {
    uint64_t id;     ///< Never reused.
    int64_t age;     ///< Since the tracker or a snapshot first saw it, or TARN_NO_AGE.
    uint32_t stack;  ///< Indexes `stacks`, for its name, thread, state, place and wait.
    uint32_t parent; ///< The index of the task that awaits it, or TARN_NO_PARENT.
} tarn_task_info;

/// The loop of one thread.
typedef struct tarn_loop_info {
    uint64_t thread; ///< The system's id.
    uint64_t polls;  ///< Turns ever made, ticks included.
    uint64_t ticks;  ///< Ticks ever made.
    /// How long it has had work and made no progress, from a second on; else 0. Only the tracker
    /// can tell.
    int64_t stuck;
    size_t tasks;        ///< Those that it runs or awaits directly.
    char name[16];       ///< The thread's.
    size_t reserved_[2]; ///< Room to grow.
} tarn_loop_info;

/// A copy of what is alive: exact when the program is at rest, and close to it otherwise.
typedef struct tarn_snapshot {
    const char *program;           ///< Its name.
    uint64_t process;              ///< Its id.
    int64_t time;                  ///< On the system's monotonic clock.
    tarn_settings settings;        ///< Those in force.
    const tarn_pool_info *pools;   ///< Every pool.
    size_t pool_count;             ///< Of `pools`.
    const tarn_loop_info *loops;   ///< Every live thread's loop.
    size_t loop_count;             ///< Of `loops`.
    const tarn_task_info *tasks;   ///< Every live task.
    size_t task_count;             ///< Of `tasks`.
    const tarn_stack_info *stacks; ///< The tasks folded: depth first, the rarest sibling first.
    size_t stack_count;            ///< Of `stacks`.
} tarn_snapshot;

/// Takes a snapshot, in time and memory proportional to the tasks. It needs no help from other
/// threads, so it works on a stuck one, and it runs no callback. NULL with errno `ENOMEM`.
TARN_API TARN_NODISCARD tarn_snapshot *tarn_snapshot_take(void);

/// Frees a snapshot. NULL is ignored.
TARN_API void tarn_snapshot_free(tarn_snapshot *snapshot);

/// The ways to write a snapshot. Names stay text in each, whatever bytes they hold.
typedef enum tarn_format {
    TARN_FORMAT_TABLE,       ///< For people. Its stacks are cut as for TARN_FORMAT_JSON_FOLDED.
    TARN_FORMAT_JSON,        ///< All of it.
    TARN_FORMAT_JSON_FOLDED, ///< No single tasks, and at most 4096 levels of stack, 64 deep.
    TARN_FORMAT_PROMETHEUS   ///< The text exposition format, version 0.0.4.
} tarn_format;

/// Appends `snapshot` to `out`; if it is NULL, one taken for the purpose. False with errno `ENOMEM`
/// or `EINVAL`, and `out` is as it was.
TARN_API bool tarn_snapshot_write(const tarn_snapshot *snapshot, tarn_format format,
                                  tarn_buffer *out);

/// tarn_snapshot_write() to a stream, which it does not flush. It may also fail as `fwrite` does.
TARN_API bool tarn_snapshot_print(const tarn_snapshot *snapshot, tarn_format format, FILE *out);

/// Copies a name for a terminal, with control characters and invalid UTF-8 as `\\xNN`. One that
/// does not fit ends in "...". Returns `out`, or "..." if `size` is under 8.
TARN_API const char *tarn_name_printable(char *out, size_t size, const char *name);

/// Lets this user's `tarn-top` watch the program, as `TARN_TRACKER=1` does at the library's first
/// use. It starts a thread that serves snapshots on a private socket. Starting twice is harmless,
/// and a forked child starts with it off. False with errno, and tarn_last_error() says why; a
/// setuid program is refused with `EPERM`. Only Linux has the tracker: elsewhere, this and
/// tarn_tracker_fetch() fail with `ENOSYS`.
TARN_API bool tarn_tracker_start(void);

/// Closes the socket, and waits for a snapshot that is being taken. tarn_shutdown() does this too.
TARN_API void tarn_tracker_stop(void);

/// Calls `visit` with the id of each process that this user can watch.
TARN_API void tarn_trackers_visit(void (*visit)(uint64_t process, void *ctx), void *ctx);

/// Appends a snapshot of `process` to `out`, waiting at most `ns`. The bytes are whatever that
/// process sent. False with errno, and `out` is as it was: `ESRCH` if it has no tracker of this
/// user's, `ETIMEDOUT`, `EPROTO` if the answer broke off, or `EMSGSIZE` if it passed 1 GiB (64 MiB
/// for all but TARN_FORMAT_JSON).
TARN_API bool tarn_tracker_fetch(uint64_t process, tarn_format format, int64_t ns,
                                 tarn_buffer *out);

TARN_EXTERN_C_END

#endif

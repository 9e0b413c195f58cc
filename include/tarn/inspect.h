/// @file
/// Looking inside a running program. Any thread may call these while others work; they take a
/// lock that gets and puts do not.
#ifndef TARN_INSPECT_H
#define TARN_INSPECT_H

#include <tarn/pool.h>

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
    TARN_STATE_RUNNING,    ///< An async function that has been resumed, and not yet parked again.
    TARN_STATE_CANCELLING, ///< Asked to cancel, and still waiting.
    TARN_STATE_SUCCEEDED,  ///< Finished with a success.
    TARN_STATE_FAILED,     ///< Finished with a failure.
    TARN_STATE_CANCELLED   ///< Finished by a cancel.
} tarn_task_state;

TARN_EXTERN_C_END

#endif

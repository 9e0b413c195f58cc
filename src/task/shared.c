// Shared tasks: the waiter of one task, and the producer of any number.
#include "task/moment.h"
#include "task/peek.h"
#include "task/queue.h"

// All under its lock. It goes back to its pool once it has both finished and lost its last user.
struct tarn_shared {
    tarn_core core; // Only a waiter. `result` is the source's, once `finished`.
    struct tarn_list waiters;
    tarn_task source;
    size_t users;
    bool finished;
    bool seen; // A waiter has been given the result.
};

static void dispose_shared(tarn_shared *shared)
{
    tarn_result result = shared->core.result;
    bool seen = shared->seen;
    tarn_impl_recycle(&shared->core);
    if (seen) {
        // An item or permit that waiters have had must not go round again.
        if (!(result.tag_ & TARN_TAG_LENT))
            tarn_result_drop(&result);
    } else {
        // Not by the source's own name, whose plugin may be gone. A function labels its failure.
        tarn_result_forget(result, "shared task");
    }
}

static void finish_shared(tarn_shared *shared, tarn_result result)
{
    struct tarn_list waiters;
    tarn_mutex_lock(tarn_lock_of(shared));
    shared->core.result = result;
    shared->finished = true;
    bool unused = !shared->users;
    shared->seen = !unused && !tarn_list_empty(&shared->waiters);
    tarn_queue_pick_all(&shared->waiters, &waiters);
    tarn_mutex_unlock(tarn_lock_of(shared));
    // Without a user there is no value to borrow.
    tarn_queue_finish_all(&waiters,
                          unused ? tarn_fail(TARN_CANCELLED) : tarn_result_borrow(result));
    if (unused)
        dispose_shared(shared);
}

static void notify_shared(tarn_core *core, tarn_core *input)
{
    finish_shared((tarn_shared *)(void *)core, tarn_core_collect(input));
}

static bool shared_waiter_needs_tick(tarn_core *core, unsigned depth)
{
    const struct tarn_waiter *waiter = (struct tarn_waiter *)(void *)core;
    const tarn_shared *shared = waiter->owner;
    tarn_mutex_lock(tarn_lock_of(shared));
    tarn_task source = waiter->queued ? shared->source : (tarn_task){0};
    tarn_mutex_unlock(tarn_lock_of(shared));
    return tarn_needs_tick(source, depth);
}

static const struct tarn_impl_ops shared_ops = {.notify = notify_shared};
static const struct tarn_impl_ops shared_waiter_ops = {.cancel = tarn_waiter_cancel,
                                                       .needs_tick = shared_waiter_needs_tick,
                                                       .owner_at =
                                                           offsetof(struct tarn_waiter, owner)};

TARN_KIND(shared, tarn_shared, "shared task", &shared_ops);
TARN_KIND(shared_waiter, struct tarn_waiter, "shared wait", &shared_waiter_ops);

tarn_shared *tarn_share(tarn_task task)
{
    tarn_queues_start();
    tarn_shared *shared = shared_new();
    if (!shared)
        return NULL;
    if (!tarn_task_embody(&task)) {
        tarn_impl_recycle(&shared->core);
        return NULL;
    }
    tarn_list_init(&shared->waiters);
    shared->source = task;
    shared->users = 1;
    shared->finished = false;
    if (tarn_task_is_inline(task)) {
        finish_shared(shared, tarn_impl_result_of(task));
        return shared;
    }
    int error = tarn_listen(task.body_, &shared->core);
    if (error)
        finish_shared(shared, tarn_fail(error));
    return shared;
}

tarn_task tarn_shared_task(tarn_shared *shared)
{
    tarn_task task = tarn_task_failed(TARN_NO_MEMORY);
    if (!shared)
        return task;
    tarn_mutex_lock(tarn_lock_of(shared));
    struct tarn_waiter *waiter = shared->finished ? NULL : shared_waiter_new();
    if (waiter) {
        task = tarn_queue_join(&shared->waiters, shared, waiter, tarn_ok().value);
    } else if (shared->finished) {
        shared->seen = true;
        task = tarn_ready(tarn_result_borrow(shared->core.result));
    }
    tarn_mutex_unlock(tarn_lock_of(shared));
    return task;
}

tarn_shared *tarn_shared_retain(tarn_shared *shared)
{
    if (shared) {
        tarn_mutex_lock(tarn_lock_of(shared));
        shared->users++;
        tarn_mutex_unlock(tarn_lock_of(shared));
    }
    return shared;
}

void tarn_shared_release(tarn_shared *shared)
{
    if (!shared)
        return;
    tarn_mutex_lock(tarn_lock_of(shared));
    bool last = !--shared->users;
    bool finished = shared->finished;
    tarn_task source = shared->source;
    tarn_mutex_unlock(tarn_lock_of(shared));
    if (last && finished)
        dispose_shared(shared);
    else if (last)
        tarn_cancel(source);
}

// Queues of waiting tasks, for the objects that tasks share.
//
// An object's lock is not in the object, but in a table by its address. So a cancel can take it
// without knowing whether the object still exists: if the waiter is still queued, it does.
// Hold one such lock at a time, and finish no task under it.
#ifndef TARN_TASK_QUEUE_H
#define TARN_TASK_QUEUE_H

#include "base/list.h"
#include "base/mutex.h"
#include "task/core.h"

struct tarn_waiter {
    tarn_core core;
    struct tarn_list link;
    bool queued; // These two are under the owner's lock.
    const void *owner;
    tarn_value value; // The kind's own, and its result's if it is cancelled.
};

// The lock of an object. Make it once tarn_queues_start has run.
struct tarn_mutex *tarn_lock_of(const void *owner);

// Registers the hook that frees all such locks in the child of a fork.
void tarn_queues_start(void);

// With the owner's lock held: makes an idle waiter a task, at the back of `queue`.
tarn_task tarn_queue_join(struct tarn_list *queue, const void *owner, struct tarn_waiter *waiter,
                          tarn_value value);

// With the lock held: the first waiter, which is now the caller's to finish, or NULL.
struct tarn_waiter *tarn_queue_pick(struct tarn_list *queue);

// With the lock held: picks all, into `picked`.
void tarn_queue_pick_all(struct tarn_list *queue, struct tarn_list *picked);

// Without the lock: finishes those, in order, and returns how many.
size_t tarn_queue_finish_all(struct tarn_list *picked, tarn_result result);

// The cancel of a waiter's kind. It leaves one alone that has been picked.
void tarn_waiter_cancel(tarn_core *core);

#endif

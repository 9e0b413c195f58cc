// Queues of waiting tasks, for the objects that tasks share.
//
// An object's lock is not in the object, but in a table by its address. So a cancel can take it
// without knowing whether the object still exists: if the waiter is still queued, it does.
// Hold one object's locks at a time, and finish no task under them.
#ifndef TARN_TASK_QUEUE_H
#define TARN_TASK_QUEUE_H

#include "base/arith.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/mutex.h"
#include "task/core.h"

struct tarn_waiter {
    tarn_core core;
    struct tarn_list link;
    bool queued; // These two are under the owner's lock.
    void *owner;
    tarn_value value; // The kind's own, and its result's if it is cancelled.
};

// Only an object with two ends uses the second. Never wait for the first while holding that.
struct tarn_object_locks {
    _Alignas(TARN_LINE) struct tarn_mutex first;
    _Alignas(TARN_LINE) struct tarn_mutex second;
};

enum { TARN_LOCK_BITS = 8 };
extern struct tarn_object_locks tarn_object_locks[1 << TARN_LOCK_BITS];

// The locks of an object. Make it once tarn_queues_start has run.
static inline struct tarn_object_locks *tarn_locks_of(const void *owner)
{
    return &tarn_object_locks[(uint64_t)(uintptr_t)owner * TARN_SCATTER >> (64 - TARN_LOCK_BITS)];
}

static inline struct tarn_mutex *tarn_lock_of(const void *owner)
{
    return &tarn_locks_of(owner)->first;
}

// Registers the hook that frees all such locks in the child of a fork.
void tarn_queues_start(void);

// With the owner's lock held: makes an idle waiter a task, at the back of `queue`.
static inline tarn_task tarn_queue_join(struct tarn_list *queue, void *owner,
                                        struct tarn_waiter *waiter, tarn_value value)
{
    waiter->queued = true;
    TARN_SHOW(waiter->owner, owner);
    waiter->value = value;
    tarn_list_append(queue, &waiter->link);
    return tarn_core_open(&waiter->core);
}

static inline void tarn_waiter_dequeue(struct tarn_waiter *waiter)
{
    tarn_list_remove(&waiter->link);
    waiter->queued = false;
}

// With the lock held: the first waiter, which is now the caller's to finish, or NULL.
static inline struct tarn_waiter *tarn_queue_pick(struct tarn_list *queue)
{
    if (tarn_list_empty(queue))
        return NULL;
    struct tarn_waiter *waiter = TARN_CONTAINER(queue->next, struct tarn_waiter, link);
    tarn_waiter_dequeue(waiter);
    return waiter;
}

// With the lock held: picks all, into `picked`.
void tarn_queue_pick_all(struct tarn_list *queue, struct tarn_list *picked);

// Without the lock: finishes those, in order, and returns how many.
size_t tarn_queue_finish_all(struct tarn_list *picked, tarn_result result);

// The cancel of a waiter's kind. It leaves one alone that has been picked.
void tarn_waiter_cancel(tarn_core *core);

// The same, for a queue that is under another lock than its owner's first.
void tarn_waiter_cancel_under(struct tarn_waiter *waiter, struct tarn_mutex *lock);

#endif

// What groups, channels, semaphores and events have in common.
#ifndef TARN_SYNC_OBJECT_H
#define TARN_SYNC_OBJECT_H

#include "task/queue.h"

static inline struct tarn_mutex *tarn_lock_object(const void *object)
{
    return tarn_mutex_lock(tarn_lock_of(object));
}

// tarn_queue_join for a waiter that may be NULL, for lack of memory.
static inline tarn_task tarn_object_wait(struct tarn_list *queue, void *object,
                                         struct tarn_waiter *waiter, tarn_value value)
{
    return waiter ? tarn_queue_join(queue, object, waiter, value)
                  : tarn_impl_task_of(tarn_fail_with(TARN_NO_MEMORY, value));
}

// Finishes all that wait in one of the object's queues, and returns how many. No lock held. A
// waiter that this resumes may destroy the object.
static inline size_t tarn_object_wake_all(struct tarn_list *queue, const void *object,
                                          tarn_result result)
{
    struct tarn_list picked;
    struct tarn_mutex *lock = tarn_lock_object(object);
    tarn_queue_pick_all(queue, &picked);
    tarn_mutex_unlock(lock);
    return tarn_queue_finish_all(&picked, result);
}

// Whether the reserved words of some options are zero. Sets errno if not.
bool tarn_object_options_known(const size_t *reserved, size_t bytes);

#endif

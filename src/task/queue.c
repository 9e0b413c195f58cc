#include "task/queue.h"

#include "base/lifecycle.h"
#include "task/loop.h"

struct tarn_object_locks tarn_object_locks[1 << TARN_LOCK_BITS];

// An object that another thread was using is lost to the child, but not those that share its lock.
static void unlock_after_fork(void)
{
    for (size_t i = 0; i < 1 << TARN_LOCK_BITS; i++) {
        tarn_mutex_unlock(&tarn_object_locks[i].first);
        tarn_mutex_unlock(&tarn_object_locks[i].second);
    }
}

void tarn_queues_start(void)
{
    static const struct tarn_layer layer = {.id = TARN_LAYER_QUEUES,
                                            .fork_child = unlock_after_fork};
    // Now, since it takes the loader's lock, and a waiter may be made under an object's.
    tarn_tasks_start();
    tarn_layer_start(&layer);
}

void tarn_queue_pick_all(struct tarn_list *queue, struct tarn_list *picked)
{
    tarn_list_move(queue, picked);
    for (struct tarn_list *link = picked->next; link != picked; link = link->next)
        TARN_CONTAINER(link, struct tarn_waiter, link)->queued = false;
}

size_t tarn_queue_finish_all(struct tarn_list *picked, tarn_result result)
{
    size_t n = 0;
    tarn_impl_enter();
    for (struct tarn_list *link = picked->next, *next; link != picked; link = next, n++) {
        next = link->next;
        tarn_finish(&TARN_CONTAINER(link, struct tarn_waiter, link)->core, result);
    }
    tarn_impl_leave();
    return n;
}

void tarn_waiter_cancel_under(struct tarn_waiter *waiter, struct tarn_mutex *lock)
{
    tarn_mutex_lock(lock);
    bool queued = waiter->queued;
    if (queued)
        tarn_waiter_dequeue(waiter);
    tarn_mutex_unlock(lock);
    if (queued)
        tarn_finish(&waiter->core, tarn_fail_with(TARN_CANCELLED, waiter->value));
}

void tarn_waiter_cancel(tarn_core *core)
{
    struct tarn_waiter *waiter = (struct tarn_waiter *)(void *)core;
    tarn_waiter_cancel_under(waiter, tarn_lock_of(waiter->owner));
}

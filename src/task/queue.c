#include "task/queue.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/memory.h"
#include "task/loop.h"

enum { LOCK_BITS = 8 };

static struct {
    _Alignas(TARN_LINE) struct tarn_mutex mutex;
} object_locks[1 << LOCK_BITS];

struct tarn_mutex *tarn_lock_of(const void *owner)
{
    uint64_t hash = (uint64_t)(uintptr_t)owner * TARN_SCATTER;
    return &object_locks[hash >> (64 - LOCK_BITS)].mutex;
}

// An object that another thread was using is lost to the child, but not those that share its lock.
static void unlock_after_fork(void)
{
    for (size_t i = 0; i < sizeof object_locks / sizeof *object_locks; i++)
        atomic_store_explicit(&object_locks[i].mutex.state, TARN_UNLOCKED, memory_order_relaxed);
}

void tarn_queues_start(void)
{
    static const struct tarn_layer layer = {.id = TARN_LAYER_QUEUES,
                                            .fork_child = unlock_after_fork};
    // Now, since it takes the loader's lock, and a waiter may be made under an object's.
    tarn_tasks_start();
    tarn_layer_start(&layer);
}

tarn_task tarn_queue_join(struct tarn_list *queue, const void *owner, struct tarn_waiter *waiter,
                          tarn_value value)
{
    waiter->queued = true;
    TARN_SHOW(waiter->owner, owner);
    waiter->value = value;
    tarn_list_append(queue, &waiter->link);
    return tarn_core_open(&waiter->core);
}

static struct tarn_waiter *first_waiter(const struct tarn_list *queue)
{
    return tarn_list_empty(queue) ? NULL : TARN_CONTAINER(queue->next, struct tarn_waiter, link);
}

static void dequeue(struct tarn_waiter *waiter)
{
    tarn_list_remove(&waiter->link);
    waiter->queued = false;
}

struct tarn_waiter *tarn_queue_pick(struct tarn_list *queue)
{
    struct tarn_waiter *waiter = first_waiter(queue);
    if (waiter)
        dequeue(waiter);
    return waiter;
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

void tarn_waiter_cancel(tarn_core *core)
{
    struct tarn_waiter *waiter = (struct tarn_waiter *)(void *)core;
    struct tarn_mutex *lock = tarn_lock_of(waiter->owner);
    tarn_mutex_lock(lock);
    bool queued = waiter->queued;
    if (queued)
        dequeue(waiter);
    tarn_mutex_unlock(lock);
    if (queued)
        tarn_finish(core, tarn_fail_with(TARN_CANCELLED, waiter->value));
}

// Semaphores. A permit goes straight to the first waiter, so none is free while any waits.
#include "sync/lender.h"

#include <tarn/sync.h>

// Under its lock.
struct tarn_semaphore {
    struct tarn_list waiters;
    size_t permits;
    uint32_t tag;
};

TARN_POOL(semaphores, tarn_semaphore, .name = "semaphore");
TARN_KIND(acquirer, struct tarn_waiter, "semaphore acquire", &tarn_borrower_ops);

static bool add_permit(void *object, tarn_value value, struct tarn_waiter **next)
{
    (void)value;
    tarn_semaphore *semaphore = object;
    *next = tarn_queue_pick(&semaphore->waiters);
    if (!*next && semaphore->permits < SIZE_MAX)
        semaphore->permits++;
    return true;
}

static bool take_permit(tarn_semaphore *semaphore)
{
    if (!semaphore->permits)
        return false;
    semaphore->permits--;
    return true;
}

static tarn_result permit_of(const tarn_semaphore *semaphore)
{
    return tarn_lent(semaphore->tag, tarn_ok().value);
}

tarn_semaphore *tarn_semaphore_create(size_t permits)
{
    tarn_semaphore *semaphore = semaphores_get();
    if (!semaphore)
        return NULL;
    tarn_list_init(&semaphore->waiters);
    semaphore->permits = permits;
    semaphore->tag =
        tarn_lender_open((struct tarn_lender){.object = semaphore, .take_back = add_permit});
    if (semaphore->tag)
        return semaphore;
    semaphores_put(semaphore);
    return NULL;
}

void tarn_semaphore_destroy(tarn_semaphore *semaphore)
{
    if (!semaphore)
        return;
    tarn_lender_close(semaphore->tag);
    tarn_object_wake_all(&semaphore->waiters, semaphore, tarn_fail(TARN_CLOSED));
    semaphores_put(semaphore);
}

tarn_task tarn_semaphore_acquire(tarn_semaphore *semaphore)
{
    struct tarn_mutex *lock = tarn_lock_object(semaphore);
    tarn_task task = take_permit(semaphore) ? tarn_ready(permit_of(semaphore))
                                            : tarn_object_wait(&semaphore->waiters, semaphore,
                                                               acquirer_new(), tarn_ok().value);
    tarn_mutex_unlock(lock);
    return task;
}

bool tarn_semaphore_try_acquire(tarn_semaphore *semaphore)
{
    struct tarn_mutex *lock = tarn_lock_object(semaphore);
    bool taken = take_permit(semaphore);
    tarn_mutex_unlock(lock);
    return taken;
}

void tarn_semaphore_release(tarn_semaphore *semaphore)
{
    struct tarn_waiter *next;
    tarn_result permit = permit_of(semaphore);
    struct tarn_mutex *lock = tarn_lock_object(semaphore);
    add_permit(semaphore, permit.value, &next);
    tarn_mutex_unlock(lock);
    if (next)
        tarn_finish(&next->core, permit);
}

size_t tarn_semaphore_available(tarn_semaphore *semaphore)
{
    struct tarn_mutex *lock = tarn_lock_object(semaphore);
    size_t permits = semaphore->permits;
    tarn_mutex_unlock(lock);
    return permits;
}

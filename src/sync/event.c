// Events: a queue of waiters, and nothing else.
#include "sync/object.h"

#include <tarn/sync.h>

struct tarn_event {
    struct tarn_list waiters; // Under its lock.
};

static const struct tarn_impl_ops event_waiter_ops = {.cancel = tarn_waiter_cancel};

TARN_POOL(events, tarn_event, .name = "event");
TARN_KIND(event_waiter, struct tarn_waiter, "event wait", &event_waiter_ops);

tarn_event *tarn_event_create(void)
{
    tarn_queues_start();
    tarn_event *event = events_get();
    if (event)
        tarn_list_init(&event->waiters);
    return event;
}

void tarn_event_destroy(tarn_event *event)
{
    if (!event)
        return;
    tarn_object_wake_all(&event->waiters, event, tarn_fail(TARN_CLOSED));
    events_put(event);
}

tarn_task tarn_event_wait(tarn_event *event)
{
    struct tarn_waiter *waiter = event_waiter_new();
    struct tarn_mutex *lock = tarn_lock_object(event);
    tarn_task task = tarn_object_wait(&event->waiters, event, waiter, tarn_ok().value);
    tarn_mutex_unlock(lock);
    return task;
}

size_t tarn_event_fire(tarn_event *event, tarn_value value)
{
    return tarn_object_wake_all(&event->waiters, event, (tarn_result){.value = value});
}

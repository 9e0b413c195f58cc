#include "pool/pin.h"

#include "base/lifecycle.h"
#include "base/os.h"

#include <limits.h>

static struct tarn_list pins = {&pins, &pins};
static size_t pin_waiters;
static _Atomic uint32_t unpins; // Relaxed: only slept on, and changed under the lock.

void tarn_pin_and_unlock(struct tarn_pin *pin, const tarn_pool *pool)
{
    pin->pool = pool;
    pin->thread = tarn_this_thread();
    tarn_list_append(&pins, &pin->link);
    tarn_unlock();
}

void tarn_lock_and_unpin(struct tarn_pin *pin)
{
    tarn_lock();
    tarn_list_remove(&pin->link);
    if (pin_waiters) {
        atomic_fetch_add_explicit(&unpins, 1, memory_order_relaxed);
        tarn_os_wake(&unpins, INT_MAX);
    }
}

static const struct tarn_pin *find_pin(const tarn_pool *pool)
{
    for (struct tarn_list *link = pins.next; link != &pins; link = link->next)
        if (TARN_CONTAINER(link, struct tarn_pin, link)->pool == pool)
            return TARN_CONTAINER(link, struct tarn_pin, link);
    return NULL;
}

bool tarn_pins_wait(const tarn_pool *pool)
{
    const struct tarn_pin *pin;
    while ((pin = find_pin(pool)) && pin->thread != tarn_this_thread()) {
        uint32_t seen = atomic_load_explicit(&unpins, memory_order_relaxed);
        pin_waiters++;
        tarn_unlock();
        tarn_os_wait(&unpins, seen, TARN_FOREVER);
        tarn_lock();
        pin_waiters--;
    }
    return !pin;
}

void tarn_pins_after_fork(void)
{
    pin_waiters = 0;
    for (struct tarn_list *link = pins.next, *next; link != &pins; link = next) {
        next = link->next;
        if (TARN_CONTAINER(link, struct tarn_pin, link)->thread != tarn_this_thread())
            tarn_list_remove(link);
    }
}

#include "pool/registry.h"

#include "base/lifecycle.h"
#include "base/os.h"

#include <limits.h>
#include <string.h>

static struct tarn_table pools;
static struct tarn_stack free_positions;
static size_t pool_count;
static uint64_t last_pool_id;

bool tarn_registry_add(tarn_pool *pool)
{
    uint32_t position = tarn_stack_pop(&free_positions, &pools);
    if (!position)
        position = tarn_table_add(&pools);
    if (!position)
        return false;
    tarn_table_at(&pools, position)->item = pool;
    pool->position = position;
    pool->id = ++last_pool_id;
    pool_count++;
    return true;
}

void tarn_registry_remove(tarn_pool *pool)
{
    tarn_table_at(&pools, pool->position)->item = NULL;
    tarn_stack_push(&free_positions, &pools, pool->position);
    pool_count--;
}

tarn_pool *tarn_registry_seek(size_t *position)
{
    size_t last = atomic_load_explicit(&pools.last, memory_order_relaxed);
    for (*position += !*position; *position <= last; ++*position) {
        tarn_pool *pool = tarn_table_at(&pools, (uint32_t)*position)->item;
        if (pool && pool->state == TARN_POOL_OPEN)
            return pool;
    }
    return NULL;
}

size_t tarn_registry_shutdown(void)
{
    if (!pool_count) {
        tarn_table_free(&pools);
        atomic_store_explicit(&free_positions.head, 0, memory_order_relaxed);
    }
    return pool_count;
}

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

static size_t name_bytes(const char *text)
{
    return sizeof(struct tarn_name) + strlen(text) + 1;
}

struct tarn_name *tarn_name_copy(const char *text)
{
    struct tarn_name *name = tarn_allocate(name_bytes(text), _Alignof(struct tarn_name));
    if (name) {
        name->users = 1;
        memcpy(name->text, text, strlen(text) + 1);
    }
    return name;
}

void tarn_name_release(struct tarn_name *name)
{
    if (name && !--name->users)
        tarn_release(name, name_bytes(name->text), _Alignof(struct tarn_name));
}

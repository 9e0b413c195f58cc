// Every pool, by position; the pins that keep one alive while its callbacks run outside the lock;
// and pools' names, which may outlive them. All with the control lock held.
#ifndef TARN_POOL_REGISTRY_H
#define TARN_POOL_REGISTRY_H

#include "pool/pool.h"

// False for lack of memory.
bool tarn_registry_add(tarn_pool *pool);
void tarn_registry_remove(tarn_pool *pool);

// The first pool at `*position` or after it that is open, or NULL. Positions stay put, so a
// walk can let go of the lock, or rest between ticks.
tarn_pool *tarn_registry_seek(size_t *position);

// Frees the registry if it is empty. Returns the pools in it.
size_t tarn_registry_shutdown(void);

// Lives on the stack of the thread that pins.
struct tarn_pin {
    struct tarn_list link;
    const tarn_pool *pool;
    const void *thread;
};

// Pins `pool` and releases the lock; and the reverse.
void tarn_pin_and_unlock(struct tarn_pin *pin, const tarn_pool *pool);
void tarn_lock_and_unpin(struct tarn_pin *pin);

// Waits, releasing the lock meanwhile, until nobody pins `pool`. False if this thread does.
bool tarn_pins_wait(const tarn_pool *pool);

// Forgets the pins of threads that a fork left behind.
void tarn_pins_after_fork(void);

// Drops one use of a name.
void tarn_name_release(struct tarn_name *name);
// NULL for lack of memory. Needs no lock.
struct tarn_name *tarn_name_copy(const char *text);

#endif

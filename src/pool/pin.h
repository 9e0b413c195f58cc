// Pins keep a pool alive while its callbacks run outside the lock. Control lock held.
#ifndef TARN_POOL_PIN_H
#define TARN_POOL_PIN_H

#include "pool/pool.h"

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

#endif

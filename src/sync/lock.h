// Taking a lock that two busy threads pass back and forth.
#ifndef TARN_SYNC_LOCK_H
#define TARN_SYNC_LOCK_H

#include "base/mutex.h"

// Tries for some microseconds before it sleeps: the holder needs less time than a sleep costs.
TARN_COLD void tarn_lock_contended(struct tarn_mutex *mutex);

static inline bool tarn_lock_try(struct tarn_mutex *mutex)
{
    uint32_t seen = TARN_UNLOCKED;
    return atomic_compare_exchange_strong_explicit(&mutex->state, &seen, TARN_LOCKED,
                                                   memory_order_acquire, memory_order_relaxed);
}

// Returns `mutex`, for tarn_mutex_unlock.
static inline struct tarn_mutex *tarn_lock_busy(struct tarn_mutex *mutex)
{
    if (TARN_UNLIKELY_(!tarn_lock_try(mutex)))
        tarn_lock_contended(mutex);
    return mutex;
}

// Passes `ns` on the processor, touching nothing that is shared.
void tarn_pause(int64_t ns);

#endif

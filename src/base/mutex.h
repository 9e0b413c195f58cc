// A lock of one word, for short stretches that run no user code. All zeros is unlocked.
#ifndef TARN_BASE_MUTEX_H
#define TARN_BASE_MUTEX_H

#include "base/os.h"

enum { TARN_UNLOCKED, TARN_LOCKED, TARN_CONTENDED };

struct tarn_mutex {
    _Atomic uint32_t state;
};

static inline void tarn_mutex_lock(struct tarn_mutex *mutex)
{
    uint32_t seen = TARN_UNLOCKED;
    if (TARN_LIKELY_(atomic_compare_exchange_strong_explicit(
            &mutex->state, &seen, TARN_LOCKED, memory_order_acquire, memory_order_relaxed)))
        return;
    while (atomic_exchange_explicit(&mutex->state, TARN_CONTENDED, memory_order_acquire))
        tarn_os_wait(&mutex->state, TARN_CONTENDED, TARN_FOREVER);
}

static inline void tarn_mutex_unlock(struct tarn_mutex *mutex)
{
    if (atomic_exchange_explicit(&mutex->state, TARN_UNLOCKED, memory_order_release) ==
        TARN_CONTENDED)
        tarn_os_wake(&mutex->state, 1);
}

#endif

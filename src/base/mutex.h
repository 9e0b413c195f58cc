// A lock for short stretches that run no user code. All zeros is unlocked. It must outlive every
// call on it, since an unlock reads it once more after letting go.
//
// An unlock is a plain store, with no fence before its look for sleepers. In theory it can miss one
// that arrives just then, so a sleeper also looks again by itself, after a millisecond
// or the system's shortest sleep.
#ifndef TARN_BASE_MUTEX_H
#define TARN_BASE_MUTEX_H

#include "base/os.h"

struct tarn_mutex {
    _Atomic uint32_t locked;
    atomic_bool wanted; // A thread may be asleep on it. Relaxed: it only hastens a wake-up.
};

// Tries for some microseconds before it sleeps: the holder needs less time than a sleep costs.
TARN_COLD void tarn_mutex_lock_slow(struct tarn_mutex *mutex);
TARN_COLD void tarn_mutex_wake(struct tarn_mutex *mutex);

static inline bool tarn_mutex_try(struct tarn_mutex *mutex)
{
    return !atomic_exchange_explicit(&mutex->locked, true, memory_order_acquire);
}

// Returns `mutex`, for tarn_mutex_unlock.
static inline struct tarn_mutex *tarn_mutex_lock(struct tarn_mutex *mutex)
{
    if (TARN_UNLIKELY_(!tarn_mutex_try(mutex)))
        tarn_mutex_lock_slow(mutex);
    return mutex;
}

static inline void tarn_mutex_unlock(struct tarn_mutex *mutex)
{
    atomic_store_explicit(&mutex->locked, false, memory_order_release);
    TARN_COMPILER_BARRIER_();
    if (TARN_UNLIKELY_(atomic_load_explicit(&mutex->wanted, memory_order_relaxed)))
        tarn_mutex_wake(mutex);
}

#endif

#include "base/mutex.h"

#include "base/patience.h"

// Each try takes the lock's line from its holder, so they are few and far apart.
enum { FIRST_PAUSE_NS = 500, LAST_PAUSE_NS = 8000 };

void tarn_mutex_lock_slow(struct tarn_mutex *mutex)
{
    for (int64_t ns = FIRST_PAUSE_NS; ns <= LAST_PAUSE_NS; ns *= 2) {
        tarn_pause(ns);
        if (tarn_mutex_try(mutex))
            return;
    }
    // One that was woken sets the flag again, for the sleepers that it leaves behind.
    for (;;) {
        atomic_store_explicit(&mutex->wanted, true, memory_order_relaxed);
        if (tarn_mutex_try(mutex))
            return;
        tarn_os_wait(&mutex->locked, true, TARN_MS(1));
    }
}

void tarn_mutex_wake(struct tarn_mutex *mutex)
{
    atomic_store_explicit(&mutex->wanted, false, memory_order_relaxed);
    tarn_os_wake(&mutex->locked, 1);
}

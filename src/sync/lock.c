#include "sync/lock.h"

// Each try takes the lock's line from its holder, so they are few and far apart.
enum { FIRST_PAUSE_NS = 500, LAST_PAUSE_NS = 8000 };

void tarn_pause(int64_t ns)
{
    for (int64_t end = tarn_os_now() + ns; tarn_os_now() < end;)
        ;
}

void tarn_lock_contended(struct tarn_mutex *mutex)
{
    for (int64_t ns = FIRST_PAUSE_NS; ns <= LAST_PAUSE_NS; ns *= 2) {
        tarn_pause(ns);
        if (tarn_lock_try(mutex))
            return;
    }
    tarn_mutex_lock(mutex);
}

// The exit hook, on systems whose notice of a thread's exit cannot be withdrawn: a thread is
// watched if it asked in the present era. Only that system's os_*.c includes this.
#ifndef TARN_BASE_OS_EXIT_H
#define TARN_BASE_OS_EXIT_H

#include "base/os.h"

// Under the control lock.
static struct {
    void (*hook)(void);
    uint64_t eras_ended;
} exit_watch;

static TARN_PER_THREAD_ uint64_t watched_in_; // An era, from 1; or 0 if it has never asked.

// Control lock held. True the first time that this thread asks.
static inline bool exit_watch_begin(void (*hook)(void))
{
    bool first = !TARN_MY_(watched_in_);
    exit_watch.hook = hook;
    TARN_MY_(watched_in_) = exit_watch.eras_ended + 1;
    return first;
}

// Control lock held.
static inline void exit_watch_end_all(void)
{
    exit_watch.eras_ended++;
}

// Runs the hook, if this thread is still watched.
static inline void exit_watch_notify(void)
{
    if (!TARN_MY_(watched_in_))
        return;
    tarn_os_lock();
    void (*hook)(void) = TARN_MY_(watched_in_) > exit_watch.eras_ended ? exit_watch.hook : NULL;
    tarn_os_unlock();
    if (hook)
        hook();
}

#endif

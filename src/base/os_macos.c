// The OS seam on macOS 14.4 and later, with os_posix.c. It has never been run.
#define __STDC_WANT_LIB_EXT1__ 1 // NOLINT(bugprone-reserved-identifier): memset_s

#include "base/os.h"

#ifdef __APPLE__

#include "base/os_exit.h"

#include <errno.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <os/os_sync_wait_on_address.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void run_exit_hook(void *unused)
{
    (void)unused;
    exit_watch_notify();
}

bool tarn_os_watch_exit(void (*hook)(void))
{
    // As C++ does. A key's destructor could run after the thread-locals have been freed.
    if (exit_watch_begin(hook))
        _tlv_atexit(run_exit_hook, NULL);
    return true;
}

void tarn_os_unwatch_exits(void)
{
    exit_watch_end_all();
}

size_t tarn_os_processors(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

uint64_t tarn_os_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
}

void tarn_os_thread_name(uint64_t id, char *name, size_t size)
{
    struct proc_threadinfo info;
    bool found = proc_pidinfo(getpid(), PROC_PIDTHREADID64INFO, id, &info, sizeof info) > 0;
    (void)snprintf(name, size, "%s", found ? info.pth_name : "");
}

const char *tarn_os_program_name(void)
{
    return getprogname();
}

void tarn_os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t ns)
{
    int saved = errno;
    if (ns == TARN_FOREVER)
        os_sync_wait_on_address((void *)(uintptr_t)word, expected, sizeof *word,
                                OS_SYNC_WAIT_ON_ADDRESS_NONE);
    else if (ns > 0)
        os_sync_wait_on_address_with_timeout((void *)(uintptr_t)word, expected, sizeof *word,
                                             OS_SYNC_WAIT_ON_ADDRESS_NONE,
                                             OS_CLOCK_MACH_ABSOLUTE_TIME, (uint64_t)ns);
    errno = saved;
}

void tarn_os_wake(_Atomic uint32_t *word, int sleepers)
{
    int saved = errno; // With no sleeper, these fail.
    if (sleepers == 1)
        os_sync_wake_by_address_any((void *)(uintptr_t)word, sizeof *word,
                                    OS_SYNC_WAKE_BY_ADDRESS_NONE);
    else
        os_sync_wake_by_address_all((void *)(uintptr_t)word, sizeof *word,
                                    OS_SYNC_WAKE_BY_ADDRESS_NONE);
    errno = saved;
}

int64_t tarn_os_timer_slack(void)
{
    return 0;
}

// macOS documents no such call.
bool tarn_os_barrier_prepare(void)
{
    return false;
}

bool tarn_os_barrier(void)
{
    return false;
}

void tarn_os_wipe(void *bytes, size_t size)
{
    memset_s(bytes, size, 0, size);
}

#endif

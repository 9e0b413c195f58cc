// The OS seam on Linux, with os_posix.c.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): syscall
#endif

#include "base/os.h"

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's numbers, since musl's compiler does not see <linux/...>.
enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
    MEMBARRIER_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4,
};

static pthread_key_t exit_key;
static bool has_exit_key;
static void (*exit_hook)(void);

static void run_exit_hook(void *unused)
{
    (void)unused;
    tarn_os_lock();
    void (*hook)(void) = exit_hook;
    tarn_os_unlock();
    hook();
}

bool tarn_os_watch_exit(void (*hook)(void))
{
    if (!has_exit_key) {
        exit_hook = hook;
        has_exit_key = pthread_key_create(&exit_key, run_exit_hook) == 0;
    }
    return has_exit_key && pthread_setspecific(exit_key, &exit_key) == 0;
}

void tarn_os_unwatch_exits(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
}

size_t tarn_os_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

uint64_t tarn_os_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

void tarn_os_thread_name(uint64_t id, char *name, size_t size)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%llu/comm", (unsigned long long)id);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, name, size);
    name[length > 0 ? length - 1 : 0] = '\0'; // Over its newline.
    if (fd >= 0)
        close(fd);
}

const char *tarn_os_program_name(void)
{
    return program_invocation_short_name ? program_invocation_short_name : "";
}

void tarn_os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t ns)
{
    // SYS_futex takes longs, whatever the width of time_t. A day fits, and callers loop.
    const int64_t second = TARN_SECONDS(1);
    int64_t capped = ns < 86400 * second ? ns : 86400 * second;
    long timeout[2] = {(long)(capped / second), (long)(capped % second)};
    int saved = errno;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, ns == TARN_FOREVER ? NULL : timeout);
    errno = saved;
}

void tarn_os_wake(_Atomic uint32_t *word, int sleepers)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers);
}

int64_t tarn_os_timer_slack(void)
{
    int saved = errno;
    long slack = syscall(SYS_prctl, PR_GET_TIMERSLACK, 0, 0, 0, 0);
    errno = saved;
    return slack < 0 ? TARN_FOREVER : slack;
}

static bool membarrier(int command)
{
    int saved = errno;
    bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved;
    return done;
}

bool tarn_os_barrier_prepare(void)
{
    enum { UNTRIED, REGISTERED, REFUSED };
    static atomic_int state; // Relaxed: registering twice is harmless.
    if (atomic_load_explicit(&state, memory_order_relaxed) == UNTRIED)
        atomic_store_explicit(
            &state, membarrier(MEMBARRIER_REGISTER_PRIVATE_EXPEDITED) ? REGISTERED : REFUSED,
            memory_order_relaxed);
    return atomic_load_explicit(&state, memory_order_relaxed) == REGISTERED;
}

bool tarn_os_barrier(void)
{
    return tarn_os_barrier_prepare() && membarrier(MEMBARRIER_PRIVATE_EXPEDITED);
}

void tarn_os_wipe(void *bytes, size_t size)
{
    explicit_bzero(bytes, size);
}

#endif

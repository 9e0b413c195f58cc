#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): dladdr
#endif

#include "base/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The kernel's numbers, since musl's compiler does not see <linux/...>.
enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
    MEMBARRIER_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4,
};

static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;

void tarn_os_lock(void)
{
    pthread_mutex_lock(&control);
}

void tarn_os_unlock(void)
{
    pthread_mutex_unlock(&control);
}

// Relaxed: every caller stores the same value.
static void (*_Atomic fork_child_hook)(void);

static void after_fork_in_child(void)
{
    atomic_load_explicit(&fork_child_hook, memory_order_relaxed)();
    tarn_os_unlock();
}

static void register_fork_hooks(void)
{
    pthread_atfork(tarn_os_lock, tarn_os_unlock, after_fork_in_child);
}

void tarn_os_watch_fork(void (*child)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    atomic_store_explicit(&fork_child_hook, child, memory_order_relaxed);
    pthread_once(&once, register_fork_hooks);
}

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

static void *run_thread(void *arg)
{
    struct tarn_os_thread *thread = arg;
    thread->run(thread->arg);
    return NULL;
}

_Static_assert(sizeof(pthread_t) == sizeof(uintptr_t), "a thread's handle must hold a pthread_t");

int tarn_os_thread_start(struct tarn_os_thread *thread)
{
    // The program's signals belong to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t id;
    int error = pthread_create(&id, NULL, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        memcpy(&thread->handle, &id, sizeof thread->handle);
    return error;
}

void tarn_os_thread_join(struct tarn_os_thread *thread)
{
    pthread_t id;
    memcpy(&id, &thread->handle, sizeof thread->handle);
    pthread_join(id, NULL);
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

uint64_t tarn_os_process_id(void)
{
    return (uint64_t)getpid();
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

int64_t tarn_os_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * TARN_SECONDS(1) + now.tv_nsec;
}

static bool membarrier(int command)
{
    int saved = errno;
    bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved;
    return done;
}

void tarn_os_barrier_prepare(void)
{
    static atomic_bool tried; // Relaxed: registering twice is harmless.
    if (!atomic_exchange_explicit(&tried, true, memory_order_relaxed))
        membarrier(MEMBARRIER_REGISTER_PRIVATE_EXPEDITED);
}

bool tarn_os_barrier(void)
{
    tarn_os_barrier_prepare();
    return membarrier(MEMBARRIER_PRIVATE_EXPEDITED);
}

const void *tarn_os_module_of(const void *address)
{
    Dl_info module;
    return dladdr(address, &module) ? module.dli_fbase : NULL;
}

void *tarn_os_module_hold(const void *address)
{
    Dl_info module;
    if (!dladdr(address, &module))
        return NULL;
    int saved = errno;
    void *hold = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!hold)
        (void)dlerror(); // NOLINT(concurrency-mt-unsafe): per thread. Not the program's to find.
    errno = saved;
    return hold;
}

void tarn_os_module_drop(void *hold)
{
    if (hold)
        dlclose(hold);
}

void *tarn_os_allocate(size_t size, size_t align)
{
    if (align <= _Alignof(max_align_t) && size >= align)
        return malloc(size);
    void *block = NULL;
    return posix_memalign(&block, align < sizeof block ? sizeof block : align, size) ? NULL : block;
}

void tarn_os_release(void *block)
{
    free(block);
}

void tarn_os_wipe(void *bytes, size_t size)
{
    explicit_bzero(bytes, size);
}

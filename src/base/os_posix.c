// The part of the OS seam that Linux and macOS share.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): dladdr
#endif

#include "base/os.h"

#ifndef _WIN32

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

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

uint64_t tarn_os_process_id(void)
{
    return (uint64_t)getpid();
}

int64_t tarn_os_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * TARN_SECONDS(1) + now.tv_nsec;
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

size_t tarn_os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void tarn_os_discard(void *pages, size_t size)
{
    madvise(pages, size, MADV_DONTNEED);
}

#endif

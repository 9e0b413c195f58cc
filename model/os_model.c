// The operating system, as the library sees it under the checker.
#include "base/os.h"
#include "model.h"

#include <errno.h>
#include <string.h>
#include <tarn/config.h>

void tarn_os_lock(void)
{
    model_lock();
}

void tarn_os_unlock(void)
{
    model_unlock();
}

void tarn_os_watch_fork(void (*child)(void))
{
    (void)child;
}

static void (*exit_hooks[MODEL_THREADS + 1])(void);

bool tarn_os_watch_exit(void (*hook)(void))
{
    exit_hooks[model_thread()] = hook;
    return true;
}

void tarn_os_unwatch_exits(void)
{
}

void model_thread_exit(void)
{
    void (*hook)(void) = exit_hooks[model_thread()];
    exit_hooks[model_thread()] = NULL;
    if (hook)
        hook();
}

void model_finish(void)
{
    for (unsigned thread = 0; thread < MODEL_THREADS; thread++)
        model_as(thread, model_thread_exit);
    ALWAYS(tarn_shutdown() == 0);
}

int tarn_os_thread_start(struct tarn_os_thread *thread)
{
    (void)thread;
    return EAGAIN;
}

void tarn_os_thread_join(struct tarn_os_thread *thread)
{
    (void)thread;
    model_fail("joined a thread that never started");
}

uint64_t tarn_os_thread_id(void)
{
    return model_thread();
}

size_t tarn_os_processors(void)
{
    return MODEL_THREADS;
}

// A long sleep never times out, so that a lost wake-up shows as a deadlock.
void tarn_os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t ns)
{
    if (ns < TARN_SECONDS(1))
        model_nap(ns);
    else
        model_sleep(word, expected);
}

void tarn_os_wake(_Atomic uint32_t *word, int sleepers)
{
    model_wake(word, sleepers);
}

int64_t tarn_os_now(void)
{
    return model_now();
}

int64_t tarn_os_timer_slack(void)
{
    return 0;
}

bool tarn_os_barrier_prepare(void)
{
    return true;
}

bool tarn_os_barrier(void)
{
    model_barrier();
    return true;
}

const void *tarn_os_module_of(const void *address)
{
    (void)address;
    return NULL;
}

void *tarn_os_module_hold(const void *address)
{
    (void)address;
    return NULL;
}

void tarn_os_module_drop(void *hold)
{
    (void)hold;
}

void *tarn_os_allocate(size_t size, size_t align)
{
    return model_allocate(size, align);
}

void tarn_os_release(void *block)
{
    model_release(block);
}

void tarn_os_wipe(void *bytes, size_t size)
{
    memset(bytes, 0, size);
}

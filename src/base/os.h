// The one seam between tarn and the operating system. Each os_*.c is empty on other systems.
#ifndef TARN_BASE_OS_H
#define TARN_BASE_OS_H

#include <stdatomic.h>
#include <tarn/time.h>

#if defined(_MSC_VER) && !defined(__clang__)
typedef double max_align_t; // Its C library leaves that to C++.
#endif

// Tells running threads apart, in one instruction; or is 0 for all of them.
#if defined(__linux__) && defined(__x86_64__)
#define TARN_OS_HAS_THREAD_POINTER
#endif
static inline uintptr_t tarn_os_thread_pointer(void)
{
    uintptr_t pointer = 0;
#ifdef TARN_OS_HAS_THREAD_POINTER
    __asm__("{mov %%fs:0, %0|mov %0, fs:0}" : "=r"(pointer));
#endif
    return pointer;
}

// For each round of a busy wait: leaves the core to its other hardware thread.
static inline void tarn_os_relax(void)
{
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// The control lock. It guards all that is rare, and no callback runs under it but the
// allocator's.
void tarn_os_lock(void);
void tarn_os_unlock(void);

// Holds the control lock across every fork, and runs `child` in the child before it is released.
// Always the same hook; later calls do nothing.
void tarn_os_watch_fork(void (*child)(void));

// Has `hook` run when this thread exits. Always the same hook. Control lock held.
bool tarn_os_watch_exit(void (*hook)(void));
// Cancels that for all threads. Control lock held.
void tarn_os_unwatch_exits(void);

struct tarn_os_thread {
    void (*run)(void *arg);
    void *arg;
    uintptr_t handle;
};

// Starts `thread->run` with signals blocked. Returns 0 or an errno. `thread` must outlive it.
int tarn_os_thread_start(struct tarn_os_thread *thread);
void tarn_os_thread_join(struct tarn_os_thread *thread);
size_t tarn_os_processors(void);
// The number that debuggers and top give this thread.
uint64_t tarn_os_thread_id(void);
// The name of this process's thread with that id, or "".
void tarn_os_thread_name(uint64_t id, char *name, size_t size);
uint64_t tarn_os_process_id(void);
const char *tarn_os_program_name(void);

// Sleeps while `*word == expected`, for at most `ns`. May return early.
void tarn_os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t ns);
static inline void tarn_os_nap(int64_t ns)
{
    static _Atomic uint32_t never_woken;
    tarn_os_wait(&never_woken, 0, ns);
}
// By how many ns the system may prolong this thread's sleeps, even with a processor free.
int64_t tarn_os_timer_slack(void);
// Whether such a sleep can be much shorter than a millisecond.
#ifdef _WIN32
enum { TARN_OS_NAPS_BRIEFLY = false };
#else
enum { TARN_OS_NAPS_BRIEFLY = true };
#endif
// Wakes up to `sleepers` threads. Only the address is used, so `word` may be gone already.
void tarn_os_wake(_Atomic uint32_t *word, int sleepers);

// A monotonic clock, in nanoseconds.
int64_t tarn_os_now(void);

// Does the slow set-up of the barrier ahead of its first use. False if there is none to be had.
bool tarn_os_barrier_prepare(void);
// Runs a full fence on every thread of the process. False where there is no such thing.
bool tarn_os_barrier(void);

// Identifies the program or shared object that holds `address`.
const void *tarn_os_module_of(const void *address);
// Keeps that shared object loaded; NULL if it is the program. These three take the loader's lock,
// under which constructors call tarn, so the control lock must not be held.
void *tarn_os_module_hold(const void *address);
void tarn_os_module_drop(void *hold);

void *tarn_os_allocate(size_t size, size_t align);
void tarn_os_release(void *block);
size_t tarn_os_page_size(void);
// Lets the system have whole pages back. Until it is written, each reads as before, or as zeros.
void tarn_os_discard(void *pages, size_t size);
void tarn_os_wipe(void *bytes, size_t size);

#endif

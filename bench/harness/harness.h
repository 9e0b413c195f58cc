// What every subject program shares: its command line, its threads and its clock.
//
// The driver runs `PROGRAM WORKLOAD key=value...`. The program prints one figure a line, lower
// being better, and exits 0; or it exits BENCH_NOT_OFFERED if it has no such workload.
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_NOT_OFFERED = 77, BENCH_PLACEMENTS = 4 };

#define BENCH_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BENCH_INLINE __attribute__((always_inline)) static inline

typedef struct bench_workload {
    const char *name;
    void (*run)(void);
} bench_workload;

// Repeats a workload's step `rounds` times on one thread.
typedef void bench_loop(void *state, size_t rounds);

typedef struct bench_job {
    bench_loop *const *loops;      // From BENCH_PLACE.
    size_t operations;             // What a round's wall time is divided by.
    size_t threads;                // Each runs the same number of rounds. 0 means 1.
    void *(*enter)(size_t thread); // Optional: makes a thread's state, on that thread.
    void (*leave)(void *state);    // Optional.
} bench_job;

// Where a short loop falls in a cache line can move its time by a third. So this compiles the
// inline function `loop` at each quarter of a line, as `loop_placed`, and a sample runs all four.
#define BENCH_PLACE(loop)                                                                       \
    BENCH_PLACE_AT(loop, 0)                                                                     \
    BENCH_PLACE_AT(loop, 16)                                                                    \
    BENCH_PLACE_AT(loop, 32)                                                                    \
    BENCH_PLACE_AT(loop, 48)                                                                    \
    static bench_loop *const loop##_placed[BENCH_PLACEMENTS] = {loop##_0, loop##_16, loop##_32, \
                                                                loop##_48}

#define BENCH_PLACE_AT(loop, nops)                                                          \
    __attribute__((aligned(64), patchable_function_entry(nops))) static void loop##_##nops( \
        void *state, size_t rounds)                                                         \
    {                                                                                       \
        loop(state, rounds);                                                                \
    }

// Makes the compiler assume that `pointer` escapes, and that any memory may have changed.
BENCH_INLINE void bench_escape(const void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

// Each subject defines this. It is `main`, under a name that a plugin can export.
__attribute__((visibility("default"))) int bench_main(int argc, char **argv);

// Runs the workload that the command line names, and returns the exit status.
int bench_dispatch(int argc, char **argv, const bench_workload *workloads, size_t count);

// The value of the last `key=value`. Ends the program unless there is one from 1 to `most`.
size_t bench_parameter(const char *key, size_t most);

// bench_parameter(), but 0 if there is none.
size_t bench_option(const char *key, size_t most);

// Warms the job up, then prints its ns for an operation `samples` times, each over about `ms`.
void bench_measure(const bench_job *job);

// bench_measure() for one thread without state.
void bench_time(bench_loop *const *loops, size_t operations);

// The monotonic clock, in ns.
int64_t bench_now(void);

// The memory that this process occupies.
size_t bench_resident_bytes(void);

// Prints a figure that was not timed by bench_measure().
void bench_report(double figure);

// Ends the program with a message.
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

// Ends the program if a workload computed the wrong result.
BENCH_INLINE void bench_expect(int64_t got, size_t expected)
{
    if (got != (int64_t)expected)
        bench_fail("got %lld, expected %zu", (long long)got, expected);
}

// Zeroed memory that shares no cache line, or else the end of the program.
void *bench_allocate(size_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif

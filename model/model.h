// What scenarios, and the model of the operating system, can ask of the checker.
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

// `setup` and `check` run as MODEL_MAIN, a thread of their own.
enum { MODEL_THREADS = 4, MODEL_MAIN = MODEL_THREADS };

struct model_scenario {
    void (*setup)(void);                  // Runs once, alone. Every execution starts from its end.
    void (*threads[MODEL_THREADS])(void); // Two or more, whose interleavings are searched.
    void (*check)(void);                  // Runs alone, after each execution.
    unsigned quick, full;                 // The depth of each search: preemptions plus stale loads.
};

#define SCENARIO(name) const struct model_scenario model_scenario_##name

// Must hold in every execution.
#define ALWAYS(test) ((test) ? (void)0 : model_fail("not true: " #test))
// Must hold in at least one: this is how a scenario shows that its rare path ran. For `check`.
#define SOMETIMES(test) model_sometimes(test, #test)

__attribute__((noreturn)) void model_fail(const char *why);
void model_sometimes(bool holds, const char *what);

// Whether the threads of this execution called a function, static or not. The name must exist.
bool model_ran(const char *function);
// Likewise, for one thread.
bool model_ran_on(unsigned thread, const char *function);
// How many of their compare-and-swaps failed, and how often one of them fell asleep.
unsigned model_lost_swaps(void);
unsigned model_sleeps(void);

// Adds to a counter and returns the sum. The checker does not see it, so it orders nothing.
int model_add(int *counter, int change);

unsigned model_thread(void);
// For `setup` and `check`: runs `fn` with the thread-locals of `thread`.
void model_as(unsigned thread, void (*fn)(void));

// The machine under os_model.c.
void model_lock(void);
void model_unlock(void);
void model_barrier(void);
// Sleeps for ever if the word holds `expected`, unless it is woken.
void model_sleep(const void *word, uint32_t expected);
void model_wake(const void *word, int sleepers);
// Lets other threads run, and moves the clock on.
void model_nap(int64_t ns);
// Each reading moves it on by a microsecond.
int64_t model_now(void);
// Every block must be released exactly once, by the end of model_finish.
void *model_allocate(size_t size, size_t align);
void model_release(void *block);

// In os_model.c. Runs this thread's exit hooks; one that returns without it sleeps on.
void model_thread_exit(void);
// In os_model.c. Follows `check`: ends every thread, and shuts the library down.
void model_finish(void);

TARN_EXTERN_C_END

#endif

// What the tests of tasks share: a clock that they move, a log of unobserved failures, and the
// usual waiters and producers.
#ifndef TESTS_SUPPORT_TASKS_H
#define TESTS_SUPPORT_TASKS_H

#include "support/pools.h"

// A case that runs on the test's clock, and must leave no task, timer or unchecked report behind.
#define TASK_TEST(name)            \
    static void name##_case(void); \
    TEST(name)                     \
    {                              \
        tasks_begin();             \
        name##_case();             \
        tasks_end();               \
    }                              \
    static void name##_case(void)

void tasks_begin(void);
void tasks_end(void);

// The test's clock stands still until it is moved. Each thread that wants it installs it.
void clock_install(void);
void clock_advance(int64_t ns);
void poll_after(int64_t ns);
void tick_after(int64_t ns);
void tick_times(int ticks);

// The unobserved reports since the last look. Any thread may cause them.
typedef struct {
    size_t count; // The rest describes the first.
    int error;
    int64_t value;
    char task[64];
} report_log;

void reports_record(void);
report_log reports_take(void);

// Exactly one report came, with this error, and about this task unless `name` is NULL.
#define CHECK_REPORT(error, name) CHECK(reported_once(error, name))
#define CHECK_NO_REPORT() CHECK_EQ(reports_take().count, 0)
bool reported_once(int error, const char *name);

// Consume a task that must have finished.
#define CHECK_ERROR(task, expected) CHECK_EQ(tarn_take(task).error, expected)
#define CHECK_VALUE(task, expected) CHECK_EQ(value_of(tarn_take(task)), expected)
int64_t value_of(tarn_result result); // INT64_MIN for a failure.

// A success that owns something: dropping it adds one to `drops`.
tarn_result owned(counter *drops);

// A promise and its task.
typedef struct {
    tarn_promise promise;
    tarn_task task;
} pledge;

pledge pledge_make(void);     // TARN_CANCEL_AT_ONCE.
pledge pledge_stubborn(void); // TARN_CANCEL_BY_PRODUCER.

// These must be the first to complete it.
void pledge_keep(pledge made, int64_t value);
void pledge_break(pledge made, int error);

// The objects out of all pools but those of arrays, which a loop may keep.
size_t tasks_in_use(void);

// A pooled task that has finished.
tarn_task finished(tarn_result result);

// What receive() was given. Plain, so that ThreadSanitizer checks the hand-over.
typedef struct {
    size_t calls;
    tarn_result result;
    pthread_t thread;
} receipt;

void receive(tarn_result result, void *ctx);

// Adds one to a counter, as a hook or an actor's step.
void count_call(void *count);

// Steps for an actor, or for on_new_thread().
void keep_step(void *made);   // With 7.
void cancel_step(void *task); // It must not have ended.
void poll_step(void *ignored);

// An async function that awaits `task` and has its outcome. Its cleanup adds one to `cleanups`,
// unless that is NULL.
TARN_NODISCARD tarn_task relay(tarn_task task, counter *cleanups);

// Every way to wrap one task in another that has its error and passes a cancel on.
enum { WRAPPERS = 6, WRAPPERS_OF_NO_THREAD = 3 };
tarn_task wrap(size_t way, tarn_task task);

// The same, with only the wrappers that keep the value too.
enum { CARRIERS = 5 };
tarn_task carry(size_t way, tarn_task task);

#endif

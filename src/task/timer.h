// Timers: tasks that finish when one of a loop's clocks reaches a deadline.
#ifndef TARN_TASK_TIMER_H
#define TARN_TASK_TIMER_H

#include "task/loop.h"

struct tarn_timer {
    tarn_core core; // `mode` is its clock.
    bool armed;     // It has reached that clock's heap.
    int64_t deadline;
    bool (*holds)(void *ctx); // For tarn_until; else NULL.
    void *ctx;
};

extern const struct tarn_impl_ops tarn_timer_ops;

// A pooled task, or TARN_NO_MEMORY. `home` is the id of a loop, perhaps another thread's.
tarn_task tarn_timer_start(uint64_t home, enum tarn_clock_id clock, int64_t deadline);

// Ends a timer of the library's own, whose waiter is `waiter`, without a report. False if it has
// finished, so that the waiter is notified after all.
bool tarn_timer_discard(tarn_task timer, uint32_t waiter);

// Finishes the timers that are due at `now`, running each one's continuations in turn.
void tarn_timers_run(struct tarn_clock *clock, int64_t now);

// Fails all with TARN_CLOSED.
void tarn_timers_close(struct tarn_clock *clock);

#endif

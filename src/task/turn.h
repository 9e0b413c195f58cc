// One turn of a loop: a poll, or a tick.
#ifndef TARN_TASK_TURN_H
#define TARN_TASK_TURN_H

#include "task/loop.h"

// This thread's loop, for the call `name` to drive. NULL if there can be none, or, with a report,
// inside a task.
tarn_loop *tarn_loop_to_drive(const char *name);

// Runs a turn that the host learns nothing from, but by its wake hook. Returns the ns until the
// next is due, or TARN_FOREVER.
int64_t tarn_turn(tarn_loop *loop, bool tick);

// Sleeps between turns for at most `ns` of the loop's time.
void tarn_turn_sleep(tarn_loop *loop, int64_t ns);

// Whether anything waits on `clock`.
bool tarn_clock_awaited(const struct tarn_clock *clock);

#endif

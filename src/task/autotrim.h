// Automatic trimming: loops take turns at one check for the whole process.
#ifndef TARN_TASK_AUTOTRIM_H
#define TARN_TASK_AUTOTRIM_H

#include "task/loop.h"

// How many checks loops have begun.
uint64_t tarn_trim_checks(void);

// Does this poll's or tick's part. Returns when the loop should next be polled for trimming's sake.
int64_t tarn_trim_if_due(tarn_loop *loop, int64_t now, bool tick);

// Drops a check that is under way, after a fork or at shutdown.
void tarn_trim_abandon(void);

#endif

// Looking at tasks that belong to others, under a hold.
#ifndef TARN_TASK_PEEK_H
#define TARN_TASK_PEEK_H

#include "task/core.h"

// Whether only a tick or phase of this thread's loop can finish `task`. It follows combinators to
// some depth, and says no where it cannot tell.
bool tarn_needs_tick(tarn_task task, unsigned depth);

// What a scan sees of one task. `core` is held, and NULL if that was not possible.
typedef void tarn_task_visitor(const tarn_core *core, uint64_t id, uint64_t state, void *ctx);

// Scans every slot for tasks. `look` must only read; `act`, which may be NULL, runs after it with
// the task no longer held, and a NULL `core`.
void tarn_tasks_scan(tarn_task_visitor *look, tarn_task_visitor *act, void *ctx);

#endif

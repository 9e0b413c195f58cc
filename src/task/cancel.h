// Cancels; the holds that let any thread look at a task without owning it; and the looks that use
// them.
#ifndef TARN_TASK_CANCEL_H
#define TARN_TASK_CANCEL_H

#include "task/core.h"

// Carries out the cancel of a held task that has reached its home, and lets go of it.
void tarn_cancel_held(tarn_core *core);

// Keeps a task's object from its pool, if it has no other holder and is not being collected.
// Otherwise NULL. `*state` receives the state word either way.
tarn_core *tarn_hold(uint64_t id, uint64_t *state);

// Clears TARN_HELD or TARN_GUARDED, and does whatever was waiting for that.
void tarn_let_go(tarn_core *core, uint64_t flag);

// Whether only a tick or phase of this thread's loop can finish `task`. It follows combinators to
// some depth, and says no where it cannot tell.
bool tarn_needs_tick(tarn_task task, unsigned depth);

// What a scan sees of one task. `core` is held, and NULL if that was not possible.
typedef void tarn_task_visitor(const tarn_core *core, uint64_t id, uint64_t state, void *ctx);

// Scans every slot for tasks. `look` must only read; `act`, which may be NULL, runs after it with
// the task no longer held, and a NULL `core`.
void tarn_tasks_scan(tarn_task_visitor *look, tarn_task_visitor *act, void *ctx);

#endif

// Cancels, and the holds that let any thread reach a task without owning it.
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

#endif

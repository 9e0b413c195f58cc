// Tasks that wait in a queue for some thread to start them.
//
// Queues hold only the task's id, and starting it sets TARN_GUARDED in its state word. A cancel
// that comes first ends the task at once, and leaves a stale id behind; one that comes second meets
// the guard. An id may be in two queues, since only one start can succeed.
#ifndef TARN_SYNC_JOB_H
#define TARN_SYNC_JOB_H

#include "task/core.h"

#include <tarn/sync.h>

typedef tarn_result tarn_job_function(void *arg);

// What the workers' queue, or the host, holds for a task of tarn_run(). It may outlive the task.
struct tarn_job {
    uint64_t id;
    void *object; // Only to be prefetched.
    tarn_job_function *fn;
    void *arg;
};

// The task, now the caller's to finish; or NULL if it has been started or cancelled.
static inline tarn_core *tarn_job_start(uint64_t id)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(id);
    uint64_t state = tarn_slot_state(slot);
    do {
        if (!tarn_state_pending(state, id) || (state & (TARN_ASKED_TO_CANCEL | TARN_GUARDED)))
            return NULL;
    } while (!tarn_impl_state_swap(slot, &state, state | TARN_GUARDED));
    return slot->core;
}

// Publishes the result and lifts the guard in one step.
static inline void tarn_job_end(tarn_core *core, tarn_result result)
{
    tarn_publish(core, result, TARN_GUARDED);
}

// Fails the task, unless it has been started or cancelled.
void tarn_job_refuse(uint64_t id, int error);

// Runs a task of tarn_run() on this thread, unless it has been started or cancelled. It keeps
// `trail`: see core.h.
void tarn_job_perform(const tarn_job *request, struct tarn_trail trail);

#endif

// Moments: waits for a poll, a tick or a phase. They need no object. The handle names a loop, one
// of its counting clocks and a count, and an async function parks itself on that clock.
#ifndef TARN_TASK_MOMENT_H
#define TARN_TASK_MOMENT_H

#include "task/loop.h"

// head_ is TARN_UNFINISHED_ | the loop's id | clock << 25.
#define TARN_MOMENT_CLOCK ((uint64_t)31 * TARN_SLOT_LIMIT)

static inline uint64_t tarn_moment_head(uint64_t loop_id)
{
    return TARN_UNFINISHED_ | loop_id;
}

static inline enum tarn_clock_id tarn_moment_clock(tarn_task moment)
{
    return (enum tarn_clock_id)((moment.head_ & TARN_MOMENT_CLOCK) / TARN_SLOT_LIMIT);
}

static inline bool tarn_moment_is_on(tarn_task moment, const tarn_loop *loop)
{
    return (moment.head_ & ~TARN_MOMENT_CLOCK) == loop->moment_head;
}

// Updates this thread's copy of the next tick's handle.
void tarn_moment_note_tick(tarn_loop *loop);

// 0 if it has come, TARN_PENDING, or TARN_CLOSED if its loop's thread has exited. Any thread.
int tarn_moment_status(tarn_task moment);

// Turns a moment into its result, or else a timer. False, and unchanged, for lack of memory.
bool tarn_moment_embody(tarn_task *moment);

// Leaves `*task` inline or pooled, for consumers that cannot park themselves.
static inline bool tarn_task_embody(tarn_task *task)
{
    return tarn_task_is_inline(*task) || tarn_task_is_pooled(*task) || tarn_moment_embody(task);
}

// Ends the timer, if any, that was made of `original` for a call that then failed.
void tarn_task_disembody(tarn_task embodied, tarn_task original);

#endif

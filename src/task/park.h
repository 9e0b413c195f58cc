// Frames that are parked on a counting clock.
//
// When the clock moves on, all on its list are due, and `due` passes over them in turn. Each stays
// linked while it runs, so one that waits for the same clock again has nothing to do. Newcomers go
// in just before `due`, which keeps the list in the order of the awaits.
#ifndef TARN_TASK_PARK_H
#define TARN_TASK_PARK_H

#include "task/frame.h"

// From this many waiters on, a loop's frames outgrow the processor's caches.
enum { TARN_MANY_WAITERS = 1 << 14 };

// For a loop with that many, after each park.
void tarn_park_note_crowd(struct tarn_clock *clock);

// Returns the flags that say so.
static inline unsigned tarn_park(tarn_loop *loop, tarn_frame *frame, enum tarn_clock_id id,
                                 uint64_t count)
{
    tarn_list_append(loop->clocks[id].due, &frame->place.link);
    loop->waiters++;
    TARN_SHOW(frame->core.mode, (uint8_t)id);
    return TARN_FRAME_PARKED | (id == TARN_TICKS ? TARN_FRAME_TICKING : 0U) |
           (unsigned)(count % 2) * TARN_FRAME_ODD;
}

static inline void tarn_unpark(tarn_loop *loop, tarn_frame *frame)
{
    struct tarn_clock *clock = &loop->clocks[frame->core.mode];
    if (clock->due == &frame->place.link)
        clock->due = clock->due->next;
    tarn_list_remove(&frame->place.link);
    frame->place.awaited.task = 0;
    tarn_frame_set_state(frame, frame->flags.state & (TARN_FRAME_OPEN | TARN_FRAME_CANCELLED));
    loop->waiters--;
}

// Whether a parked frame's moment has come. It then runs, or is running, whatever cancel follows.
static inline bool tarn_frame_is_due(tarn_loop *loop, const tarn_frame *frame)
{
    return tarn_clock_count(&loop->clocks[frame->core.mode]) % 2 ==
           !!(frame->flags.state & TARN_FRAME_ODD);
}

// Moves a counting clock on, which makes its frames due.
void tarn_clock_advance(struct tarn_clock *clock);

// Resumes those frames.
void tarn_frames_run(const tarn_loop *loop, struct tarn_clock *clock);

// The loop's waiters, less the frame that a clock is running.
size_t tarn_loop_waiters(const tarn_loop *loop);

// Abandons all that are parked on `clock`.
void tarn_frames_close(tarn_loop *loop, struct tarn_clock *clock);

#endif

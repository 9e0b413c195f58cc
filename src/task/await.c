// The awaits that <tarn/detail/frame.h> does not deal with inline.
#include "task/moment.h"
#include "task/park.h"
#include "task/ready.h"

// Fresh awaits that a cancelled function may ignore without giving up the thread.
enum { MOST_IGNORED_CANCELS = 10000 };

static bool is_open(const tarn_frame *frame)
{
    return frame->flags.state & TARN_FRAME_OPEN;
}

TARN_NOINLINE_ static tarn_task await_pooled(tarn_frame *frame, uint64_t id, int point)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_find(id);
    tarn_result result;
    if (slot && tarn_impl_take_plainly(slot, id, &result))
        return tarn_impl_task_of(result);
    tarn_core *core = NULL;
    int status = tarn_subscribe(id, tarn_impl_thread.waiter, &core);
    if (status != TARN_PENDING)
        return tarn_impl_task_of(status ? tarn_fail(status) : tarn_core_collect(core));
    TARN_ASSUME_(core); // Only a take is left pending without it.
    return tarn_impl_frame_suspend_on(tarn_impl_here(), tarn_function_of(frame), frame,
                                      is_open(frame), point, id, core);
}

// A cancelled function still waits for what it awaits, which may be using its memory.
TARN_COLD static tarn_task await_cancelled(tarn_frame *frame, tarn_task task, int point)
{
    bool moment = !tarn_task_is_pooled(task);
    int status = moment ? tarn_moment_status(task) : TARN_PENDING;
    if (status != TARN_PENDING)
        return tarn_impl_task_of((tarn_result){.error = status});

    // It spins only if it keeps the thread, which takes one unbroken run of the ready list.
    if (!moment) {
        unsigned drain = tarn_impl_thread.drains;
        if (drain % 2 == 0 || drain != frame->place.awaited.drain)
            frame->flags.ignored_cancels = 0;
        frame->place.awaited.drain = drain;
    }
    // Going through tasks that were started earlier is not spinning, however many there are.
    bool fresh = moment || task.body_ == tarn_impl_thread.newest;
    frame->flags.ignored_cancels += fresh;
    if (frame->flags.ignored_cancels >= MOST_IGNORED_CANCELS) {
        tarn_frame_report(frame, point / TARN_POINT_LINE_, "it spins on cancelled awaits");
        frame->flags.ignored_cancels = 0;
        point = TARN_POINT_UNWIND_;
        if (moment) {
            tarn_ready_push(tarn_message(&frame->core, TARN_VISIT));
            return tarn_impl_frame_suspend(tarn_impl_here(), frame, true, point, 0);
        }
    } else if (moment) {
        return tarn_task_failed(TARN_CANCELLED);
    }
    tarn_task outcome = await_pooled(frame, task.body_, point);
    if (!tarn_task_is_inline(outcome))
        tarn_cancel(task);
    return outcome;
}

// A moment that is not the next on this loop's clock: it has passed, or needs a timer.
TARN_NOINLINE_ static tarn_task await_other_moment(tarn_frame *frame, tarn_task task, int point)
{
    if (!tarn_moment_embody(&task))
        return tarn_task_failed(TARN_NO_MEMORY);
    return tarn_task_is_inline(task) ? task : await_pooled(frame, task.body_, point);
}

TARN_NOINLINE_ static tarn_task await_moment(tarn_frame *frame, uint64_t head, uint64_t body,
                                             int point)
{
    tarn_task task = {head, body};
    tarn_loop *loop = tarn_impl_thread.loop;
    enum tarn_clock_id clock = tarn_moment_clock(task);
    if (TARN_UNLIKELY_(!tarn_moment_is_on(task, loop) ||
                       (int64_t)task.body_ != tarn_clock_count(&loop->clocks[clock]) + 1))
        return await_other_moment(frame, task, point);
    task = tarn_impl_frame_suspend(tarn_impl_here(), frame, is_open(frame), point,
                                   tarn_park(loop, frame, clock, task.body_));
    if (TARN_UNLIKELY_(loop->waiters >= TARN_MANY_WAITERS))
        tarn_park_note_crowd(&loop->clocks[clock]);
    return task;
}

tarn_task tarn_impl_frame_await(tarn_frame *frame, uint64_t head, uint64_t body, int point)
{
    tarn_task task = {head, body};
    if (frame->flags.state & TARN_FRAME_PARKED)
        tarn_unpark(tarn_impl_thread.loop, frame);
    if (TARN_UNLIKELY_(frame->flags.state & TARN_FRAME_CANCELLED) && !frame->flags.shielded)
        return await_cancelled(frame, task, point);
    return tarn_task_is_pooled(task) ? await_pooled(frame, task.body_, point)
                                     : await_moment(frame, task.head_, task.body_, point);
}

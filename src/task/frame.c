#include "task/frame.h"

#include "base/lifecycle.h"
#include "base/report.h"
#include "base/text.h"
#include "task/park.h"
#include "task/peek.h"
#include "task/ready.h"

void tarn_frame_report(const tarn_frame *frame, int line, const char *mistake)
{
    const struct tarn_impl_function *function = tarn_function_of(frame);
    tarn_report_misuse_at(TARN_MISUSE_ASYNC, function->kind.declared.name, function->file, line,
                          mistake);
}

// Across a DLL, a function's initialiser cannot name them.
static void give_operations(tarn_kind *kind)
{
    // Acquire and release: whoever meets one of its frames reads them plainly.
    if (TARN_LIKELY_(TARN_LOAD_ACQUIRE_(&kind->ops)))
        return;
    tarn_lock();
    if (!kind->ops)
        TARN_STORE_RELEASE_(&kind->ops, &tarn_impl_frame_ops);
    tarn_unlock();
}

void *tarn_impl_frame_rent(struct tarn_impl_function *function, struct tarn_cache **slot,
                           size_t size, size_t aligns)
{
    size_t align = (size_t)1 << TARN_TOP_BIT_(aligns);
    give_operations(&function->kind);
    // The loop comes first, since an await has no way to fail once its task has started. A hit
    // needs no such test: `slot` is bound only here, and only for as long as the loop lasts.
    return tarn_loop_get() ? tarn_core_rent(&function->kind, slot, size, align) : NULL;
}

static tarn_result labelled(tarn_kind *kind, tarn_result outcome)
{
    return TARN_LIKELY_(!outcome.error) ? outcome
                                        : tarn_result_label(outcome, tarn_kind_pool(kind));
}

tarn_task tarn_impl_frame_refusal(struct tarn_impl_function *function)
{
    return tarn_ready(labelled(&function->kind, tarn_fail(tarn_loop_refusal())));
}

tarn_task tarn_impl_frame_return(tarn_frame *frame, tarn_result outcome)
{
    outcome = labelled(frame->core.kind, outcome);
    tarn_impl_recycle(&frame->core);
    return tarn_ready(outcome);
}

TARN_NOINLINE_ static void finish_failed(tarn_frame *frame, tarn_result outcome)
{
    tarn_finish(&frame->core, labelled(frame->core.kind, outcome));
}

void tarn_impl_frame_finish(tarn_frame *frame, tarn_result outcome)
{
    if (TARN_UNLIKELY_(frame->flags.state & TARN_FRAME_PARKED))
        tarn_unpark(tarn_impl_thread.loop, frame);
    if (TARN_LIKELY_(!outcome.error))
        tarn_publish(&frame->core, outcome, 0);
    else
        finish_failed(frame, outcome);
}

void tarn_impl_frame_replace(tarn_frame *frame, tarn_result old, tarn_result next)
{
    if (old.error != next.error || old.tag_ != next.tag_ || old.value.i != next.value.i)
        tarn_result_forget(labelled(frame->core.kind, old), tarn_core_name(&frame->core));
}

tarn_result tarn_impl_frame_lost(tarn_frame *frame, int point, tarn_result received)
{
    tarn_result_forget(received, tarn_core_name(&frame->core));
    if (point == TARN_POINT_UNWIND_)
        return tarn_fail(TARN_CANCELLED);
    tarn_frame_report(frame, point / TARN_POINT_LINE_, "an await cannot resume inside a switch");
    return tarn_fail(TARN_INVALID);
}

static void end_unresumed(tarn_frame *frame, tarn_result outcome)
{
    if (frame->flags.shielded)
        tarn_impl_frame_replace(frame, frame->core.result, outcome);
    tarn_impl_frame_finish(frame, outcome);
}

void tarn_impl_frame_lost_in_finally(tarn_frame *frame, int point, tarn_result received)
{
    end_unresumed(frame, tarn_impl_frame_lost(frame, point, received));
}

tarn_result tarn_impl_frame_broke(tarn_frame *frame, int line)
{
    tarn_frame_report(frame, line, "a break after this line is outside any loop");
    return tarn_fail(TARN_INVALID);
}

bool tarn_impl_frame_cancelled(const tarn_frame *frame)
{
    return (frame->flags.state & TARN_FRAME_OPEN) && tarn_core_cancel_asked(&frame->core);
}

static void cancel_frame(tarn_core *core)
{
    tarn_frame *frame = tarn_frame_of(core);
    tarn_frame_set_state(frame, frame->flags.state | TARN_FRAME_CANCELLED);
    if (frame->flags.shielded)
        return;
    if (!(frame->flags.state & TARN_FRAME_PARKED)) {
        // Harmless if the function is running: that task is stale.
        tarn_cancel(tarn_task_named(frame->place.awaited.task));
        return;
    }
    tarn_loop *loop = tarn_loop_at(core->home);
    if (tarn_frame_is_due(loop, frame))
        return;
    tarn_unpark(loop, frame);
    tarn_ready_push(tarn_message(core, TARN_VISIT));
}

static void resume_cancelled(tarn_core *core, tarn_loop *loop)
{
    if (loop && !loop->closed)
        tarn_function_of(tarn_frame_of(core))->resume(tarn_fail(TARN_CANCELLED), core);
    else
        tarn_frame_abandon(tarn_frame_of(core));
}

static bool frame_needs_tick(tarn_core *core, unsigned depth)
{
    // Down the chain of functions in a loop. Each is safe to read, since this loop is its waiter.
    for (tarn_frame *frame = tarn_frame_of(core);;) {
        if (frame->flags.state & TARN_FRAME_PARKED)
            return frame->core.mode != TARN_POLLS;
        uint64_t id = frame->place.awaited.task;
        if (!tarn_is_pending(id))
            return false;
        tarn_core *awaited = tarn_impl_slot_at(id)->core;
        if (awaited->kind->ops != &tarn_impl_frame_ops || awaited->home != core->home)
            return tarn_needs_tick(tarn_task_named(id), depth);
        frame = tarn_frame_of(awaited);
    }
}

const struct tarn_impl_ops tarn_impl_frame_ops = {.cancel = cancel_frame,
                                                  .visit = resume_cancelled,
                                                  .needs_tick = frame_needs_tick,
                                                  .bound = true};

void tarn_frame_abandon(tarn_frame *frame)
{
    end_unresumed(frame, tarn_fail(TARN_CLOSED));
}

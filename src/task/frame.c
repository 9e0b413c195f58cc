#include "task/frame.h"

#include "base/lifecycle.h"
#include "base/report.h"
#include "base/text.h"
#include "task/moment.h"
#include "task/peek.h"
#include "task/ready.h"

typedef struct tarn_impl_frame frame_t;

// Fresh awaits that a cancelled function may ignore without giving up the thread.
enum { MOST_IGNORED_CANCELS = 10000 };

static frame_t *frame_of(tarn_core *core)
{
    return (frame_t *)(void *)core;
}

static struct tarn_impl_function *function_of(const frame_t *frame)
{
    return (struct tarn_impl_function *)(void *)frame->core.kind;
}

static struct tarn_list *link_of(frame_t *frame)
{
    return &frame->place.link;
}

static frame_t *frame_at(struct tarn_list *link)
{
    return TARN_CONTAINER(link, frame_t, place);
}

static void report_body(const frame_t *frame, int line, const char *mistake)
{
    const struct tarn_impl_function *function = function_of(frame);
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

tarn_task tarn_impl_frame_return(frame_t *frame, tarn_result outcome)
{
    outcome = labelled(frame->core.kind, outcome);
    tarn_core_recycle(&frame->core);
    return tarn_ready(outcome);
}

TARN_NOINLINE_ static void finish_failed(frame_t *frame, tarn_result outcome)
{
    tarn_finish(&frame->core, labelled(frame->core.kind, outcome));
}

void tarn_impl_frame_finish(frame_t *frame, tarn_result outcome)
{
    if (TARN_LIKELY_(!outcome.error))
        tarn_finish(&frame->core, outcome);
    else
        finish_failed(frame, outcome);
}

void tarn_impl_frame_replace(frame_t *frame, tarn_result old, tarn_result next)
{
    if (old.error != next.error || old.tag_ != next.tag_ || old.value.i != next.value.i)
        tarn_result_forget(labelled(frame->core.kind, old), tarn_core_name(&frame->core));
}

tarn_result tarn_impl_frame_lost(frame_t *frame, int point, tarn_result received)
{
    tarn_result_forget(received, tarn_core_name(&frame->core));
    if (point == TARN_POINT_UNWIND_)
        return tarn_fail(TARN_CANCELLED);
    report_body(frame, point / TARN_POINT_LINE_, "an await cannot resume inside a switch");
    return tarn_fail(TARN_INVALID);
}

tarn_result tarn_impl_frame_broke(frame_t *frame, int line)
{
    report_body(frame, line, "a break after this line is outside any loop");
    return tarn_fail(TARN_INVALID);
}

bool tarn_impl_frame_cancelled(const frame_t *frame)
{
    return (frame->flags.state & TARN_FRAME_OPEN) && tarn_core_cancel_asked(&frame->core);
}

static inline bool passes_cancels(const frame_t *frame)
{
    return (frame->flags.state & TARN_FRAME_CANCELLED) && !frame->flags.shielded;
}

static inline void set_state(frame_t *frame, unsigned state)
{
    TARN_SHOW(frame->flags.state, (uint8_t)state);
}

static inline tarn_task suspend(frame_t *frame, int point, unsigned state)
{
    unsigned before = frame->flags.state;
    TARN_SHOW(frame->point, point);
    set_state(frame, (before & TARN_FRAME_CANCELLED) | TARN_FRAME_OPEN | state);
    if (before & TARN_FRAME_OPEN)
        return tarn_task_named(frame->core.id);
    TARN_SHOW(frame->core.home, tarn_impl_thread.waiter);
    return tarn_core_open(&frame->core);
}

// For a task that this thread's loop has just subscribed to.
static inline tarn_task suspend_on(frame_t *frame, tarn_loop *loop, tarn_core *awaited, uint64_t id,
                                   int point)
{
    tarn_loop_expect(loop, awaited, function_of(frame)->resume, frame, true);
    frame->place.awaited.task = id;
    return suspend(frame, point, 0);
}

static inline tarn_task park(frame_t *frame, tarn_loop *loop, enum tarn_clock_id clock,
                             uint64_t count, int point)
{
    TARN_SHOW(frame->core.mode, (uint8_t)clock);
    tarn_task task = suspend(frame, point, clock == TARN_TICKS ? TARN_FRAME_TICKING : 0);
    tarn_impl_frame_park(frame, &loop->clocks[clock].parked, count, point);
    loop->waiters++;
    return task;
}

static tarn_task await_pooled(frame_t *frame, uint64_t id, int point)
{
    tarn_core *core = NULL;
    int status = tarn_subscribe(id, tarn_impl_thread.waiter, &core);
    if (status != TARN_PENDING)
        return tarn_impl_task_of(status ? tarn_fail(status) : tarn_core_collect(core));
    TARN_ASSUME_(core); // Only a take is left pending without it.
    return suspend_on(frame, tarn_impl_thread.loop, core, id, point);
}

// A cancelled function still waits for what it awaits, which may be using its memory.
TARN_COLD static tarn_task await_cancelled(frame_t *frame, tarn_task task, int point)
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
        report_body(frame, point / TARN_POINT_LINE_, "it spins on cancelled awaits");
        frame->flags.ignored_cancels = 0;
        point = TARN_POINT_UNWIND_;
        if (moment) {
            tarn_ready_push(tarn_message(&frame->core, TARN_VISIT));
            return suspend(frame, point, 0);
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
static tarn_task await_other_moment(frame_t *frame, tarn_task task, int point)
{
    if (!tarn_moment_embody(&task))
        return tarn_task_failed(TARN_NO_MEMORY);
    return tarn_task_is_inline(task) ? task : await_pooled(frame, task.body_, point);
}

TARN_NOINLINE_ static tarn_task await_slow(frame_t *frame, tarn_task task, int point)
{
    if (TARN_UNLIKELY_(passes_cancels(frame)))
        return await_cancelled(frame, task, point);
    if (tarn_task_is_pooled(task))
        return await_pooled(frame, task.body_, point);
    tarn_loop *loop = tarn_impl_thread.loop;
    enum tarn_clock_id clock = tarn_moment_clock(task);
    if (tarn_moment_is_on(task, loop) &&
        (int64_t)task.body_ == tarn_clock_count(&loop->clocks[clock]) + 1)
        return park(frame, loop, clock, task.body_, point);
    return await_other_moment(frame, task, point);
}

tarn_task tarn_impl_frame_await(frame_t *frame, tarn_task task, int point)
{
    const struct tarn_impl_thread_state *thread = tarn_thread();
    struct tarn_slot *slot = tarn_task_slot(task);
    if (TARN_LIKELY_(slot && !(frame->flags.state & TARN_FRAME_CANCELLED) &&
                     tarn_subscribe_plainly(slot, task.body_, thread->waiter)))
        return suspend_on(frame, thread->loop, slot->core, task.body_, point);
    return await_slow(frame, task, point);
}

// Notes that a frame has left its clock.
static inline void unpark(tarn_loop *loop, frame_t *frame)
{
    set_state(frame, frame->flags.state & ~(unsigned)(TARN_FRAME_PARKED | TARN_FRAME_ODD));
    frame->place.awaited.task = 0;
    loop->waiters--;
}

static void cancel_frame(tarn_core *core)
{
    frame_t *frame = frame_of(core);
    set_state(frame, frame->flags.state | TARN_FRAME_CANCELLED);
    if (frame->flags.shielded)
        return;
    if (!(frame->flags.state & TARN_FRAME_PARKED)) {
        // Harmless if the function is running: that task is stale.
        tarn_cancel(tarn_task_named(frame->place.awaited.task));
        return;
    }
    tarn_loop *loop = tarn_loop_at(core->home);
    bool has_come =
        tarn_clock_count(&loop->clocks[core->mode]) % 2 == !!(frame->flags.state & TARN_FRAME_ODD);
    if (has_come)
        return;
    tarn_list_remove(link_of(frame));
    unpark(loop, frame);
    tarn_ready_push(tarn_message(core, TARN_VISIT));
}

static void resume_cancelled(tarn_core *core, tarn_loop *loop)
{
    if (loop && !loop->closed)
        function_of(frame_of(core))->resume(tarn_fail(TARN_CANCELLED), core);
    else
        tarn_frame_abandon(frame_of(core));
}

static bool frame_needs_tick(tarn_core *core, unsigned depth)
{
    // Down the chain of functions in a loop. Each is safe to read, since this loop is its waiter.
    for (frame_t *frame = frame_of(core);;) {
        if (frame->flags.state & TARN_FRAME_PARKED)
            return frame->core.mode != TARN_POLLS;
        uint64_t id = frame->place.awaited.task;
        if (!tarn_state_pending(tarn_slot_state(tarn_slot_at(id)), id))
            return false;
        tarn_core *awaited = tarn_slot_at(id)->core;
        if (awaited->kind->ops != &tarn_impl_frame_ops || awaited->home != core->home)
            return tarn_needs_tick(tarn_task_named(id), depth);
        frame = frame_of(awaited);
    }
}

const struct tarn_impl_ops tarn_impl_frame_ops = {.cancel = cancel_frame,
                                                  .visit = resume_cancelled,
                                                  .needs_tick = frame_needs_tick,
                                                  .bound = true};

void tarn_clock_advance(struct tarn_clock *clock, struct tarn_list *due)
{
    atomic_store_explicit(&clock->count, tarn_clock_count(clock) + 1, memory_order_release);
    tarn_list_move(&clock->parked, due);
}

void tarn_frames_run(tarn_loop *loop, struct tarn_list *due)
{
    const struct tarn_impl_thread_state *thread = tarn_thread();
    // Their moment has come, so no cancel unlinks them.
    for (struct tarn_list *link = due->next, *next; link != due; link = next) {
        next = link->next;
        frame_t *frame = frame_at(link);
        unpark(loop, frame);
        TARN_PREFETCH_(next);
        TARN_PREFETCH_((char *)next - offsetof(frame_t, place));
        function_of(frame)->resume(tarn_ok(), frame);
        if (TARN_UNLIKELY_(thread->ready))
            tarn_impl_drain();
    }
}

void tarn_frame_abandon(frame_t *frame)
{
    if (frame->flags.shielded)
        tarn_impl_frame_replace(frame, frame->core.result, tarn_fail(TARN_CLOSED));
    tarn_impl_frame_finish(frame, tarn_fail(TARN_CLOSED));
}

void tarn_frames_close(tarn_loop *loop, struct tarn_clock *clock)
{
    while (!tarn_list_empty(&clock->parked)) {
        frame_t *frame = frame_at(clock->parked.next);
        tarn_list_remove(link_of(frame));
        unpark(loop, frame);
        tarn_frame_abandon(frame);
    }
}

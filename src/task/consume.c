// The ways to consume a task outside an async function, and to ask how it is doing.
#include "task/moment.h"
#include "task/ready.h"

tarn_task_status tarn_status(tarn_task task)
{
    uint64_t stage;
    if (tarn_task_is_pooled(task)) {
        struct tarn_impl_slot *slot = tarn_impl_slot_find(task.body_);
        uint64_t state = slot ? tarn_slot_state(slot) : 0;
        if (!tarn_state_names(state, task.body_))
            return TARN_TASK_STALE;
        stage = tarn_state_finished(state) ? state & TARN_STAGE : TARN_STAGE_PENDING;
    } else if (tarn_task_is_inline(task)) {
        stage = tarn_stage_of(tarn_impl_result_of(task));
    } else {
        int status = tarn_moment_status(task);
        stage = status == TARN_PENDING ? TARN_STAGE_PENDING
                                       : tarn_stage_of((tarn_result){.error = status});
    }
    _Static_assert(TARN_TASK_CANCELLED - TARN_TASK_SUCCEEDED ==
                       TARN_STAGE_CANCELLED - TARN_STAGE_SUCCEEDED,
                   "the two lists share their order");
    return stage == TARN_STAGE_PENDING
               ? TARN_TASK_PENDING
               : (tarn_task_status)(TARN_TASK_SUCCEEDED + stage - TARN_STAGE_SUCCEEDED);
}

bool tarn_done(tarn_task task)
{
    return tarn_status(task) != TARN_TASK_PENDING;
}

tarn_result tarn_impl_take(uint64_t head, uint64_t body)
{
    tarn_task task = {head, body};
    if (!tarn_task_is_pooled(task))
        return (tarn_result){.error = tarn_moment_status(task)};
    tarn_core *core = NULL;
    int status = tarn_subscribe(task.body_, TARN_TAKEN, &core);
    return status ? tarn_fail(status) : tarn_core_collect(core);
}

TARN_NOINLINE_ static void forget_slow(uint64_t head, uint64_t body)
{
    tarn_task task = {head, body};
    tarn_core *core = NULL;
    if (tarn_task_is_inline(task))
        tarn_result_forget(tarn_impl_result_of(task), "task");
    else if (tarn_task_is_pooled(task) && !tarn_subscribe(body, TARN_FORGOTTEN, &core))
        tarn_core_forget(core);
}

void tarn_forget(tarn_task task)
{
    struct tarn_impl_slot *slot = tarn_impl_task_slot(task);
    if (slot ? !tarn_impl_subscribe_plainly(slot, task.body_, TARN_FORGOTTEN) : task.head_ != 0)
        forget_slow(task.head_, task.body_);
}

// A callback that belongs to no loop. It runs from the ready list of whichever thread has it.
static void run_callback(tarn_core *callback, tarn_loop *loop)
{
    (void)loop;
    tarn_core copy = *callback;
    tarn_impl_recycle(callback);
    copy.continuation(copy.result, copy.ctx);
}

static void queue_callback(tarn_core *callback, tarn_result result)
{
    callback->result = result;
    tarn_ready_push(tarn_message(callback, TARN_VISIT));
}

static void notify_callback(tarn_core *callback, tarn_core *input)
{
    queue_callback(callback, tarn_core_collect(input));
}

static const struct tarn_impl_ops callback_ops = {.notify = notify_callback, .visit = run_callback};

TARN_KIND(callback, tarn_core, "callback", &callback_ops);

// `task` is inline or pooled. Inside tarn_impl_enter.
static int then_anywhere(tarn_task task, tarn_impl_continuation *fn, void *ctx)
{
    if (tarn_task_is_inline(task) && tarn_impl_thread.depth == 1) {
        fn(tarn_impl_result_of(task), ctx);
        return 0;
    }
    tarn_core *callback = callback_new();
    if (!callback)
        return TARN_NO_MEMORY;
    callback->continuation = fn;
    callback->ctx = ctx;
    int error = 0;
    if (tarn_task_is_inline(task))
        queue_callback(callback, tarn_impl_result_of(task));
    else
        error = tarn_listen(task.body_, callback);
    if (error)
        tarn_impl_recycle(callback);
    return error;
}

static int then_here(uint64_t id, tarn_impl_continuation *fn, void *ctx)
{
    tarn_loop *loop = tarn_loop_get();
    if (TARN_UNLIKELY_(!loop))
        return tarn_loop_refusal();
    tarn_core *core = NULL;
    int status = tarn_subscribe(id, tarn_impl_thread.waiter, &core);
    if (TARN_UNLIKELY_(status && status != TARN_PENDING))
        return status;
    TARN_ASSUME_(core); // This thread's own loop is given it, finished or not.
    tarn_impl_expect(tarn_impl_here(), core, fn, ctx, false);
    if (!status)
        tarn_impl_notify(core, tarn_impl_thread.waiter);
    return 0;
}

TARN_NOINLINE_ static int then_slow(tarn_task task, tarn_impl_continuation *fn, void *ctx,
                                    bool here)
{
    if (!fn)
        return TARN_INVALID;
    tarn_task embodied = task;
    if (!tarn_task_embody(&embodied))
        return TARN_NO_MEMORY;
    tarn_impl_enter();
    int error = here && tarn_task_is_pooled(embodied) ? then_here(embodied.body_, fn, ctx)
                                                      : then_anywhere(embodied, fn, ctx);
    if (error)
        tarn_task_disembody(embodied, task);
    tarn_impl_leave();
    return error;
}

int tarn_impl_then(uint64_t head, uint64_t body, tarn_impl_continuation *fn, void *ctx)
{
    return then_slow((tarn_task){head, body}, fn, ctx, true);
}

int tarn_then_inline(tarn_task task, void (*fn)(tarn_result result, void *ctx), void *ctx)
{
    return then_slow(task, fn, ctx, false);
}

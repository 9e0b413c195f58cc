// tarn_run_on. The request travels apart from its task, so a cancel need not wait for the other
// thread: see job.h.
#include "sync/job.h"
#include "task/cancel.h"
#include "task/moment.h"
#include "task/peek.h"
#include "task/ready.h"

#include <tarn/sync.h>

struct call {
    tarn_core core;
    uint32_t loop; // The slot of the loop that makes it.
    bool made;     // These two change under the guard, which a cancel waits for.
    tarn_task returned;
};

struct call_request {
    tarn_core core; // Only a message.
    struct request_body {
        uint64_t call;
        tarn_task (*fn)(void *arg);
        void *arg;
    } body;
};

static void cancel_call(tarn_core *core)
{
    const struct call *call = (struct call *)(void *)core;
    if (call->made)
        tarn_cancel(call->returned);
    else
        tarn_finish(core, tarn_fail(TARN_CANCELLED));
}

static void notify_call(tarn_core *core, tarn_core *input)
{
    tarn_finish(core, tarn_core_collect(input));
}

static bool call_needs_tick(tarn_core *core, unsigned depth)
{
    const struct call *call = (struct call *)(void *)core;
    return call->loop == tarn_impl_thread.waiter && call->made &&
           tarn_needs_tick(call->returned, depth);
}

// For a task that is not inline.
TARN_NOINLINE_ static void follow(struct call *call, tarn_task task)
{
    int error = tarn_task_embody(&task) ? 0 : TARN_NO_MEMORY;
    if (!error && tarn_task_is_pooled(task))
        error = tarn_listen(task.body_, &call->core);
    if (error || tarn_task_is_inline(task)) {
        tarn_job_end(&call->core, error ? tarn_fail(error) : tarn_impl_result_of(task));
        return;
    }
    call->made = true;
    call->returned = task;
    tarn_let_go(&call->core, TARN_GUARDED);
}

static void make_call(tarn_core *core, tarn_loop *loop)
{
    struct request_body request = ((struct call_request *)(void *)core)->body;
    tarn_impl_recycle(core);
    if (!loop || loop->closed) {
        tarn_job_refuse(request.call, TARN_CLOSED);
        return;
    }
    struct call *call = (struct call *)(void *)tarn_job_start(request.call);
    if (!call)
        return;
    tarn_task task = request.fn(request.arg);
    if (tarn_task_is_inline(task))
        tarn_job_end(&call->core, tarn_impl_result_of(task));
    else
        follow(call, task);
}

static const struct tarn_impl_ops call_ops = {
    .cancel = cancel_call, .notify = notify_call, .needs_tick = call_needs_tick};
static const struct tarn_impl_ops call_request_ops = {.visit = make_call};

TARN_KIND(call, struct call, "call on a loop", &call_ops);
TARN_KIND(call_request, struct call_request, "call request", &call_request_ops);

tarn_task tarn_run_on(tarn_loop_id loop, tarn_task (*fn)(void *arg), void *arg)
{
    if (!fn || !tarn_loop_find(loop.id_))
        return tarn_task_failed(fn ? TARN_CLOSED : TARN_INVALID);
    struct call *call = call_new();
    struct call_request *request = call ? call_request_new() : NULL;
    if (!request) {
        if (call)
            tarn_impl_recycle(&call->core);
        return tarn_task_failed(TARN_NO_MEMORY);
    }
    call->loop = (uint32_t)loop.id_;
    call->made = false;
    tarn_task task = tarn_core_open(&call->core);
    request->body = (struct request_body){task.body_, fn, arg};
    tarn_impl_enter();
    if (!tarn_loop_post_to(loop.id_, tarn_message(&request->core, TARN_VISIT)))
        make_call(&request->core, NULL);
    tarn_impl_leave();
    return task;
}

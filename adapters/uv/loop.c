// Drives a thread's tarn loop from libuv. Each handle leads to a poll: `wake` for work from other
// threads, `soon` for this thread's own, `timer` for the next deadline, and `bedtime` for a sleep
// that has none.
#include "request.h"

#include <signal.h>
#include <stdatomic.h>
#include <tarn/loop.h>

typedef struct attachment {
    uv_async_t wake;
    // Not a timer of 0 ms: before 1.45, libuv reruns one without looking at I/O in between.
    uv_idle_t soon;
    uv_timer_t timer;
    uv_prepare_t bedtime;
    // Set by the thread that sends `wake`, and cleared by its callback.
    atomic_bool signalled;
    int open_handles;
} attachment;

TARN_POOL(attachments, attachment, .name = "tarn_uv_attachment");

static _Thread_local attachment *attached;
static _Thread_local bool waiting, detach_after_wait;

static void poll_tasks(attachment *self);

static void on_soon(uv_idle_t *handle)
{
    poll_tasks(handle->data);
}

static void on_timer(uv_timer_t *handle)
{
    poll_tasks(handle->data);
}

// Callbacks may have filled pools since the last poll, and only a poll schedules their trimming.
static void on_bedtime(uv_prepare_t *handle)
{
    attachment *self = handle->data;
    if (!uv_is_active((uv_handle_t *)&self->timer) && !uv_is_active((uv_handle_t *)&self->soon))
        poll_tasks(self);
}

static void on_wake(uv_async_t *handle)
{
    attachment *self = handle->data;
    // Acquires the work of those who found it set; releases libuv's own reset to the next sender.
    atomic_exchange_explicit(&self->signalled, false, memory_order_acq_rel);
    poll_tasks(self);
}

static void poll_tasks(attachment *self)
{
    uv_idle_stop(&self->soon);
    int64_t ns = tarn_poll();
    if (attached != self) // A task has detached it.
        return;
    if (ns < 0) {
        uv_timer_stop(&self->timer);
    } else if (ns == 0) {
        uv_idle_start(&self->soon, on_soon);
    } else {
        uv_update_time(self->timer.loop);
        uv_timer_start(&self->timer, on_timer, (uint64_t)((ns - 1) / TARN_MS(1) + 1), 0);
    }
}

// uv_async_send skips a send after an unordered read of its pending flag, so the loop may miss the
// work behind that send. Here sends merge on `signalled` instead, and libuv never sees two at once.
static void request_poll(void *ctx)
{
    attachment *self = ctx;
    if (self == attached)
        uv_idle_start(&self->soon, on_soon);
    else if (!atomic_exchange_explicit(&self->signalled, true, memory_order_acq_rel))
        uv_async_send(&self->wake);
}

static void ignore_broken_pipes(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        (void)signal(SIGPIPE, SIG_IGN);
}

int tarn_uv_attach(uv_loop_t *loop)
{
    if (!loop)
        return TARN_INVALID;
    if (attached)
        return TARN_BUSY;
    attachment *self = attachments_get();
    if (!self)
        return TARN_NO_MEMORY;
    int error = uv_async_init(loop, &self->wake, on_wake);
    if (error) {
        attachments_put(self);
        return error;
    }
    uv_idle_init(loop, &self->soon);
    uv_timer_init(loop, &self->timer);
    uv_prepare_init(loop, &self->bedtime);
    uv_prepare_start(&self->bedtime, on_bedtime);
    self->wake.data = self->soon.data = self->timer.data = self->bedtime.data = self;
    self->open_handles = 4;
    atomic_init(&self->signalled, false);
    attached = self;

    error = tarn_set_wake(request_poll, self);
    if (error) {
        tarn_uv_detach();
        return error;
    }
    ignore_broken_pipes();
    return 0;
}

static void on_closed(uv_handle_t *handle)
{
    attachment *self = handle->data;
    if (--self->open_handles == 0)
        attachments_put(self);
}

void tarn_uv_detach(void)
{
    attachment *self = attached;
    if (!self)
        return;
    if (waiting) { // The wait still needs its polls.
        detach_after_wait = true;
        return;
    }
    (void)tarn_set_wake(NULL, NULL); // It fails only where there is no loop, and so no hook.
    attached = NULL;
    uv_close((uv_handle_t *)&self->wake, on_closed);
    uv_close((uv_handle_t *)&self->soon, on_closed);
    uv_close((uv_handle_t *)&self->timer, on_closed);
    uv_close((uv_handle_t *)&self->bedtime, on_closed);
}

uv_loop_t *tarn_uv_loop(void)
{
    return attached ? attached->wake.loop : NULL;
}

typedef struct wait {
    uv_loop_t *loop;
    tarn_result result;
    bool finished;
} wait;

static void on_finished(tarn_result result, void *ctx)
{
    wait *self = ctx;
    self->result = result;
    self->finished = true;
    uv_stop(self->loop);
}

tarn_result tarn_uv_wait(tarn_task task)
{
    if (!attached || waiting)
        return tarn_fail(TARN_INVALID);
    if (tarn_done(task))
        return tarn_take(task);
    wait self = {.loop = tarn_uv_loop()};
    int error = tarn_then(task, on_finished, &self);
    if (error)
        return tarn_fail(error);

    // At least once, to use up a stop that has come already.
    waiting = true;
    do
        uv_run(self.loop, UV_RUN_DEFAULT);
    while (!self.finished);
    waiting = false;
    if (detach_after_wait) {
        detach_after_wait = false;
        tarn_uv_detach();
    }
    return self.result;
}

const char *tarn_uv_strerror(int error)
{
    // uv_strerror would allocate, and leak, the name of a code that it does not know.
#define NAME(code, text) \
    case UV_##code:      \
        return text;
    switch (error) {
        UV_ERRNO_MAP(NAME)
    default:
        return tarn_strerror(error);
    }
#undef NAME
}

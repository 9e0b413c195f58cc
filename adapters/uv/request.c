#include "request.h"

TARN_POOL(requests, request, .name = "tarn_uv_request");

int tarn_impl_uv_promise(tarn_promise *promise)
{
    *promise = tarn_promise_create(TARN_CANCEL_BY_PRODUCER);
    return tarn_done(tarn_promise_task(*promise)) ? TARN_NO_MEMORY : 0;
}

request *tarn_impl_uv_request(void *subject)
{
    request *self = requests_get();
    if (!self || tarn_impl_uv_promise(&self->promise) != 0) {
        requests_put(self);
        return NULL;
    }
    self->uv.any.data = self;
    self->subject = subject;
    self->cancelled = false;
    return self;
}

tarn_task tarn_impl_uv_submitted(request *self, int status, void (*stop)(void *request))
{
    tarn_task task = tarn_promise_task(self->promise);
    if (status < 0)
        tarn_impl_uv_finish(self, tarn_fail(status));
    else
        tarn_promise_on_cancel(self->promise, stop, self);
    return task;
}

void tarn_impl_uv_unqueue(void *ctx)
{
    request *self = ctx;
    self->cancelled = uv_cancel(&self->uv.any) == 0;
}

void tarn_impl_uv_finish(request *self, tarn_result result)
{
    // Put first, so that a waiter's next request is this one again.
    tarn_promise promise = self->promise;
    requests_put(self);
    tarn_promise_complete(promise, result);
}

tarn_result tarn_impl_uv_outcome(const request *self, int64_t status)
{
    if (status == UV_ECANCELED || status == UV_EAI_CANCELED)
        return tarn_fail(self->cancelled ? TARN_CANCELLED : TARN_CLOSED);
    return status < 0 ? tarn_fail((int)status) : tarn_ok_int(status);
}

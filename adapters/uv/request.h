// A libuv request and the promise that its callback completes.
#ifndef TARN_UV_REQUEST_H
#define TARN_UV_REQUEST_H

#include <tarn/uv.h>

typedef struct request {
    // Its `data` points back here.
    union {
        uv_req_t any;
        uv_connect_t connect;
        uv_write_t write;
        uv_shutdown_t shutdown;
        uv_getaddrinfo_t resolve;
        uv_fs_t file;
    } uv;
    tarn_promise promise;
    void *subject; // The socket or file, if any.
    bool cancelled;
} request;

static inline tarn_task failed(int error)
{
    return tarn_ready(tarn_fail(error));
}

// libuv has one type for what it reads and what it writes, and uv_buf_init cuts sizes to 32 bits.
static inline uv_buf_t span_of(const void *bytes, size_t size)
{
    union {
        const void *given;
        char *base;
    } start = {bytes};
    return (uv_buf_t){.base = start.base, .len = size};
}

// Makes a promise that only the adapter finishes. Returns 0, or why it could not.
int tarn_impl_uv_promise(tarn_promise *promise);

// NULL for lack of memory.
request *tarn_impl_uv_request(void *subject);

// The task of a request that libuv has answered with `status`. If libuv took it, a cancel calls
// `stop` with the request; if not, the request has ended.
tarn_task tarn_impl_uv_submitted(request *self, int status, void (*stop)(void *request));

// A `stop` for the requests that run on libuv's threads.
void tarn_impl_uv_unqueue(void *ctx);

// Ends a request, and finishes its task. The waiter may run inside the call.
void tarn_impl_uv_finish(request *self, tarn_result result);

// What a callback's `status` means: a count, an error, or that the request was stopped.
tarn_result tarn_impl_uv_outcome(const request *self, int64_t status);

#endif

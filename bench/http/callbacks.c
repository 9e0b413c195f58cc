// The example server's GET, written with libuv callbacks. It has the example's parser, routes and
// formatting, so the two differ only in how they wait. It reads into one static buffer.
#include "harness.h"
#include "load.h"
#include "routes.h"

#include <stdlib.h>

typedef struct client {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_tcp_t tcp;
    } uv;
    uv_timer_t timer;
    uv_write_t write;
    request request;
    tarn_buffer *output;
    bool last;
} client;

static void free_client(uv_handle_t *timer)
{
    client *self = timer->data;
    request_clear(&self->request);
    tarn_buffer_put(self->output);
    free(self);
}

static void close_timer(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&((client *)handle->data)->timer, free_client);
}

static void hang_up(client *self)
{
    if (!uv_is_closing(&self->uv.handle))
        uv_close(&self->uv.handle, close_timer);
}

static void on_timeout(uv_timer_t *timer)
{
    hang_up(timer->data);
}

static void find_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)handle, (void)suggested;
    static char bytes[16 << 10];
    *room = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room);

static void await_request(client *self)
{
    tarn_buffer_put(self->output);
    self->output = NULL;
    uv_timer_start(&self->timer, on_timeout, LOAD_TIMEOUT_MS, 0);
    if (self->last)
        hang_up(self);
    else
        uv_read_start(&self->uv.stream, find_room, on_read);
}

static void on_written(uv_write_t *write, int status)
{
    client *self = write->handle->data;
    self->last |= status < 0;
    await_request(self);
}

static void flush(client *self)
{
    uv_buf_t rest = uv_buf_init(self->output->data, (unsigned)self->output->size);
    int sent = uv_try_write(&self->uv.stream, &rest, 1);
    if (sent > 0)
        rest = uv_buf_init(rest.base + sent, (unsigned)(rest.len - (size_t)sent));
    if (rest.len == 0) {
        await_request(self);
        return;
    }
    uv_read_stop(&self->uv.stream);
    if (uv_write(&self->write, &self->uv.stream, &rest, 1, on_written) != 0)
        hang_up(self);
}

static void answer(client *self)
{
    response out = {.status = self->request.refusal};
    if (!out.status && tarn_take(route(&self->request, &out)).error)
        bench_fail("only routes that answer at once are served");
    self->last = self->request.refusal || !self->request.keep_alive;
    if (!response_format(&out, &self->request, self->last, &self->output))
        bench_fail("no memory for an answer");
    response_clear(&out);
    request_clear(&self->request);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    client *self = stream->data;
    if (count < 0) {
        hang_up(self);
        return;
    }
    for (size_t used = 0; used < (size_t)count && !self->last;) {
        used += request_parse(&self->request, room->base + used, (size_t)count - used);
        if (self->request.complete || self->request.refusal)
            answer(self);
    }
    if (self->output)
        flush(self);
}

static void on_connection(uv_stream_t *listener, int status)
{
    client *self = bench_allocate(1, sizeof *self);
    uv_tcp_init(listener->loop, &self->uv.tcp);
    uv_tcp_nodelay(&self->uv.tcp, 1);
    uv_timer_init(listener->loop, &self->timer);
    self->uv.handle.data = self->timer.data = self;
    self->last = status < 0 || uv_accept(listener, &self->uv.stream) != 0;
    await_request(self);
}

void load_listen(uv_loop_t *loop, struct sockaddr_in *at)
{
    static uv_tcp_t listener;
    struct sockaddr *any = (struct sockaddr *)at;
    if (uv_tcp_init(loop, &listener) != 0 || uv_tcp_bind(&listener, any, 0) != 0 ||
        uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) != 0 ||
        uv_tcp_getsockname(&listener, any, &(int){sizeof *at}) != 0)
        bench_fail("cannot listen");
}

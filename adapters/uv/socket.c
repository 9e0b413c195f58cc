// The life of a socket: listening, accepting, connecting and closing.
#include "socket.h"

#include <tarn/sync.h>

TARN_POOL(sockets, tarn_uv_socket, .name = "tarn_uv_socket");

// It has no descriptor yet, so only memory can be lacking.
static tarn_uv_socket *socket_create(uv_loop_t *loop)
{
    tarn_uv_socket *socket = sockets_get();
    if (!socket)
        return NULL;
    *socket = (tarn_uv_socket){.thread = uv_thread_self(), .home = tarn_loop_current()};
    uv_tcp_init(loop, &socket->uv.tcp);
    uv_tcp_nodelay(&socket->uv.tcp, 1);
    socket->uv.handle.data = socket;
    return socket;
}

static bool at_home(const tarn_uv_socket *socket)
{
    uv_thread_t self = uv_thread_self();
    return uv_thread_equal(&self, &socket->thread);
}

int tarn_impl_uv_refusal(const tarn_uv_socket *socket, bool as_listener)
{
    if (!socket || !at_home(socket) || socket->listens != as_listener)
        return TARN_INVALID;
    return uv_is_closing(&socket->uv.handle) ? TARN_CLOSED : 0;
}

tarn_task tarn_impl_uv_await_arrival(tarn_uv_socket *socket, void (*stop)(void *socket))
{
    socket->awaited = tarn_impl_uv_promise(&socket->arrival) == 0;
    tarn_promise_on_cancel(socket->arrival, stop, socket);
    return tarn_promise_task(socket->arrival);
}

void tarn_impl_uv_arrive(tarn_uv_socket *socket, tarn_result result)
{
    if (!socket->awaited)
        return;
    socket->awaited = false;
    tarn_promise_complete(socket->arrival, result);
}

// libuv has called back every write by now.
static void on_closed(uv_handle_t *handle)
{
    tarn_uv_socket *socket = handle->data;
    tarn_impl_uv_arrive(socket, tarn_fail(TARN_CLOSED)); // Its waiter may release the socket.
    socket->closed = true;
    if (socket->released) {
        tarn_promise closure = socket->closure;
        sockets_put(socket);
        tarn_promise_complete(closure, tarn_ok());
    }
}

void tarn_impl_uv_sever(tarn_uv_socket *socket, bool reset)
{
    if (uv_is_closing(&socket->uv.handle))
        return;
    // Not uv_tcp_close_reset, which refuses while a shutdown is queued.
    uv_os_fd_t descriptor;
    if (reset && uv_fileno(&socket->uv.handle, &descriptor) == 0) {
        struct linger none = {.l_onoff = 1, .l_linger = 0};
        (void)setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &none, sizeof none);
    }
    uv_close(&socket->uv.handle, on_closed);
}

static void release(tarn_uv_socket *socket)
{
    socket->released = true;
    if (socket->closed)
        sockets_put(socket);
    else
        tarn_impl_uv_sever(socket, is_sending(socket));
}

tarn_task tarn_uv_close(tarn_uv_socket *socket)
{
    if (!socket)
        return tarn_ready(tarn_ok());
    if (!at_home(socket))
        return failed(TARN_INVALID);
    tarn_task task = {0}; // A success.
    if (!socket->closed) {
        socket->closure = tarn_promise_create(TARN_CANCEL_BY_PRODUCER);
        task = tarn_promise_task(socket->closure);
    }
    release(socket);
    return task;
}

static tarn_task release_at_home(void *socket)
{
    release(socket);
    return tarn_ready(tarn_ok());
}

// On any thread.
static void drop_socket(void *ctx)
{
    tarn_uv_socket *socket = ctx;
    if (at_home(socket))
        release(socket);
    else
        tarn_forget(tarn_run_on(socket->home, release_at_home, socket));
}

// The new socket, or `status` if that is an error.
static tarn_result hand_over(tarn_uv_socket *socket, int status)
{
    if (status == 0)
        return tarn_ok_owned(socket, drop_socket);
    release(socket);
    return tarn_fail(status);
}

static tarn_result take_offer(tarn_uv_socket *listener)
{
    tarn_uv_socket *socket = socket_create(listener->uv.handle.loop);
    if (!socket)
        return tarn_fail(TARN_NO_MEMORY);
    listener->offered = false;
    return hand_over(socket, uv_accept(&listener->uv.stream, &socket->uv.stream));
}

// Until an offer is taken, libuv leaves later connections in the system's backlog.
static void on_connection(uv_stream_t *stream, int status)
{
    tarn_uv_socket *listener = stream->data;
    listener->offered = status == 0;
    if (listener->awaited)
        tarn_impl_uv_arrive(listener, status ? tarn_fail(status) : take_offer(listener));
}

tarn_task tarn_uv_listen(const struct sockaddr *address)
{
    uv_loop_t *loop = tarn_uv_loop();
    if (!loop || !address)
        return failed(TARN_INVALID);
    tarn_uv_socket *listener = socket_create(loop);
    if (!listener)
        return failed(TARN_NO_MEMORY);
    listener->listens = true;
    int status = uv_tcp_bind(&listener->uv.tcp, address, 0);
    if (status == 0)
        status = uv_listen(&listener->uv.stream, SOMAXCONN, on_connection);
    return tarn_ready(hand_over(listener, status));
}

static void stop_accepting(void *listener)
{
    tarn_impl_uv_arrive(listener, tarn_fail(TARN_CANCELLED));
}

tarn_task tarn_uv_accept(tarn_uv_socket *listener)
{
    int error = tarn_impl_uv_refusal(listener, true);
    if (error || listener->awaited)
        return failed(error ? error : TARN_BUSY);
    if (listener->offered)
        return tarn_ready(take_offer(listener));
    return tarn_impl_uv_await_arrival(listener, stop_accepting);
}

static void on_connected(uv_connect_t *uv, int status)
{
    request *self = uv->data;
    tarn_impl_uv_finish(self, hand_over(self->subject, tarn_impl_uv_outcome(self, status).error));
}

static void stop_connecting(void *ctx)
{
    request *self = ctx;
    self->cancelled = true;
    tarn_impl_uv_sever(self->subject, false);
}

tarn_task tarn_uv_connect(const struct sockaddr *address)
{
    uv_loop_t *loop = tarn_uv_loop();
    if (!loop || !address)
        return failed(TARN_INVALID);
    tarn_uv_socket *socket = socket_create(loop);
    if (!socket)
        return failed(TARN_NO_MEMORY);
    request *self = tarn_impl_uv_request(socket);
    if (!self)
        return tarn_ready(hand_over(socket, TARN_NO_MEMORY));
    int status = uv_tcp_connect(&self->uv.connect, &socket->uv.tcp, address, on_connected);
    if (status < 0)
        release(socket);
    return tarn_impl_uv_submitted(self, status, stop_connecting);
}

uv_tcp_t *tarn_uv_handle(tarn_uv_socket *socket)
{
    return &socket->uv.tcp;
}

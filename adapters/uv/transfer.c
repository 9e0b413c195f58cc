// Reading and writing a connection.
#include "socket.h"

// With its NUL, an empty buffer stays in the 16 KiB class.
enum { READ_SIZE = 16 * 1024 - 1 };

static void stop_watching(tarn_uv_socket *socket)
{
    socket->reading = false;
    uv_read_stop(&socket->uv.stream);
}

static tarn_result end_of_input(const tarn_uv_socket *socket)
{
    return socket->end == UV_EOF ? tarn_ok_int(0) : tarn_fail(socket->end);
}

// No room makes libuv report UV_ENOBUFS, and leave the bytes with the system.
static void find_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    tarn_buffer **buffer = ((tarn_uv_socket *)handle->data)->buffer;
    if (!*buffer)
        *buffer = tarn_buffer_get();
    *room = span_of(*buffer ? tarn_buffer_reserve(*buffer, READ_SIZE) : NULL, READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    tarn_uv_socket *socket = stream->data;
    if (room->base)
        tarn_buffer_commit(*socket->buffer, count > 0 ? (size_t)count : 0);
    if (count == 0) // It would have blocked.
        return;

    tarn_result result = tarn_ok_int(count);
    if (count == UV_ENOBUFS) {
        result = tarn_fail(TARN_NO_MEMORY);
    } else if (count < 0) {
        socket->end = (int)count;
        result = end_of_input(socket);
    }
    tarn_impl_uv_arrive(socket, result);
    // Usually the waiter has run and asked for more, which spares two changes to the poll set.
    if (!socket->awaited)
        stop_watching(socket);
}

static void stop_reading(void *socket)
{
    stop_watching(socket);
    tarn_impl_uv_arrive(socket, tarn_fail(TARN_CANCELLED));
}

tarn_task tarn_uv_read(tarn_uv_socket *socket, tarn_buffer **buffer)
{
    int error = buffer ? tarn_impl_uv_refusal(socket, false) : TARN_INVALID;
    if (error || socket->awaited)
        return failed(error ? error : TARN_BUSY);
    if (socket->end)
        return tarn_ready(end_of_input(socket));

    socket->buffer = buffer;
    tarn_task task = tarn_impl_uv_await_arrival(socket, stop_reading);
    if (socket->awaited && !socket->reading) {
        error = uv_read_start(&socket->uv.stream, find_room, on_read);
        socket->reading = error == 0;
        if (error)
            tarn_impl_uv_arrive(socket, tarn_fail(error));
    }
    return task;
}

// With nothing left to send, the callback is on its way, and the connection can stay.
static void stop_writing(void *ctx)
{
    request *self = ctx;
    tarn_uv_socket *socket = self->subject;
    self->cancelled = true;
    if (is_sending(socket))
        tarn_impl_uv_sever(socket, true);
}

static void on_written(uv_write_t *uv, int status)
{
    tarn_impl_uv_finish(uv->data, tarn_impl_uv_outcome(uv->data, status));
}

tarn_task tarn_uv_write(tarn_uv_socket *socket, const void *bytes, size_t size)
{
    int error = tarn_impl_uv_refusal(socket, false);
    if (error)
        return failed(error);
    if (size == 0)
        return tarn_ready(tarn_ok());

    // It sends nothing while earlier writes are queued.
    uv_buf_t rest = span_of(bytes, size);
    int sent = uv_try_write(&socket->uv.stream, &rest, 1);
    if (sent < 0 && sent != UV_EAGAIN)
        return failed(sent);
    if (sent > 0)
        rest = span_of(rest.base + sent, size - (size_t)sent);
    if (rest.len == 0)
        return tarn_ready(tarn_ok());

    request *self = tarn_impl_uv_request(socket);
    if (!self) {
        tarn_impl_uv_sever(socket, true);
        return failed(TARN_NO_MEMORY);
    }
    int status = uv_write(&self->uv.write, &socket->uv.stream, &rest, 1, on_written);
    return tarn_impl_uv_submitted(self, status, stop_writing);
}

static void on_shut_down(uv_shutdown_t *uv, int status)
{
    tarn_impl_uv_finish(uv->data, tarn_impl_uv_outcome(uv->data, status));
}

tarn_task tarn_uv_shutdown(tarn_uv_socket *socket)
{
    int error = tarn_impl_uv_refusal(socket, false);
    if (error)
        return failed(error);
    request *self = tarn_impl_uv_request(socket);
    if (!self)
        return failed(TARN_NO_MEMORY);
    int status = uv_shutdown(&self->uv.shutdown, &socket->uv.stream, on_shut_down);
    return tarn_impl_uv_submitted(self, status, stop_writing);
}

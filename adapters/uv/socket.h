// A socket's handle may close before its owner is done with it, since that is the only way to stop
// a write or a connect. Its memory goes back once both have happened.
#ifndef TARN_UV_SOCKET_H
#define TARN_UV_SOCKET_H

#include "request.h"

#include <tarn/loop.h>

struct tarn_uv_socket {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_tcp_t tcp;
    } uv;
    uv_thread_t thread;
    tarn_loop_id home;    // That thread's loop.
    tarn_promise arrival; // The accept or read, while `awaited`.
    tarn_buffer **buffer; // That read's.
    tarn_promise closure; // tarn_uv_close's, once `released`.
    int end;              // UV_EOF or the error that ended its input; else 0.
    bool listens;
    bool awaited;
    bool reading;  // libuv is watching for input.
    bool offered;  // libuv holds a connection for the next accept.
    bool closed;   // libuv is done with the handle.
    bool released; // So is the owner.
};

static inline bool is_sending(const tarn_uv_socket *socket)
{
    return uv_stream_get_write_queue_size(&socket->uv.stream) > 0;
}

// Why this thread cannot use `socket` as a listener, or as a connection; or 0.
int tarn_impl_uv_refusal(const tarn_uv_socket *socket, bool as_listener);

// Begins the socket's one accept or read, which a cancel ends by calling `stop` with the socket.
tarn_task tarn_impl_uv_await_arrival(tarn_uv_socket *socket, void (*stop)(void *socket));

// Finishes it, if there is one. The waiter may run inside the call.
void tarn_impl_uv_arrive(tarn_uv_socket *socket, tarn_result result);

// Closes the handle, unless that has begun. A reset keeps the peer from taking half a write for
// the whole.
void tarn_impl_uv_sever(tarn_uv_socket *socket, bool reset);

#endif

/// @file
/// Tasks on a libuv loop: TCP, name lookup and files. Link `tarn::uv`.
///
/// **Threads.** Make these calls on the attached thread, and use a socket or file only on the
/// thread that made it; elsewhere they fail with TARN_INVALID. Their tasks may be awaited,
/// cancelled and forgotten on any thread.
///
/// **Errors** are libuv's codes or the library's own. tarn_uv_strerror() names both.
///
/// **Memory.** Sockets, files, requests and buffers come from pools. A task finishes only once
/// libuv has let go of the memory that was lent to it, cancelled or not. A socket, file or address
/// list that nobody receives is closed or freed.
#ifndef TARN_UV_H
#define TARN_UV_H

#include <tarn/buffer.h>
#include <tarn/task.h>
#include <uv.h>

TARN_EXTERN_C_BEGIN

/// @name The loop
/// @{

/// Has `loop` drive this thread's tasks: it polls them when they have work or a deadline, and
/// otherwise sleeps. It takes over tarn_set_wake(), and keeps `uv_run` from running out of work
/// until tarn_uv_detach(). If SIGPIPE would end the process, as a write to a vanished peer can
/// make it, it is ignored from now on.
///
/// Returns 0, TARN_BUSY if this thread is attached already, or another error.
TARN_API TARN_NODISCARD int tarn_uv_attach(uv_loop_t *loop);

/// Undoes tarn_uv_attach(), if it was called. Finish the tasks first. Run the loop again
/// afterwards, so that libuv can close the adapter's handles. Under tarn_uv_wait(), it takes effect
/// when that returns.
TARN_API void tarn_uv_detach(void);

/// The loop that this thread is attached to, or NULL.
TARN_API uv_loop_t *tarn_uv_loop(void);

/// Runs the attached loop until the task has finished, and consumes it. Use it in place of
/// tarn_wait(), which does not run libuv. Like `uv_run`, it is not for tasks or libuv's callbacks.
/// Returns TARN_INVALID without consuming if the thread is not attached or is in this call already,
/// and fails as tarn_then() does.
TARN_API tarn_result tarn_uv_wait(tarn_task task);

/// Names one of libuv's errors, or anything that tarn_strerror() does. Any thread.
TARN_API const char *tarn_uv_strerror(int error);

/// @}
/// @name TCP
/// A socket has one accept or read at a time; a second fails with TARN_BUSY. Writes queue in order.
/// Connections have Nagle's algorithm off.
/// @{

/// A listener or a connection. End it with tarn_uv_close(), whatever has happened to it.
typedef struct tarn_uv_socket tarn_uv_socket;

/// Binds to `address` and listens. It has finished already, with a tarn_uv_socket in `value.ptr`.
TARN_API TARN_NODISCARD tarn_task tarn_uv_listen(const struct sockaddr *address);

/// Succeeds with the listener's next connection in `value.ptr`. A cancel ends it and takes none.
TARN_API TARN_NODISCARD tarn_task tarn_uv_accept(tarn_uv_socket *listener);

/// Succeeds with a connection to `address`, which is copied. A cancel abandons the attempt.
TARN_API TARN_NODISCARD tarn_task tarn_uv_connect(const struct sockaddr *address);

/// Waits for bytes, appends them to `*buffer`, and succeeds with their number: at most 16 KiB, and
/// 0 at the end of the stream. If `*buffer` is NULL it gets a pooled one only when there is
/// something to read, so a quiet connection holds none. On any outcome the caller puts it.
///
/// `buffer` is lent. A cancel ends the read and loses nothing.
TARN_API TARN_NODISCARD tarn_task tarn_uv_read(tarn_uv_socket *socket, tarn_buffer **buffer);

/// Succeeds once the system has taken all `size` bytes, which are lent. Where it takes them at
/// once, the task has finished already and uses no pool.
///
/// Half a write cannot be taken back. So a cancel, or a lack of memory, resets the connection, and
/// its other tasks fail with TARN_CLOSED.
TARN_API TARN_NODISCARD tarn_task tarn_uv_write(tarn_uv_socket *socket, const void *bytes,
                                                size_t size);

/// Tells the peer, after the queued writes, that no more will come. Reads go on. A cancel while
/// writes are queued resets the connection.
TARN_API TARN_NODISCARD tarn_task tarn_uv_shutdown(tarn_uv_socket *socket);

/// Ends a socket, as the last call on it. Its pending tasks fail with TARN_CLOSED before this one
/// succeeds, and an unfinished write resets the connection. It ignores cancels, and the socket
/// closes even if the task fails for lack of memory. NULL succeeds.
TARN_API TARN_NODISCARD tarn_task tarn_uv_close(tarn_uv_socket *socket);

/// The socket's handle, for libuv's calls on addresses and options. Leave its `data`, and reading,
/// writing and closing, to the adapter.
TARN_API uv_tcp_t *tarn_uv_handle(tarn_uv_socket *socket);

/// @}
/// @name Names and files
/// These run on libuv's threads. A cancel skips a request that is queued, and waits for one that
/// is running, whose own outcome then stands.
/// @{

/// `getaddrinfo`. The arguments are copied. Succeeds with a `struct addrinfo` list in `value.ptr`,
/// for `uv_freeaddrinfo`.
TARN_API TARN_NODISCARD tarn_task tarn_uv_resolve(const char *host, const char *service,
                                                  const struct addrinfo *hints);

/// An open file.
typedef struct tarn_uv_file tarn_uv_file;

/// `uv_fs_open`. `path` is copied. Succeeds with a tarn_uv_file in `value.ptr`.
TARN_API TARN_NODISCARD tarn_task tarn_uv_file_open(const char *path, int flags, int mode);

/// Reads up to `size` bytes at `offset`, or at the file's position if that is -1. Succeeds with
/// their number, which is 0 at the end. `bytes` is lent.
TARN_API TARN_NODISCARD tarn_task tarn_uv_file_read(tarn_uv_file *file, void *bytes, size_t size,
                                                    int64_t offset);

/// Writes likewise, and succeeds with the number written. That is less than `size` only if an
/// error stopped it, which writing the rest will then report.
TARN_API TARN_NODISCARD tarn_task tarn_uv_file_write(tarn_uv_file *file, const void *bytes,
                                                     size_t size, int64_t offset);

/// Closes a file once its reads and writes have ended, as the last call on it. It ignores cancels,
/// and the file closes even if the task fails. NULL succeeds.
TARN_API TARN_NODISCARD tarn_task tarn_uv_file_close(tarn_uv_file *file);

/// The file's descriptor, for libuv's other `uv_fs_` calls.
TARN_API uv_file tarn_uv_file_descriptor(const tarn_uv_file *file);

/// @}

TARN_EXTERN_C_END

#endif

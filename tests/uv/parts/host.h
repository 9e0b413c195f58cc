// A libuv loop attached to the test's thread.
#ifndef TESTS_UV_HOST_H
#define TESTS_UV_HOST_H

#include <tarn/uv.h>

// These check that nothing is left: no handle, no descriptor, and no unobserved failure.
uv_loop_t *host_open(void);
void host_close(void);

// Waits for a task that must succeed, and returns its value.
tarn_value must(tarn_task task);

// Waits for a task, and returns its error.
int error_of(tarn_task task);

// The descriptors that a process has open.
size_t descriptors_of(pid_t process);

// Occupies all of libuv's threads, so that later requests stay queued; and lets them go.
void host_block_threads(void);
void host_unblock_threads(void);

// Runs `body` on a new thread, while this one runs the loop.
void host_run_beside(void (*body)(void *ctx), void *ctx);

// A listener on a free loopback port.
tarn_uv_socket *host_listen(struct sockaddr_in *address);

#endif

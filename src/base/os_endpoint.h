// The part of the OS seam that the tracker uses: local sockets in private directories. Only Linux
// has them; elsewhere, whatever can fail does so with ENOSYS.
//
// Every descriptor is non-blocking and closed on exec. A call that gives one returns minus an errno
// on failure, and any other that returns an int gives 0 or an errno.
#ifndef TARN_BASE_OS_ENDPOINT_H
#define TARN_BASE_OS_ENDPOINT_H

#include <tarn/time.h>

// Whether the program has more rights than whoever started it, as by setuid.
bool tarn_os_elevated(void);

// The places for a user's endpoints, in order of preference.
enum { TARN_OS_PLACES = 2, TARN_OS_PATH = 1024 };

// Opens the directory at `place`, making it if asked to, and leaves its path in TARN_OS_PATH bytes.
// It refuses a link, and a directory that is another's or that others can use.
int tarn_os_place_open(size_t place, bool make, char *path);

// Removes the endpoints of processes that have gone, and shows `visit` the others.
void tarn_os_place_sweep(int place, void (*visit)(uint64_t process, void *ctx), void *ctx);

// Makes this process's endpoint, and removes it.
int tarn_os_listen(int place);
void tarn_os_unlisten(int place);

// Both refuse a peer that is another user, with EACCES. EAGAIN means: not now.
int tarn_os_accept(int listener);
int tarn_os_connect(int place, uint64_t process);

// A descriptor that ends every wait on it, from the time that it is raised.
int tarn_os_flag(void);
void tarn_os_flag_raise(int flag);

// These wait until the system's time `deadline`, and then fail with ETIMEDOUT; or until `flag` is
// raised, and fail with ECANCELED. Either descriptor may be -1 for none.
int tarn_os_await_readable(int fd, int flag, int64_t deadline);
// Sends all of it, and raises no signal.
int tarn_os_send(int fd, const char *bytes, size_t n, int flag, int64_t deadline);
// Receives from 1 to `*n` bytes, and sets `*n`. EPIPE at the end of the stream.
int tarn_os_receive(int fd, char *bytes, size_t *n, int flag, int64_t deadline);

// Ignores a negative one.
void tarn_os_close(int fd);

#endif

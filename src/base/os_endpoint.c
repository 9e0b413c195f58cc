#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ucred
#endif

#include "base/os_endpoint.h"

#include "base/arith.h"
#include "base/os.h"
#include "base/parse.h"

#ifdef __linux__

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 16 };

static int or_error(int fd)
{
    return fd < 0 ? -errno : fd;
}

static int refuse(int fd, int error)
{
    tarn_os_close(fd);
    return -error;
}

void tarn_os_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

bool tarn_os_elevated(void)
{
    return getauxval(AT_SECURE);
}

static const char *directory_in(const char *variable)
{
    const char *path = secure_getenv(variable);
    return path && *path == '/' ? path : NULL;
}

int tarn_os_place_open(size_t place, bool make, char *path)
{
    const char *parent = directory_in(place ? "TMPDIR" : "XDG_RUNTIME_DIR");
    if (!parent && !place)
        return -ENOENT;
    if (snprintf(path, TARN_OS_PATH, "%s/tarn-%u", parent ? parent : "/tmp", (unsigned)geteuid()) >=
        TARN_OS_PATH)
        return -ENAMETOOLONG;
    if (make && mkdir(path, S_IRWXU) && errno != EEXIST)
        return -errno;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return refuse(fd, errno);
    return status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO))
               ? fd
               : refuse(fd, EACCES);
}

// Through the descriptor, so that it is the directory that was checked, however long its path.
static struct sockaddr_un address_of(int place, uint64_t process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%" PRIu64, place,
                   process);
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int unless_stranger(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
        return refuse(fd, errno);
    return peer.uid == geteuid() ? fd : refuse(fd, EACCES);
}

int tarn_os_accept(int listener)
{
    return unless_stranger(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int tarn_os_connect(int place, uint64_t process)
{
    struct sockaddr_un address = address_of(place, process);
    struct stat status;
    if (lstat(address.sun_path, &status))
        return -errno;
    if (!S_ISSOCK(status.st_mode))
        return -ENOTSOCK;
    int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address))
        return refuse(fd, errno);
    return unless_stranger(fd);
}

// Whether it answers. One that does not is removed, unless its process may be about to listen.
static bool probe(int place, uint64_t process)
{
    int fd = tarn_os_connect(place, process);
    tarn_os_close(fd);
    if (fd == -ECONNREFUSED && (process == tarn_os_process_id() || kill((pid_t)process, 0)))
        unlink(address_of(place, process).sun_path);
    return fd >= 0 || fd == -EAGAIN;
}

void tarn_os_place_sweep(int place, void (*visit)(uint64_t process, void *ctx), void *ctx)
{
    int fd = openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        tarn_os_close(fd);
        return;
    }
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own.
    for (const struct dirent *entry; (entry = readdir(directory));) {
        size_t process;
        if (tarn_parse_count(entry->d_name, &process) && process && process <= INT_MAX &&
            probe(place, process) && visit)
            visit(process, ctx);
    }
    closedir(directory);
}

int tarn_os_listen(int place)
{
    struct sockaddr_un address = address_of(place, tarn_os_process_id());
    int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, BACKLOG))
        return refuse(fd, errno);
    return fd;
}

void tarn_os_unlisten(int place)
{
    unlink(address_of(place, tarn_os_process_id()).sun_path);
}

int tarn_os_flag(void)
{
    return or_error(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
}

void tarn_os_flag_raise(int flag)
{
    eventfd_write(flag, 1);
}

static int await(int fd, short events, int flag, int64_t deadline)
{
    for (;;) {
        int64_t left = tarn_between(tarn_os_now(), deadline);
        int ms = left > 0 ? (int)tarn_sooner(left / TARN_MS(1) + 1, INT_MAX) : 0;
        struct pollfd watched[] = {{flag, POLLIN, 0}, {fd, events, 0}};
        if (poll(watched, 2, ms) < 0 && errno != EINTR)
            return errno;
        // A program that closes every descriptor has ended the tracker too.
        if (watched[0].revents || (watched[1].revents & POLLNVAL))
            return ECANCELED;
        if (left <= 0)
            return ETIMEDOUT;
        if (watched[1].revents)
            return 0;
    }
}

int tarn_os_await_readable(int fd, int flag, int64_t deadline)
{
    return await(fd, POLLIN, flag, deadline);
}

int tarn_os_send(int fd, const char *bytes, size_t n, int flag, int64_t deadline)
{
    int error = 0;
    while (n && !(error = await(fd, POLLOUT, flag, deadline))) {
        ssize_t sent = send(fd, bytes, n, MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return errno;
        bytes += sent > 0 ? sent : 0;
        n -= sent > 0 ? (size_t)sent : 0;
    }
    return error;
}

int tarn_os_receive(int fd, char *bytes, size_t *n, int flag, int64_t deadline)
{
    int error;
    while (!(error = await(fd, POLLIN, flag, deadline))) {
        ssize_t got = recv(fd, bytes, *n, 0);
        if (got >= 0) {
            *n = (size_t)got;
            return got ? 0 : EPIPE;
        }
        if (errno != EAGAIN)
            return errno;
    }
    return error;
}

#endif

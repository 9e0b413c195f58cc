// The tracker's part of the OS seam, on systems that have no endpoints.
#include "base/os_endpoint.h"

#ifndef __linux__

#include <errno.h>

bool tarn_os_elevated(void)
{
    return false;
}

int tarn_os_place_open(size_t place, bool make, char *path)
{
    (void)place, (void)make;
    *path = '\0';
    return -ENOSYS;
}

void tarn_os_place_sweep(int place, void (*visit)(uint64_t process, void *ctx), void *ctx)
{
    (void)place, (void)visit, (void)ctx;
}

int tarn_os_listen(int place)
{
    (void)place;
    return -ENOSYS;
}

void tarn_os_unlisten(int place)
{
    (void)place;
}

int tarn_os_accept(int listener)
{
    (void)listener;
    return -ENOSYS;
}

int tarn_os_connect(int place, uint64_t process)
{
    (void)place, (void)process;
    return -ENOSYS;
}

int tarn_os_flag(void)
{
    return -ENOSYS;
}

void tarn_os_flag_raise(int flag)
{
    (void)flag;
}

int tarn_os_await_readable(int fd, int flag, int64_t deadline)
{
    (void)fd, (void)flag, (void)deadline;
    return ENOSYS;
}

int tarn_os_send(int fd, const char *bytes, size_t n, int flag, int64_t deadline)
{
    (void)fd, (void)bytes, (void)n, (void)flag, (void)deadline;
    return ENOSYS;
}

int tarn_os_receive(int fd, char *bytes, size_t *n, int flag, int64_t deadline)
{
    (void)fd, (void)bytes, (void)n, (void)flag, (void)deadline;
    return ENOSYS;
}

void tarn_os_close(int fd)
{
    (void)fd;
}

#endif

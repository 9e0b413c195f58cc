// The other end of a tracker's socket: see tracker.c.
#include "base/arith.h"
#include "base/os.h"
#include "base/os_endpoint.h"
#include "base/report.h"
#include "inspect/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { PIECE = 16 << 10, MOST_BYTES = 64 << 20, MOST_JSON_BYTES = 1 << 30 };

void tarn_trackers_visit(void (*visit)(uint64_t process, void *ctx), void *ctx)
{
    char paths[TARN_OS_PLACES][TARN_OS_PATH] = {{0}};
    for (size_t i = 0; i < TARN_OS_PLACES; i++) {
        int place = tarn_os_place_open(i, false, paths[i]);
        if (place >= 0 && (!i || strcmp(paths[i], paths[0]) != 0))
            tarn_os_place_sweep(place, visit, ctx);
        tarn_os_close(place);
    }
}

// A descriptor, or minus an errno.
static int connect_now(uint64_t process)
{
    for (size_t i = 0; i < TARN_OS_PLACES; i++) {
        int place = tarn_os_place_open(i, false, (char[TARN_OS_PATH]){0});
        int fd = place < 0 ? place : tarn_os_connect(place, process);
        tarn_os_close(place);
        if (fd >= 0 || fd == -EAGAIN || fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM ||
            fd == -ENOSYS)
            return fd;
    }
    return -ESRCH;
}

static int connect_by(uint64_t process, int64_t deadline)
{
    int fd;
    // Its queue is full, and there is nothing to wait on.
    while ((fd = connect_now(process)) == -EAGAIN) {
        if (tarn_os_now() >= deadline)
            return -ETIMEDOUT;
        tarn_os_await_readable(-1, -1, tarn_sooner(deadline, tarn_os_now() + TARN_MS(10)));
    }
    return fd;
}

// Returns 0 or an errno.
static int ask(int fd, tarn_format format, int64_t deadline, tarn_buffer *out)
{
    size_t room = format == TARN_FORMAT_JSON ? MOST_JSON_BYTES : MOST_BYTES;
    int error = tarn_os_send(fd, &(char){(char)('0' + format)}, 1, -1, deadline);
    char piece[PIECE];
    for (size_t n = PIECE; !error && !(error = tarn_os_receive(fd, piece, &n, -1, deadline));
         n = PIECE) {
        size_t text = strnlen(piece, n);
        if (text > room)
            return EMSGSIZE;
        room -= text;
        if (!tarn_buffer_append(out, piece, text))
            return errno;
        if (text < n)
            return 0;
    }
    return error == EPIPE || error == ECONNRESET ? EPROTO : error;
}

static const char *explain(int error)
{
    switch (error) {
    case ESRCH:
        return "it is not running as this user with TARN_TRACKER=1";
    case ENOSYS:
        return "the tracker runs only on Linux";
    case ETIMEDOUT:
        return "it did not answer in time";
    case EPROTO:
        return "its answer broke off";
    case EMSGSIZE:
        return "its answer is too long";
    default:
        return strerror(
            error); // NOLINT(concurrency-mt-unsafe): safe in every libc that tarn runs on
    }
}

bool tarn_tracker_fetch(uint64_t process, tarn_format format, int64_t ns, tarn_buffer *out)
{
    if (!out)
        return tarn_error(EINVAL, "the snapshot's buffer is NULL");
    if (!tarn_format_check(format))
        return false;
    int64_t deadline = tarn_later(tarn_os_now(), ns);
    size_t before = out->size;
    int fd = connect_by(process, deadline);
    int error = fd < 0 ? -fd : ask(fd, format, deadline, out);
    tarn_os_close(fd);
    if (!error)
        return true;
    tarn_buffer_truncate(out, before);
    return tarn_error(error, "cannot watch process %" PRIu64 ": %s", process, explain(error));
}

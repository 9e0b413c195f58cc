// Snapshots into buffers and streams.
#include "base/report.h"
#include "inspect/writer.h"

#include <errno.h>

static bool append(const char *bytes, size_t n, void *buffer)
{
    return tarn_buffer_append(buffer, bytes, n);
}

bool tarn_snapshot_write(const tarn_snapshot *snapshot, tarn_format format, tarn_buffer *out)
{
    if (!out)
        return tarn_error(EINVAL, "the snapshot's buffer is NULL");
    size_t before = out->size;
    bool written = tarn_snapshot_emit(snapshot, format, append, out);
    if (!written)
        tarn_buffer_truncate(out, before);
    return written;
}

static bool print(const char *bytes, size_t n, void *stream)
{
    return fwrite(bytes, 1, n, stream) == n ||
           tarn_error(errno, "the snapshot could not be written");
}

bool tarn_snapshot_print(const tarn_snapshot *snapshot, tarn_format format, FILE *out)
{
    return out ? tarn_snapshot_emit(snapshot, format, print, out)
               : tarn_error(EINVAL, "the snapshot's stream is NULL");
}

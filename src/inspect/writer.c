#include "inspect/writer.h"

#include "base/arith.h"
#include "base/report.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static void flush(struct tarn_writer *out)
{
    out->failed = out->failed || !out->sink(out->pending, out->used, out->ctx);
    out->used = 0;
}

static void write_bytes(struct tarn_writer *out, const char *bytes, size_t n)
{
    while (n) {
        if (out->used == sizeof out->pending)
            flush(out);
        size_t part = tarn_min(n, sizeof out->pending - out->used);
        memcpy(out->pending + out->used, bytes, part);
        out->used += part;
        bytes += part;
        n -= part;
    }
}

void tarn_write(struct tarn_writer *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

void tarn_writef(struct tarn_writer *out, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tarn_write(out, text);
}

void tarn_write_seconds(struct tarn_writer *out, int64_t ns)
{
    int64_t ms = ns / TARN_MS(1);
    tarn_writef(out, "%" PRId64 ".%03" PRId64, ms / 1000, ms % 1000);
}

void tarn_write_quoted(struct tarn_writer *out, enum tarn_quoting quoting, const char *text)
{
    while (*text) {
        uint32_t character;
        size_t length = tarn_utf8_decode(text, &character);
        if (length && !tarn_is_control(character)) {
            if (quoting != TARN_FOR_TERMINAL && (character == '"' || character == '\\'))
                tarn_write(out, "\\");
            write_bytes(out, text, length);
            text += length;
        } else if (quoting == TARN_FOR_JSON) {
            tarn_writef(out, "\\u%04" PRIx32, length ? character : 0xFFFD);
            text += tarn_max(length, 1);
        } else {
            tarn_writef(out, "%s\\x%02x", quoting == TARN_FOR_LABEL ? "\\" : "",
                        (unsigned char)*text++);
        }
    }
}

const char *tarn_name_printable(char *out, size_t size, const char *name)
{
    return size < 8 ? "..." : tarn_printable(out, size, name);
}

const char *tarn_state_name(tarn_task_state state)
{
    static const char *const names[] = {
        [TARN_STATE_WAITING] = "waiting",       [TARN_STATE_RUNNING] = "running",
        [TARN_STATE_CANCELLING] = "cancelling", [TARN_STATE_SUCCEEDED] = "succeeded",
        [TARN_STATE_FAILED] = "failed",         [TARN_STATE_CANCELLED] = "cancelled",
    };
    return names[state];
}

struct tarn_pool_figure tarn_pool_figure(const tarn_pool_info *pool, size_t index)
{
    const struct tarn_pool_figure figures[TARN_POOL_FIGURES] = {
        {"size", "object_size_bytes", "The size of one object.", pool->size},
        {"idle", "idle_objects", "Objects in the pool.", pool->idle},
        {"in_use", "in_use_objects", "Objects lent out.", pool->in_use},
        {"peak", "peak_objects", "The most objects that were live at once.", pool->peak},
        {"ceiling", "ceiling_objects", "The bound on idle objects.", pool->ceiling},
        {"reserve", "reserve_objects", "Idle objects that trimming keeps.", pool->reserve},
        {"caches", "caches", "Threads and handles that have a cache.", pool->caches},
        {"bytes", "live_bytes", "The size of all objects, idle or in use.", pool->bytes},
        {"created", "created_total", "Objects made.", pool->created},
        {"destroyed", "destroyed_total", "Objects let go, for any reason.", pool->destroyed},
        {"turned_away", "turned_away_total", "Objects put when there was no room.",
         pool->turned_away},
        {"trimmed", "trimmed_total", "Objects that trims and clears destroyed.", pool->trimmed},
    };
    return figures[index];
}

bool tarn_format_check(tarn_format format)
{
    return (unsigned)format <= TARN_FORMAT_PROMETHEUS ||
           tarn_error(EINVAL, "%d is not a tarn_format", (int)format);
}

bool tarn_snapshot_emit(const tarn_snapshot *snapshot, tarn_format format, tarn_sink *sink,
                        void *ctx)
{
    tarn_snapshot *taken = NULL;
    if (!tarn_format_check(format) || (!snapshot && !(snapshot = taken = tarn_snapshot_take())))
        return false;
    struct tarn_writer out = {.sink = sink, .ctx = ctx};
    if (format == TARN_FORMAT_TABLE)
        tarn_write_table(&out, snapshot);
    else if (format == TARN_FORMAT_PROMETHEUS)
        tarn_write_prometheus(&out, snapshot);
    else
        tarn_write_json(&out, snapshot, format == TARN_FORMAT_JSON_FOLDED);
    flush(&out);
    int error = errno;
    tarn_snapshot_free(taken);
    errno = error;
    return !out.failed;
}

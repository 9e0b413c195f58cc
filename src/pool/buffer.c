// Growable buffers: a pooled header with a little storage of its own, and arrays beyond that.
#include "base/arith.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/report.h"
#include "pool/check.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <tarn/buffer.h>

struct buffer {
    tarn_buffer view;
    bool secret;
    char small[103]; // Rounds the header to 128 bytes.
};

static struct buffer *buffer_of(tarn_buffer *buffer)
{
    return (struct buffer *)(void *)buffer;
}

static void release_storage(struct buffer *buffer, char *data, size_t capacity)
{
    if (buffer->secret)
        tarn_os_wipe(data, capacity + 1);
    if (data != buffer->small)
        tarn_array_return(data, capacity + 1);
}

static void use_small_storage(struct buffer *buffer)
{
    buffer->view = (tarn_buffer){.data = buffer->small, .capacity = sizeof buffer->small - 1};
}

static void *create_buffer(void *ctx)
{
    (void)ctx;
    struct buffer *buffer = TARN_NEW(struct buffer);
    if (buffer)
        use_small_storage(buffer);
    return buffer;
}

static void shed_storage(struct buffer *buffer)
{
    release_storage(buffer, buffer->view.data, buffer->view.capacity);
    use_small_storage(buffer);
    buffer->secret = false;
}

static bool reset_buffer(void *object, void *ctx)
{
    (void)ctx;
    struct buffer *buffer = object;
    if (buffer->secret || buffer->view.capacity >= TARN_HEAVY_)
        shed_storage(buffer);
    buffer->view.size = 0;
    buffer->view.data[0] = '\0';
    return true;
}

// Storage is watched once it is back in its own pool.
static bool reset_checked_buffer(void *object, void *ctx)
{
    shed_storage(object);
    return reset_buffer(object, ctx);
}

bool tarn_buffers_adopt(tarn_pool_options *options)
{
    if (options->create == create_buffer)
        options->reset = reset_checked_buffer;
    return options->create == create_buffer;
}

static void destroy_buffer(void *object, void *ctx)
{
    (void)ctx;
    struct buffer *buffer = object;
    release_storage(buffer, buffer->view.data, buffer->view.capacity);
    TARN_DELETE(struct buffer, buffer);
}

TARN_POOL(buffers, struct buffer, .create = create_buffer, .reset = reset_buffer,
          .destroy = destroy_buffer);

tarn_buffer *tarn_buffer_get(void)
{
    return (tarn_buffer *)(void *)buffers_get();
}

tarn_buffer *tarn_buffer_get_secret(void)
{
    struct buffer *buffer = buffers_get();
    if (buffer)
        buffer->secret = true;
    return (tarn_buffer *)(void *)buffer;
}

void tarn_buffer_put(tarn_buffer *buffer)
{
    buffers_put(buffer_of(buffer));
}

// Moves to storage with room for `n` more bytes. If `extra` is not NULL, it copies them from there
// before the old storage goes, since that may be where they are.
static bool grow_buffer(tarn_buffer *buffer, size_t n, const void *extra)
{
    if (n >= PTRDIFF_MAX - buffer->size)
        return tarn_error(EOVERFLOW, "a buffer cannot grow by %zu bytes", n);
    size_t needed = buffer->size + n + 1;
    // Size classes double by themselves. Past them, appends would otherwise take quadratic time.
    size_t ample = tarn_min(buffer->capacity + buffer->capacity / 2, PTRDIFF_MAX);
    size_t bytes = tarn_array_capacity(needed > TARN_ARRAY_MAX ? tarn_max(needed, ample) : needed);
    char *data = tarn_array_rent(bytes);
    if (!data)
        return false;
    memcpy(data, buffer->data, buffer->size);
    data[buffer->size] = '\0';
    if (extra)
        memcpy(data + buffer->size, extra, n);
    release_storage(buffer_of(buffer), buffer->data, buffer->capacity);
    buffer->data = data;
    buffer->capacity = bytes - 1;
    return true;
}

static size_t room_in(const tarn_buffer *buffer)
{
    return buffer->capacity - buffer->size;
}

static void set_size(tarn_buffer *buffer, size_t size)
{
    buffer->size = size;
    buffer->data[size] = '\0';
}

bool tarn_impl_buffer_append(tarn_buffer *buffer, const void *bytes, size_t n)
{
    if (n && !grow_buffer(buffer, n, bytes))
        return false;
    set_size(buffer, buffer->size + n);
    return true;
}

char *tarn_buffer_reserve(tarn_buffer *buffer, size_t n)
{
    return n <= room_in(buffer) || grow_buffer(buffer, n, NULL) ? buffer->data + buffer->size
                                                                : NULL;
}

void tarn_buffer_commit(tarn_buffer *buffer, size_t n)
{
    if (n <= room_in(buffer))
        set_size(buffer, buffer->size + n);
    else
        tarn_report_misuse(TARN_MISUSE_OVERRUN, "buffers",
                           "%zu bytes were committed, but there is room for %zu", n,
                           room_in(buffer));
}

void tarn_buffer_truncate(tarn_buffer *buffer, size_t size)
{
    set_size(buffer, tarn_min(size, buffer->size));
}

bool tarn_buffer_vprintf(tarn_buffer *buffer, const char *format, va_list arguments)
{
    // Never straight into the buffer: an argument may be its own contents.
    char nearby[512];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(nearby, sizeof nearby, format, arguments);
    size_t bytes = (size_t)length + 1;
    char *text = length < 0 || bytes <= sizeof nearby ? nearby : tarn_array_rent(bytes);
    if (text && text != nearby)
        (void)vsnprintf(text, bytes, format, again);
    va_end(again);

    bool appended = length < 0 ? tarn_error(errno, "the text could not be formatted")
                               : text && tarn_buffer_append(buffer, text, bytes - 1);
    if (buffer_of(buffer)->secret)
        tarn_os_wipe(nearby, sizeof nearby);
    if (text != nearby)
        (buffer_of(buffer)->secret ? tarn_array_return_wiped : tarn_array_return)(text, bytes);
    return appended;
}

bool tarn_buffer_printf(tarn_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool appended = tarn_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
    return appended;
}

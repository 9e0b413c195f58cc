/// @file
/// Pooled byte arrays, and growable buffers made of them. Each size class is a pool, with all that
/// <tarn/pool.h> says of threads, bounds, trimming and errors.
#ifndef TARN_BUFFER_H
#define TARN_BUFFER_H

#include <stdarg.h>
#include <string.h>
#include <tarn/pool.h>

TARN_EXTERN_C_BEGIN

/// The smallest size class. The others double from it.
#define TARN_ARRAY_MIN ((size_t)1 << TARN_ARRAY_MIN_BIT_)

/// The largest size class, 64 MiB. Larger arrays come straight from the allocator.
#define TARN_ARRAY_MAX (TARN_ARRAY_MIN << (TARN_ARRAY_CLASSES_ - 1))

/// @cond
#define TARN_ARRAY_MIN_BIT_ 6
#define TARN_ARRAY_CLASSES_ 21

// This thread's cache for each class, and a last one that stays empty, for larger arrays.
typedef tarn_cache *tarn_impl_class_caches[TARN_ARRAY_CLASSES_ + 1];
TARN_DECLARE_SHARED_(TARN_API, tarn_impl_class_caches, tarn_impl_array_caches_);
#define tarn_impl_array_caches TARN_LIBRARYS_(tarn_impl_array_caches_)
TARN_API void *tarn_impl_array_rent(size_t bytes);
TARN_API void tarn_impl_array_return(void *array, size_t bytes);

TARN_INLINE unsigned tarn_impl_array_class(size_t bytes)
{
    size_t last = (bytes - (bytes != 0)) | (TARN_ARRAY_MIN - 1);
    unsigned size_class = TARN_TOP_BIT_(last) + 1 - TARN_ARRAY_MIN_BIT_;
    return size_class < TARN_ARRAY_CLASSES_ ? size_class : TARN_ARRAY_CLASSES_;
}
/// @endcond

/// The usable bytes of an array that was rented with `bytes`.
TARN_INLINE size_t tarn_array_capacity(size_t bytes)
{
    return bytes > TARN_ARRAY_MAX ? bytes : TARN_ARRAY_MIN << tarn_impl_array_class(bytes);
}

/// Lends an array of at least `bytes`, aligned for `max_align_t`. Its contents are undefined, and
/// may be what its last user left. NULL with errno `ENOMEM`, or `EOVERFLOW` past `PTRDIFF_MAX`.
TARN_INLINE void *tarn_array_rent(size_t bytes)
{
    void *array = tarn_impl_pop_wary(tarn_impl_array_caches[tarn_impl_array_class(bytes)]);
    return TARN_LIKELY_(array) ? array : tarn_impl_array_rent(bytes);
}

/// Gives an array back, with the size that was asked for or its capacity. NULL is ignored.
TARN_INLINE void tarn_array_return(void *array, size_t bytes)
{
    if (TARN_UNLIKELY_(
            !tarn_impl_push(tarn_impl_array_caches[tarn_impl_array_class(bytes)], array)))
        tarn_impl_array_return(array, bytes);
}

/// tarn_array_return(), after zeroing the whole capacity in a way that no compiler removes.
TARN_API void tarn_array_return_wiped(void *array, size_t bytes);

/// A growable run of bytes, for one thread at a time. Read its fields; change them through the
/// calls below. A call that grows it may move `data`.
typedef struct tarn_buffer {
    char *data;      ///< Never NULL, and followed by a NUL.
    size_t size;     ///< The bytes in `data`, without that NUL.
    size_t capacity; ///< How large `size` can grow before `data` moves.
} tarn_buffer;

/// Lends an empty buffer. NULL with errno `ENOMEM`.
TARN_API tarn_buffer *tarn_buffer_get(void);

/// tarn_buffer_get() for secrets: the buffer wipes all storage that it lets go of, whether by
/// growing or by being put.
TARN_API tarn_buffer *tarn_buffer_get_secret(void);

/// Gives a buffer back. Storage over 64 KiB does not stay with it. NULL is ignored.
TARN_API void tarn_buffer_put(tarn_buffer *buffer);

/// @cond
TARN_API bool tarn_impl_buffer_append(tarn_buffer *buffer, const void *bytes, size_t n);
/// @endcond

/// Appends `n` bytes, which may lie in the buffer itself. If it cannot grow, it returns false with
/// errno as for tarn_array_rent(), and the buffer is unchanged.
TARN_INLINE bool tarn_buffer_append(tarn_buffer *buffer, const void *bytes, size_t n)
{
    size_t size = buffer->size;
    if (TARN_UNLIKELY_(n == 0 || n > buffer->capacity - size))
        return tarn_impl_buffer_append(buffer, bytes, n);
    char *end = buffer->data + size;
    buffer->size = size + n;
    memmove(end, bytes, n);
    end[n] = '\0';
    return true;
}

/// Appends formatted text; the arguments may point into the buffer. Fails like
/// tarn_buffer_append(), or with the errno of `vsnprintf`.
TARN_API bool tarn_buffer_printf(tarn_buffer *buffer, const char *format, ...) TARN_PRINTF_(2, 3);

/// tarn_buffer_printf() with a `va_list`.
TARN_API bool tarn_buffer_vprintf(tarn_buffer *buffer, const char *format, va_list arguments)
    TARN_PRINTF_(2, 0);

/// Returns room for `n` bytes after the contents, for `read` or a compressor to fill. Writing there
/// overwrites the NUL until tarn_buffer_commit(). NULL where tarn_buffer_append() would fail.
TARN_API char *tarn_buffer_reserve(tarn_buffer *buffer, size_t n);

/// Adds the first `n` reserved bytes to the contents. More than there is room for is misuse.
TARN_API void tarn_buffer_commit(tarn_buffer *buffer, size_t n);

/// Shortens the contents to at most `size` bytes, and keeps the storage.
TARN_API void tarn_buffer_truncate(tarn_buffer *buffer, size_t size);

TARN_EXTERN_C_END

#endif

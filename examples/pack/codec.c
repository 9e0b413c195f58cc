#define ZSTD_STATIC_LINKING_ONLY // For ZSTD_customMem, through which zstd's allocations are
                                 // counted.
#include "codec.h"
#include "heap.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

tarn_result read_chunk(void *arg)
{
    struct chunk *chunk = arg;
    // Without O_NONBLOCK, a file that has become a pipe since the walk would hang here.
    if (chunk->fd < 0 && (chunk->fd = open(chunk->path, O_RDONLY | O_NONBLOCK)) < 0)
        return tarn_fail(errno);
    for (chunk->size = 0; chunk->size < chunk->capacity && !chunk->last;) {
        ssize_t got = read(chunk->fd, chunk->bytes + chunk->size, chunk->capacity - chunk->size);
        if (got < 0)
            return tarn_fail(errno);
        chunk->size += (size_t)got;
        chunk->last = got == 0;
    }
    return tarn_ok();
}

static tarn_result fail(struct chunk *chunk, const char *trouble)
{
    chunk->trouble = trouble;
    return tarn_fail(EIO);
}

tarn_result round_trip(const struct codec *codec, struct chunk *chunk)
{
    if (!codec->compressor || !codec->decompressor || !codec->packed || !codec->unpacked)
        return tarn_fail(ENOMEM);
    size_t packed =
        ZSTD_compressCCtx(codec->compressor, codec->packed, ZSTD_compressBound(chunk->capacity),
                          chunk->bytes, chunk->size, ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(packed))
        return fail(chunk, ZSTD_getErrorName(packed));
    size_t unpacked = ZSTD_decompressDCtx(codec->decompressor, codec->unpacked, chunk->capacity,
                                          codec->packed, packed);
    if (ZSTD_isError(unpacked))
        return fail(chunk, ZSTD_getErrorName(unpacked));
    if (unpacked != chunk->size || memcmp(chunk->bytes, codec->unpacked, unpacked) != 0)
        return fail(chunk, "The round trip changed the contents");
    return tarn_ok_int((int64_t)packed);
}

static void *allocate(void *ctx, size_t size)
{
    (void)ctx;
    return heap_allocate(size);
}

static void release(void *ctx, void *block)
{
    (void)ctx;
    free(block);
}

void *compressor_create(void *ctx)
{
    return ZSTD_createCCtx_advanced((ZSTD_customMem){allocate, release, ctx});
}

void compressor_destroy(void *compressor, void *ctx)
{
    (void)ctx;
    ZSTD_freeCCtx(compressor);
}

void *decompressor_create(void *ctx)
{
    return ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, ctx});
}

void decompressor_destroy(void *decompressor, void *ctx)
{
    (void)ctx;
    ZSTD_freeDCtx(decompressor);
}

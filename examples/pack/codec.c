#define ZSTD_STATIC_LINKING_ONLY // For ZSTD_customMem, through which zstd's allocations are
                                 // counted.
#include "codec.h"
#include "heap.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

outcome round_trip(const struct codec *codec, int fd, size_t chunk)
{
    if (!codec->compressor || !codec->decompressor || !codec->original || !codec->packed ||
        !codec->unpacked)
        return (outcome){.error = strerror(ENOMEM)};

    outcome total = {0};
    ssize_t got;
    while ((got = read(fd, codec->original, chunk)) > 0) {
        size_t size = (size_t)got;
        size_t packed =
            ZSTD_compressCCtx(codec->compressor, codec->packed, ZSTD_compressBound(chunk),
                              codec->original, size, ZSTD_CLEVEL_DEFAULT);
        if (ZSTD_isError(packed))
            return (outcome){.error = ZSTD_getErrorName(packed)};
        size_t unpacked =
            ZSTD_decompressDCtx(codec->decompressor, codec->unpacked, chunk, codec->packed, packed);
        if (ZSTD_isError(unpacked))
            return (outcome){.error = ZSTD_getErrorName(unpacked)};
        if (unpacked != size || memcmp(codec->original, codec->unpacked, size) != 0)
            return (outcome){.error = "The round trip changed the contents"};
        total.bytes += size;
        total.packed_bytes += packed;
    }
    return got < 0 ? (outcome){.error = strerror(errno)} : total;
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

// pack [DIR] compresses every file under DIR on several threads, and checks each round trip. It
// does so with and without pooling, and compares the two. It writes no files.
#include "codec.h"
#include "driver.h"
#include "heap.h"

#include <tarn/tarn.h>

// A zstd context is costly to make and can be used again. Its size is only a hint of its weight.
TARN_POOL_OPAQUE(compressors, ZSTD_CCtx, .size = 1 << 20, .create = compressor_create,
                 .destroy = compressor_destroy);
TARN_POOL_OPAQUE(decompressors, ZSTD_DCtx, .size = 96 << 10, .create = decompressor_create,
                 .destroy = decompressor_destroy);

// Runs on many threads at once. A get that fails gives NULL, which a put ignores.
static outcome with_pools(int fd, size_t chunk)
{
    size_t bound = ZSTD_compressBound(chunk);
    struct codec codec = {
        .compressor = compressors_get(),
        .decompressor = decompressors_get(),
        .original = tarn_array_rent(chunk),
        .packed = tarn_array_rent(bound),
        .unpacked = tarn_array_rent(chunk),
    };
    outcome result = round_trip(&codec, fd, chunk);
    tarn_array_return(codec.unpacked, chunk);
    tarn_array_return(codec.packed, bound);
    tarn_array_return(codec.original, chunk);
    decompressors_put(codec.decompressor);
    compressors_put(codec.compressor);
    return result;
}

// The same job, making everything anew for each file.
static outcome without_pools(int fd, size_t chunk)
{
    struct codec codec = {
        .compressor = compressor_create(NULL),
        .decompressor = decompressor_create(NULL),
        .original = heap_allocate(chunk),
        .packed = heap_allocate(ZSTD_compressBound(chunk)),
        .unpacked = heap_allocate(chunk),
    };
    outcome result = round_trip(&codec, fd, chunk);
    free(codec.unpacked);
    free(codec.packed);
    free(codec.original);
    decompressor_destroy(codec.decompressor, NULL);
    compressor_destroy(codec.compressor, NULL);
    return result;
}

int main(int argc, char **argv)
{
    tarn_set_allocator(&heap_for_tarn); // Only so that tarn's own allocations are counted too.
    return drive(argc, argv, without_pools, with_pools);
}

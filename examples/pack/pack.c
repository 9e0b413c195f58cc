// pack [DIR] compresses every file under DIR on workers, and checks each round trip. It does so
// with and without pooling, and compares the two. It writes no files.
#include "codec.h"
#include "driver.h"
#include "heap.h"

#include <errno.h>
#include <tarn/tarn.h>
#include <unistd.h>

// A zstd context is costly to make and can be used again. Its size is only a hint of its weight.
TARN_POOL_OPAQUE(compressors, ZSTD_CCtx, .size = 1 << 20, .create = compressor_create,
                 .destroy = compressor_destroy);
TARN_POOL_OPAQUE(decompressors, ZSTD_DCtx, .size = 96 << 10, .create = decompressor_create,
                 .destroy = decompressor_destroy);

// Runs on many workers at once. A get that fails gives NULL, which a put ignores.
static tarn_result compress_with_pools(void *arg)
{
    struct chunk *chunk = arg;
    size_t bound = ZSTD_compressBound(chunk->capacity);
    struct codec codec = {
        .compressor = compressors_get(),
        .decompressor = decompressors_get(),
        .packed = tarn_array_rent(bound),
        .unpacked = tarn_array_rent(chunk->capacity),
    };
    tarn_result result = round_trip(&codec, chunk);
    tarn_array_return(codec.unpacked, chunk->capacity);
    tarn_array_return(codec.packed, bound);
    decompressors_put(codec.decompressor);
    compressors_put(codec.compressor);
    return result;
}

// The same job, making everything anew.
static tarn_result compress_without_pools(void *arg)
{
    struct chunk *chunk = arg;
    struct codec codec = {
        .compressor = compressor_create(NULL),
        .decompressor = decompressor_create(NULL),
        .packed = heap_allocate(ZSTD_compressBound(chunk->capacity)),
        .unpacked = heap_allocate(chunk->capacity),
    };
    tarn_result result = round_trip(&codec, chunk);
    free(codec.unpacked);
    free(codec.packed);
    decompressor_destroy(codec.decompressor, NULL);
    compressor_destroy(codec.compressor, NULL);
    return result;
}

// Async functions stay on the thread that called them, so `pass` needs no lock. Only the jobs run
// elsewhere, and a cancel waits for one that is running, so FINALLY never frees what it is using.
static TARN_ASYNC(pack_file, (struct pass *, pass), (struct file *, file))
{
    TARN_BEGIN(struct chunk chunk; uint64_t bytes, packed_bytes;);
    self->chunk = (struct chunk){.path = file->path, .fd = -1, .capacity = chunk_capacity(file)};
    self->chunk.bytes = pass->rent(self->chunk.capacity);
    if (!self->chunk.bytes)
        TARN_RETURN(tarn_fail(ENOMEM));

    while (!self->chunk.last) {
        TARN_TRY(tarn_run(read_chunk, &self->chunk));
        if (self->chunk.size && pass->compress) {
            TARN_TRY(tarn_run(pass->compress, &self->chunk));
            self->bytes += self->chunk.size;
            self->packed_bytes += (uint64_t)TARN_RESULT.value.i;
        }
    }
    pass->done++;
    pass->bytes += self->bytes;
    pass->packed_bytes += self->packed_bytes;

    TARN_FINALLY;
    if (TARN_OUTCOME.error && TARN_OUTCOME.error != TARN_CANCELLED)
        file_fail(file,
                  self->chunk.trouble ? self->chunk.trouble : tarn_strerror(TARN_OUTCOME.error));
    if (self->chunk.fd >= 0)
        close(self->chunk.fd);
    pass->give_back(self->chunk.bytes, self->chunk.capacity);
    TARN_END;
}

// Takes one file after another. A failed file does not stop it; a cancel does.
static TARN_ASYNC(pack_lane, (struct pass *, pass))
{
    TARN_BEGIN(struct file * file;);
    while ((self->file = next_file(pass)))
        TARN_CATCH(pack_file(pass, self->file));
    TARN_END;
}

// The number of lanes bounds the files that are open, and the memory that they hold.
static TARN_ASYNC(pack_all, (struct pass *, pass))
{
    TARN_BEGIN(tarn_task lanes[MAX_LANES];);
    for (size_t i = 0; i < pass->lanes; i++)
        self->lanes[i] = pack_lane(pass);
    TARN_TRY(tarn_when_all(self->lanes, pass->lanes, NULL));
    TARN_END;
}

static void heap_give_back(void *bytes, size_t size)
{
    (void)size;
    free(bytes);
}

int main(int argc, char **argv)
{
    tarn_set_allocator(&heap_for_tarn); // Only so that tarn's own allocations are counted too.
    struct pass passes[PASSES] = {
        // This one fills the page cache, so that neither of the others pays for the disk.
        [READING] = {.label = "reading", .rent = heap_allocate, .give_back = heap_give_back},
        [UNPOOLED] = {.label = "without pooling",
                      .rent = heap_allocate,
                      .give_back = heap_give_back,
                      .compress = compress_without_pools},
        [POOLED] = {.label = "with pooling",
                    .rent = tarn_array_rent,
                    .give_back = tarn_array_return,
                    .compress = compress_with_pools},
    };
    return drive(argc, argv, pack_all, passes);
}

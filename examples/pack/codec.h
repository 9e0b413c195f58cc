// The work that blocks or takes time, and so runs on workers: reading, and zstd.
#ifndef PACK_CODEC_H
#define PACK_CODEC_H

#include <tarn/result.h>
#include <zstd.h>

// The piece of a file that is being worked on, so that the file's size does not matter.
struct chunk {
    const char *path;
    int fd; // -1 until the first read opens it.
    char *bytes;
    size_t size, capacity;
    bool last;
    const char *trouble; // Explains a failure that has no errno of its own.
};

// What one round trip needs.
struct codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    void *packed;   // Room for ZSTD_compressBound() of a chunk.
    void *unpacked; // Room for a chunk.
};

// Fills a struct chunk with the next piece of its file.
tarn_result read_chunk(void *arg);

// Compresses the chunk, checks that it decompresses to the same bytes, and succeeds with the packed
// size. A NULL in `codec` is reported as a lack of memory.
tarn_result round_trip(const struct codec *codec, struct chunk *chunk);

void *compressor_create(void *ctx);
void compressor_destroy(void *compressor, void *ctx);
void *decompressor_create(void *ctx);
void decompressor_destroy(void *decompressor, void *ctx);

#endif

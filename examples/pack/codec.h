// The work done on each file, through zstd.
#ifndef PACK_CODEC_H
#define PACK_CODEC_H

#include <stdint.h>
#include <zstd.h>

// What one round trip needs.
struct codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    void *original; // Room for a chunk.
    void *packed;   // Room for ZSTD_compressBound() of a chunk.
    void *unpacked; // Room for a chunk.
};

typedef struct {
    const char *error; // NULL on success.
    uint64_t bytes, packed_bytes;
} outcome;

// Compresses the file `chunk` bytes at a time, so its size does not matter, and checks that each
// chunk decompresses to what was read. A NULL in `codec` is reported as a lack of memory.
outcome round_trip(const struct codec *codec, int fd, size_t chunk);

void *compressor_create(void *ctx);
void compressor_destroy(void *compressor, void *ctx);
void *decompressor_create(void *ctx);
void decompressor_destroy(void *decompressor, void *ctx);

#endif

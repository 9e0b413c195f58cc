// Preloaded into pack, to damage what zstd decompresses.
#include <dlfcn.h>
#include <string.h>
#include <zstd.h>

size_t ZSTD_decompressDCtx(ZSTD_DCtx *dctx, void *dst, size_t dstCapacity, const void *src,
                           size_t srcSize)
{
    size_t (*real)(ZSTD_DCtx *, void *, size_t, const void *, size_t);
    void *symbol = dlsym(RTLD_NEXT, "ZSTD_decompressDCtx");
    memcpy(&real, &symbol, sizeof real);
    size_t size = real(dctx, dst, dstCapacity, src, srcSize);
    ((unsigned char *)dst)[size - 1] ^= 1;
    return size;
}

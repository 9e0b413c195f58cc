// Preloaded into pack, to damage what zstd decompresses; or, with INTERRUPT_AT=N, to press Ctrl-C
// during the Nth call and keep the workers busy from then on.
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

static void interrupt_at(long wanted)
{
    static _Atomic long calls;
    long call = atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed) + 1;
    if (call == wanted)
        kill(getpid(), SIGINT);
    if (call >= wanted)
        usleep(100000);
}

size_t ZSTD_decompressDCtx(ZSTD_DCtx *dctx, void *dst, size_t dstCapacity, const void *src,
                           size_t srcSize)
{
    size_t (*real)(ZSTD_DCtx *, void *, size_t, const void *, size_t);
    void *symbol = dlsym(RTLD_NEXT, "ZSTD_decompressDCtx");
    memcpy(&real, &symbol, sizeof real);
    size_t size = real(dctx, dst, dstCapacity, src, srcSize);
    const char *wanted = getenv("INTERRUPT_AT");
    if (wanted)
        interrupt_at(strtol(wanted, NULL, 10));
    else
        ((unsigned char *)dst)[size - 1] ^= 1;
    return size;
}

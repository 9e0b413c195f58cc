#include "compress.h"

#include <tarn/tarn.h>
#include <zstd.h>

static void *create_context(void *ctx)
{
    (void)ctx;
    return ZSTD_createCCtx();
}

static void destroy_context(void *context, void *ctx)
{
    (void)ctx;
    ZSTD_freeCCtx(context);
}

TARN_POOL_OPAQUE(zstd_contexts, ZSTD_CCtx, .create = create_context, .destroy = destroy_context,
                 .size = 1 << 20);

typedef struct job {
    const tarn_buffer *plain; // NULL is empty.
    tarn_buffer *packed;
} job;

static tarn_result compress_on_worker(void *arg)
{
    const job *work = arg;
    const char *plain = work->plain ? work->plain->data : "";
    size_t size = work->plain ? work->plain->size : 0;
    size_t bound = ZSTD_compressBound(size);
    char *room = tarn_buffer_reserve(work->packed, bound);
    ZSTD_CCtx *context = room ? zstd_contexts_get() : NULL;
    if (!context)
        return tarn_fail(TARN_NO_MEMORY);
    size_t packed = ZSTD_compressCCtx(context, room, bound, plain, size, ZSTD_CLEVEL_DEFAULT);
    zstd_contexts_put(context);
    if (ZSTD_isError(packed)) // With that much room, only an allocation can fail.
        return tarn_fail(TARN_NO_MEMORY);
    tarn_buffer_commit(work->packed, packed);
    return tarn_ok();
}

TARN_ASYNC(compress_body, (const request *, in), (response *, out))
{
    TARN_BEGIN(job work;);
    self->work = (job){in->body, out->body};
    out->type = "application/zstd";
    TARN_TRY(tarn_run(compress_on_worker, &self->work));
    TARN_END;
}

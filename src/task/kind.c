// The pools of task objects. An object keeps its slot for as long as it lives, so starting a task
// costs one pool operation.
#include "pool/declared.h"
#include "task/loop.h"

static bool attach_slot(void *object, void *kind)
{
    tarn_core *core = object;
    core->kind = kind;
    tarn_loop *loop = tarn_loop_get();
    return tarn_slot_acquire(loop ? &loop->slots : NULL, core);
}

static void detach_slot(void *object, void *kind)
{
    (void)kind;
    tarn_slot_release(object);
}

void *tarn_core_rent(tarn_kind *kind, struct tarn_cache **slot, size_t size, size_t align)
{
    if (TARN_UNLIKELY_(!tarn_kind_pool(kind))) {
        tarn_tasks_start();
        tarn_pool_options options = {
            .size = size, .align = align, .destroy = detach_slot, .ctx = kind};
        if (!tarn_declared_make(&kind->declared, &options, attach_slot))
            return NULL;
    }
    return tarn_impl_declared_get(&kind->declared, slot);
}

#include "heap.h"

#include <stdatomic.h>

// Relaxed: it is only a figure, and orders nothing.
static _Atomic uint64_t count;

uint64_t heap_count(void)
{
    return atomic_load_explicit(&count, memory_order_relaxed);
}

void *heap_allocate(size_t size)
{
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
    return malloc(size);
}

static void *allocate(size_t size, size_t align, void *ctx)
{
    (void)ctx;
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
    void *block;
    return posix_memalign(&block, align < sizeof block ? sizeof block : align, size) ? NULL : block;
}

static void release(void *block, size_t size, size_t align, void *ctx)
{
    (void)size, (void)align, (void)ctx;
    free(block);
}

const tarn_allocator heap_for_tarn = {.allocate = allocate, .release = release};

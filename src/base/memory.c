#include "base/memory.h"

#include "base/os.h"
#include "base/report.h"

#include <errno.h>
#include <string.h>

// Written only while nothing is allocated and no other thread uses the library.
static tarn_allocator hooks;
// Relaxed: it only catches a mistake, and orders nothing.
static atomic_bool allocator_used;
// Relaxed: read only by a shutdown, when other threads have stopped.
static _Atomic size_t loans;

bool tarn_set_allocator(const tarn_allocator *allocator)
{
    if (allocator && (!allocator->allocate || !allocator->release))
        return tarn_error(EINVAL, "an allocator needs both allocate and release");
    if (atomic_load_explicit(&allocator_used, memory_order_relaxed))
        return tarn_error(EBUSY, "the allocator cannot change while tarn holds memory from it");
    hooks = allocator ? *allocator : (tarn_allocator){0};
    return true;
}

void *tarn_allocate(size_t size, size_t align)
{
    if (!atomic_load_explicit(&allocator_used, memory_order_relaxed))
        atomic_store_explicit(&allocator_used, true, memory_order_relaxed);
    return hooks.allocate ? hooks.allocate(size, align, hooks.ctx) : tarn_os_allocate(size, align);
}

void *tarn_allocate_zeroed(size_t size, size_t align)
{
    void *block = tarn_allocate(size, align);
    return block ? memset(block, 0, size) : NULL;
}

void tarn_release(void *block, size_t size, size_t align)
{
    if (!block)
        return;
    if (hooks.release)
        hooks.release(block, size, align, hooks.ctx);
    else
        tarn_os_release(block);
}

void tarn_discard_pages(void *block, size_t size)
{
    // Another allocator's pages could come back with a file's bytes.
    if (hooks.allocate)
        return;
    size_t page = tarn_os_page_size();
    size_t lead = (page - (uintptr_t)block % page) % page;
    if (size >= lead + page)
        tarn_os_discard((char *)block + lead, (size - lead) / page * page);
}

void *tarn_lend(size_t size, size_t align)
{
    void *block = tarn_allocate(size, align);
    if (block)
        atomic_fetch_add_explicit(&loans, 1, memory_order_relaxed);
    return block;
}

void tarn_take_back(void *block, size_t size, size_t align)
{
    if (block)
        atomic_fetch_sub_explicit(&loans, 1, memory_order_relaxed);
    tarn_release(block, size, align);
}

size_t tarn_loans(void)
{
    return atomic_load_explicit(&loans, memory_order_relaxed);
}

void tarn_memory_forget(void)
{
    atomic_store_explicit(&allocator_used, false, memory_order_relaxed);
}

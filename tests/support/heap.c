#define CHECK_NO_MAIN
#include "check.h"
#include "support/counter.h"

// Lies just under each block.
typedef struct {
    void *base;
    size_t size, align;
} label;

static struct {
    counter blocks, bytes, allocations, releases;
    counter fail_from, fail_count; // In terms of `allocations`.
    void (*watch)(const void *block, size_t size);
} heap;

static void *allocate(size_t size, size_t align, void *ctx)
{
    CHECK(ctx == &heap);
    CHECK(size != 0 && align != 0 && (align & (align - 1)) == 0);
    size_t turn = counter_add(&heap.allocations, 1);
    size_t from = counter_read(&heap.fail_from);
    if (turn >= from && turn - from < counter_read(&heap.fail_count))
        return NULL;
    // No real heap has this much, and a sanitizer would abort instead of refusing.
    if (size > SIZE_MAX / 4 || align > SIZE_MAX / 4)
        return NULL;

    char *base = malloc(sizeof(label) + align - 1 + size);
    CHECK(base);
    char *block = base + sizeof(label);
    block += (0 - (uintptr_t)block) & (align - 1);
    memcpy(block - sizeof(label), &(label){base, size, align}, sizeof(label));
    memset(block, 0xA5, size < 4096 ? size : 4096); // Nothing may count on fresh memory being zero.
    counter_add(&heap.blocks, 1);
    counter_add(&heap.bytes, size);
    return block;
}

static void release(void *block, size_t size, size_t align, void *ctx)
{
    CHECK(ctx == &heap);
    label asked;
    memcpy(&asked, (char *)block - sizeof(label), sizeof(label));
    CHECK_EQ(size, asked.size);
    CHECK_EQ(align, asked.align);
    if (heap.watch)
        heap.watch(block, size);
    counter_subtract(&heap.blocks, 1);
    counter_subtract(&heap.bytes, size);
    counter_add(&heap.releases, 1);
    free(asked.base);
}

bool heap_install(void)
{
    heap_recover();
    heap.watch = NULL;
    return tarn_set_allocator(&(tarn_allocator){allocate, release, &heap});
}

size_t heap_blocks(void)
{
    return counter_read(&heap.blocks);
}

size_t heap_bytes(void)
{
    return counter_read(&heap.bytes);
}

size_t heap_allocations(void)
{
    return counter_read(&heap.allocations);
}

size_t heap_releases(void)
{
    return counter_read(&heap.releases);
}

void heap_fail(size_t granted, size_t refused)
{
    counter_set(&heap.fail_from, heap_allocations() + granted);
    counter_set(&heap.fail_count, refused);
}

bool heap_recover(void)
{
    bool planned = counter_set(&heap.fail_count, 0) != 0;
    return planned && heap_allocations() > counter_read(&heap.fail_from);
}

void heap_on_release(void (*watch)(const void *block, size_t size))
{
    heap.watch = watch;
}

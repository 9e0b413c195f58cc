#include "pool/magazine.h"

#include "base/arith.h"

#include <string.h>

// Partly filled magazines that one thread can have about: in its deque, the depot and the victim.
enum { PARTLY_FILLED = 3 };

enum { HALF_LOAD = (TARN_LARGE_LOAD + 1) / 2 };
_Static_assert((int)HALF_LOAD >= (int)TARN_SMALL_LOAD,
               "or a rack would shed what it has to provide");

// In whole lines, since another thread may own what follows.
#define ARRAY_BYTES ((TARN_CACHE_SLOTS_ * sizeof(void *) / TARN_LINE + 1) * TARN_LINE)

void **tarn_magazine_array_new(void)
{
    void **slots = tarn_allocate(ARRAY_BYTES, TARN_LINE);
    if (slots)
        slots[0] = NULL;
    return slots;
}

void tarn_magazine_array_free(void **slots)
{
    tarn_release(slots, ARRAY_BYTES, TARN_LINE);
}

// Every magazine has a small one's array, so that it has a line to itself.
struct magazine_block {
    _Alignas(TARN_LINE) struct tarn_magazine magazine;
    void *small[1 + TARN_SMALL_LOAD];
};

static struct tarn_magazine *allocate_magazine(enum tarn_magazine_kind kind)
{
    struct magazine_block *block = tarn_allocate(sizeof *block, _Alignof(struct magazine_block));
    if (!block)
        return NULL;
    block->magazine.count = 0;
    block->magazine.kind = kind;
    block->magazine.slots = kind == TARN_LARGE ? tarn_magazine_array_new() : block->small;
    if (block->magazine.slots)
        return &block->magazine;
    TARN_DELETE(struct magazine_block, block);
    return NULL;
}

static size_t magazines_made(struct tarn_rack *rack, enum tarn_magazine_kind kind)
{
    return atomic_load_explicit(&rack->made[kind], memory_order_relaxed);
}

struct tarn_magazine *tarn_magazine_make(struct tarn_rack *rack, enum tarn_magazine_kind kind)
{
    uint32_t entry = tarn_stack_pop(&rack->vacant, &rack->table);
    if (!entry)
        entry = tarn_table_add(&rack->table);
    if (!entry)
        return NULL;
    struct tarn_magazine *magazine = allocate_magazine(kind);
    if (!magazine) {
        tarn_stack_push(&rack->vacant, &rack->table, entry);
        return NULL;
    }
    magazine->entry = entry;
    tarn_table_at(&rack->table, entry)->item = magazine;
    atomic_fetch_add_explicit(&rack->made[kind], 1, memory_order_relaxed);
    return magazine;
}

void tarn_magazine_free(struct tarn_rack *rack, struct tarn_magazine *magazine)
{
    uint32_t entry = magazine->entry;
    atomic_fetch_sub_explicit(&rack->made[magazine->kind], 1, memory_order_relaxed);
    tarn_table_at(&rack->table, entry)->item = NULL;
    if (magazine->kind == TARN_LARGE)
        tarn_magazine_array_free(magazine->slots);
    TARN_DELETE(struct magazine_block, magazine);
    tarn_stack_push(&rack->vacant, &rack->table, entry);
}

// One object is the common case where the cache is skipped, and a call would double its cost.
static inline void copy_objects(void **to, void *const *from, size_t n)
{
    if (n == 1)
        *to = *from;
    else
        memcpy(to, from, n * sizeof *to);
}

void tarn_magazine_top_up(struct tarn_magazine *magazine, void *const *objects, size_t n)
{
    void **end = magazine->slots + 1 + magazine->count;
    magazine->count += (uint32_t)n;
    copy_objects(end, objects, n);
}

size_t tarn_magazine_unload(struct tarn_magazine *magazine, void **objects, size_t most)
{
    size_t n = tarn_min(most, magazine->count);
    magazine->count -= (uint32_t)n;
    copy_objects(objects, magazine->slots + 1 + magazine->count, n);
    return n;
}

void tarn_shelf_push(struct tarn_shelf *shelf, struct tarn_rack *rack,
                     struct tarn_magazine *magazine)
{
    atomic_fetch_add_explicit(&shelf->objects, magazine->count, memory_order_relaxed);
    tarn_stack_push(&shelf->stack, &rack->table, magazine->entry);
}

struct tarn_magazine *tarn_shelf_pop(struct tarn_shelf *shelf, struct tarn_rack *rack)
{
    struct tarn_magazine *magazine = tarn_magazine_pop(&shelf->stack, rack);
    if (magazine)
        atomic_fetch_sub_explicit(&shelf->objects, magazine->count, memory_order_relaxed);
    return magazine;
}

void tarn_shelf_pack(struct tarn_shelf *shelf, struct tarn_rack *rack,
                     struct tarn_magazine *magazine)
{
    struct tarn_magazine *top =
        tarn_magazine_has_room(magazine, 1) ? tarn_shelf_pop(shelf, rack) : NULL;
    if (top && tarn_magazine_has_room(top, magazine->count)) {
        tarn_magazine_top_up(top, &magazine->slots[1], magazine->count);
        magazine->count = 0;
        tarn_rack_put(rack, magazine);
        magazine = top;
    } else if (top) {
        tarn_shelf_push(shelf, rack, top);
    }
    tarn_shelf_push(shelf, rack, magazine);
}

static void provide_kind(struct tarn_rack *rack, enum tarn_magazine_kind kind, size_t wanted)
{
    while (magazines_made(rack, kind) < wanted) {
        struct tarn_magazine *magazine = tarn_magazine_make(rack, kind);
        if (!magazine)
            return;
        tarn_rack_put(rack, magazine);
    }
}

void tarn_rack_provide(struct tarn_rack *rack, size_t objects, size_t more_threads)
{
    if (objects < 2)
        return;
    // Each has a partly filled one on its shelf, and its spares.
    size_t small = tarn_min(more_threads * (1 + TARN_SPARES), objects);
    if (tarn_magazine_kind_for(objects) == TARN_SMALL)
        small += PARTLY_FILLED;
    else
        provide_kind(rack, TARN_LARGE,
                     tarn_min(objects / HALF_LOAD + more_threads, objects / TARN_SMALL_LOAD) +
                         PARTLY_FILLED);
    provide_kind(rack, TARN_SMALL, small);
}

bool tarn_rack_has_surplus(struct tarn_rack *rack, enum tarn_magazine_kind kind, size_t objects)
{
    // The most that are ever full at once: each holding the least that its kind is made for.
    const size_t needed[] = {
        [TARN_SMALL] = objects ? objects + PARTLY_FILLED : 0,
        [TARN_LARGE] = tarn_magazine_kind_for(objects) == TARN_LARGE
                           ? objects / TARN_SMALL_LOAD + PARTLY_FILLED
                           : 0,
    };
    return magazines_made(rack, kind) > needed[kind];
}

void tarn_rack_free(struct tarn_rack *rack)
{
    for (uint32_t entry = atomic_load_explicit(&rack->table.last, memory_order_relaxed); entry;
         entry--) {
        struct tarn_magazine *magazine = tarn_table_at(&rack->table, entry)->item;
        if (magazine)
            tarn_magazine_free(rack, magazine);
    }
    tarn_table_free(&rack->table);
}

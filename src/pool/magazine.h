// Magazines: the pool-owned arrays in which objects travel past the thread cache, so that one
// atomic operation moves many objects and their own bytes are never touched. All lock-free, apart
// from the allocator.
#ifndef TARN_POOL_MAGAZINE_H
#define TARN_POOL_MAGAZINE_H

#include "base/memory.h"
#include "base/stack.h"

#include <tarn/detail/cache.h>

// Two sizes, so that a few objects do not take up a large array.
enum tarn_magazine_kind { TARN_SMALL, TARN_LARGE, TARN_MAGAZINE_KINDS };

enum {
    TARN_LARGE_LOAD = TARN_CACHE_SLOTS_ * 7 / 8,
    TARN_SMALL_LOAD = TARN_LARGE_LOAD > 12 ? 12 : 2, // Fills one line.
};

// Belongs to one thread at a time: whoever last took it from a deque or a stack.
struct tarn_magazine {
    uint32_t entry; // In the rack's table. Stacks link entries, which outlive every reader.
    uint32_t count;
    enum tarn_magazine_kind kind;
    // Objects from slots[1] up. A large one's array is like a cache's, so that they can trade.
    void **slots;
};

// All of one pool's magazines, and the empty ones among them.
struct tarn_rack {
    struct tarn_table table;
    _Atomic size_t made[TARN_MAGAZINE_KINDS]; // Relaxed: only decides when to add or shed.
    struct tarn_stack vacant;                 // Entries without a magazine.
    _Alignas(TARN_LINE) struct tarn_stack empty[TARN_MAGAZINE_KINDS];
};

// The small empty magazines that one thread may keep to itself.
enum { TARN_SPARES = 4 };

// Loaded magazines that any thread may take: the depot, or a part of the victim.
struct tarn_shelf {
    _Alignas(TARN_LINE) struct tarn_stack stack;
    _Atomic size_t objects; // Relaxed. Never under the true count: a get trusts a 0.
};

// An array for a cache or a large magazine, with NULL in its first slot. NULL for lack of memory.
void **tarn_magazine_array_new(void);
void tarn_magazine_array_free(void **slots);

static inline enum tarn_magazine_kind tarn_magazine_kind_for(size_t objects)
{
    return objects > TARN_SMALL_LOAD ? TARN_LARGE : TARN_SMALL;
}

// An empty one. NULL for lack of memory. spares.h finds one that exists.
TARN_COLD struct tarn_magazine *tarn_magazine_make(struct tarn_rack *rack,
                                                   enum tarn_magazine_kind kind);
void tarn_magazine_free(struct tarn_rack *rack, struct tarn_magazine *magazine);

// The top one of any stack of the rack's magazines, or NULL.
static inline struct tarn_magazine *tarn_magazine_pop(struct tarn_stack *stack,
                                                      struct tarn_rack *rack)
{
    uint32_t entry = tarn_stack_pop(stack, &rack->table);
    return entry ? tarn_table_at(&rack->table, entry)->item : NULL;
}

static inline bool tarn_magazine_has_room(const struct tarn_magazine *magazine, size_t n)
{
    return magazine->count + n <=
           (magazine->kind == TARN_LARGE ? TARN_LARGE_LOAD : TARN_SMALL_LOAD);
}

// Adds `n` objects, for which it must have room.
void tarn_magazine_top_up(struct tarn_magazine *magazine, void *const *objects, size_t n);

// Moves out the newest objects, at most `most`, and returns how many.
size_t tarn_magazine_unload(struct tarn_magazine *magazine, void **objects, size_t most);

// Takes back an empty magazine.
static inline void tarn_rack_put(struct tarn_rack *rack, struct tarn_magazine *magazine)
{
    tarn_stack_push(&rack->empty[magazine->kind], &rack->table, magazine->entry);
}

void tarn_shelf_push(struct tarn_shelf *shelf, struct tarn_rack *rack,
                     struct tarn_magazine *magazine);
struct tarn_magazine *tarn_shelf_pop(struct tarn_shelf *shelf, struct tarn_rack *rack);

// tarn_shelf_push, but into the top magazine if that has room. Otherwise each trim check would
// leave one more that is nearly empty, and the pool would have to allocate for it.
void tarn_shelf_pack(struct tarn_shelf *shelf, struct tarn_rack *rack,
                     struct tarn_magazine *magazine);

// Makes the magazines that `objects` idle objects take in one thread's tiers, and in those of
// `more_threads`.
void tarn_rack_provide(struct tarn_rack *rack, size_t objects, size_t more_threads);

// Whether there are more magazines of a kind than `objects` could ever need.
bool tarn_rack_has_surplus(struct tarn_rack *rack, enum tarn_magazine_kind kind, size_t objects);

// Frees every magazine, wherever it is.
void tarn_rack_free(struct tarn_rack *rack);

#endif

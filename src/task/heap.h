// Timers by deadline, and among equal deadlines by arrival: a 4-ary heap on a pooled array, which
// follows its size both ways. It keeps room for the timers that `min_idle` keeps in their pool,
// since the setting does not protect a large array.
//
// A timer does not know its place, for among many each move would miss the cache to tell it. One
// that ends leaves its entry behind, with a stale id, and pays for a little of a sweep that
// keeps such entries to about a third of all.
#ifndef TARN_TASK_HEAP_H
#define TARN_TASK_HEAP_H

#include <tarn/time.h>

struct tarn_heap_entry {
    int64_t deadline;
    uint64_t arrival;
    uint64_t id; // Its task's, which is pending for as long as it is a member.
};

// All zeros is an empty heap. An empty heap holds no memory, but for `kept`.
struct tarn_heap {
    struct tarn_heap_entry *entries;
    uint32_t count; // Members,
    uint32_t used;  // and entries.
    uint32_t capacity;
    uint32_t unswept; // The sweep goes from the last entry to the first, and has this many to go.
    uint64_t arrivals;
    size_t kept; // The capacity that it does not shrink below.
};

// False for lack of memory. The task must be pending before any other call.
bool tarn_heap_add(struct tarn_heap *heap, uint64_t id, int64_t deadline);

// For a member that is about to finish.
void tarn_heap_remove(struct tarn_heap *heap, uint64_t id);

// The first member if it is due at `now`, and came before the arrival `later`. Otherwise 0.
uint64_t tarn_heap_due(struct tarn_heap *heap, int64_t now, uint64_t later);

// Gives that member a later deadline, as if it had just arrived.
void tarn_heap_postpone(struct tarn_heap *heap, int64_t deadline);

// Stops keeping room, and gives its array back if it is empty.
void tarn_heap_shed(struct tarn_heap *heap);

// Moves every deadline from one clock, which reads `from`, to another, which reads `to`.
void tarn_heap_rebase(struct tarn_heap *heap, int64_t from, int64_t to);

// No later than the first member's deadline, and earlier only after a run of removals.
static inline int64_t tarn_heap_earliest(const struct tarn_heap *heap)
{
    return heap->used ? heap->entries[0].deadline : TARN_FOREVER;
}

#endif

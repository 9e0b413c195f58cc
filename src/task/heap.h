// Timers by deadline, and among equal deadlines by arrival: a 4-ary heap on a pooled array, which
// follows its size both ways. It keeps room for the timers that `min_idle` keeps in their pool,
// since the setting does not protect a large array.
#ifndef TARN_TASK_HEAP_H
#define TARN_TASK_HEAP_H

#include <tarn/time.h>

// A member is known by the address of its position, which the heap keeps up to date.
struct tarn_heap_entry {
    int64_t deadline;
    uint64_t arrival;
    uint32_t *position;
};

#define TARN_NOT_IN_HEAP UINT32_MAX

// All zeros is an empty heap. An empty heap holds no memory, but for `kept`.
struct tarn_heap {
    struct tarn_heap_entry *entries;
    uint32_t count, capacity;
    uint64_t arrivals;
    size_t kept; // The capacity that it does not shrink below.
};

// False for lack of memory.
bool tarn_heap_add(struct tarn_heap *heap, uint32_t *position, int64_t deadline);
void tarn_heap_remove(struct tarn_heap *heap, uint32_t *position);

// Stops keeping room, and gives its array back if it is empty.
void tarn_heap_shed(struct tarn_heap *heap);

// Gives a member a deadline no earlier than its last, as if it had just arrived.
void tarn_heap_postpone(struct tarn_heap *heap, const uint32_t *position, int64_t deadline);

// Moves every deadline from one clock, which reads `from`, to another, which reads `to`.
void tarn_heap_rebase(struct tarn_heap *heap, int64_t from, int64_t to);

static inline int64_t tarn_heap_earliest(const struct tarn_heap *heap)
{
    return heap->count ? heap->entries[0].deadline : TARN_FOREVER;
}

#endif

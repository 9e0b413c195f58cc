#include "task/heap.h"

#include "base/arith.h"

#include <string.h>
#include <tarn/buffer.h>
#include <tarn/config.h>

enum { ARITY = 4, LEAST_ENTRIES = 40, SHRINK_AT = 8 };

static bool earlier(const struct tarn_heap_entry *a, const struct tarn_heap_entry *b)
{
    return a->deadline != b->deadline ? a->deadline < b->deadline : a->arrival < b->arrival;
}

static void place(struct tarn_heap *heap, uint32_t at, struct tarn_heap_entry entry)
{
    heap->entries[at] = entry;
    *entry.position = at;
}

// Puts `entry` where it belongs, starting from the hole at `at`.
static void sift(struct tarn_heap *heap, uint32_t at, struct tarn_heap_entry entry)
{
    const struct tarn_heap_entry *entries = heap->entries;
    for (; at && earlier(&entry, &entries[(at - 1) / ARITY]); at = (at - 1) / ARITY)
        place(heap, at, entries[(at - 1) / ARITY]);
    for (uint32_t first; (first = at * ARITY + 1) < heap->count;) {
        uint32_t least = first;
        for (uint32_t child = first + 1; child < first + ARITY && child < heap->count; child++)
            least = earlier(&entries[child], &entries[least]) ? child : least;
        if (!earlier(&entries[least], &entry))
            break;
        place(heap, at, entries[least]);
        at = least;
    }
    place(heap, at, entry);
}

static bool reallocate(struct tarn_heap *heap, uint32_t capacity)
{
    struct tarn_heap_entry *entries = NULL;
    if (capacity) {
        entries = tarn_array_rent(capacity * sizeof *entries);
        if (!entries)
            return false;
        if (heap->count)
            memcpy(entries, heap->entries, heap->count * sizeof *entries);
    }
    tarn_array_return(heap->entries, heap->capacity * sizeof *entries);
    heap->entries = entries;
    heap->capacity = capacity;
    return true;
}

static bool grow_heap(struct tarn_heap *heap)
{
    if (!heap->capacity)
        return reallocate(heap, LEAST_ENTRIES);
    heap->kept = tarn_settings_get().min_idle;
    return reallocate(heap, 2 * heap->capacity);
}

void tarn_heap_shed(struct tarn_heap *heap)
{
    heap->kept = 0;
    if (!heap->count)
        reallocate(heap, 0);
}

bool tarn_heap_add(struct tarn_heap *heap, uint32_t *position, int64_t deadline)
{
    if (heap->count == heap->capacity && !grow_heap(heap))
        return false;
    sift(heap, heap->count++, (struct tarn_heap_entry){deadline, heap->arrivals++, position});
    return true;
}

void tarn_heap_remove(struct tarn_heap *heap, uint32_t *position)
{
    // In a large heap both are misses, and need not wait for each other.
    TARN_PREFETCH_(&heap->entries[*position / ARITY]);
    TARN_PREFETCH_(&heap->entries[tarn_min(*position * ARITY + 1, heap->count)]);
    if (*position != --heap->count)
        sift(heap, *position, heap->entries[heap->count]);
    *position = TARN_NOT_IN_HEAP;
    if (!heap->count && heap->kept <= LEAST_ENTRIES)
        reallocate(heap, 0);
    else if (heap->count <= heap->capacity / SHRINK_AT &&
             heap->capacity / 2 >= tarn_max(heap->kept, LEAST_ENTRIES))
        reallocate(heap, heap->capacity / 2);
}

void tarn_heap_postpone(struct tarn_heap *heap, const uint32_t *position, int64_t deadline)
{
    struct tarn_heap_entry entry = {deadline, heap->arrivals++, heap->entries[*position].position};
    sift(heap, *position, entry);
}

void tarn_heap_rebase(struct tarn_heap *heap, int64_t from, int64_t to)
{
    for (uint32_t i = 0; i < heap->count; i++)
        if (heap->entries[i].deadline != TARN_FOREVER)
            heap->entries[i].deadline =
                tarn_later(to, tarn_between(from, heap->entries[i].deadline));
}

#include "task/heap.h"

#include "base/arith.h"
#include "task/core.h"

#include <string.h>
#include <tarn/buffer.h>
#include <tarn/config.h>

enum {
    ARITY = 4,
    LEAST_ENTRIES = 40,
    SHRINK_AT = 8,
    STRETCH = 32, // The entries that the sweep looks at in one go.
    // The leftovers that are not yet due which one call takes off the top: more would be a hitch.
    POPS_FOR_A_REMOVAL = 16,
    POPS_FOR_A_TURN = 256,
};

// Without a branch, which could not be predicted.
static inline bool earlier(const struct tarn_heap_entry *a, const struct tarn_heap_entry *b)
{
    return (a->deadline < b->deadline) | ((a->deadline == b->deadline) & (a->arrival < b->arrival));
}

// Moves the hole at `at` up for as long as `entry` belongs above it, and returns where it is then.
static inline size_t rise(struct tarn_heap_entry *entries, size_t at, struct tarn_heap_entry entry)
{
    for (; at && earlier(&entry, &entries[(at - 1) / ARITY]); at = (at - 1) / ARITY)
        entries[at] = entries[(at - 1) / ARITY];
    return at;
}

// Puts the entry at `from` where it belongs, starting from the hole at `at`.
static void sift(struct tarn_heap *heap, size_t at, size_t from)
{
    struct tarn_heap_entry *entries = heap->entries;
    struct tarn_heap_entry entry = entries[from];
    size_t used = heap->used;
    at = rise(entries, at, entry);
    for (size_t first; (first = at * ARITY + 1) < used;) {
        size_t least = first;
        for (size_t child = first + 1, end = tarn_min(first + ARITY, used); child < end; child++)
            least += (child - least) * earlier(&entries[child], &entries[least]);
        if (!earlier(&entries[least], &entry))
            break;
        entries[at] = entries[least];
        at = least;
    }
    entries[at] = entry;
}

static bool reallocate(struct tarn_heap *heap, uint32_t capacity)
{
    struct tarn_heap_entry *entries = NULL;
    if (capacity) {
        entries = tarn_array_rent(capacity * sizeof *entries);
        if (!entries)
            return false;
        if (heap->used)
            memcpy(entries, heap->entries, heap->used * sizeof *entries);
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

bool tarn_heap_add(struct tarn_heap *heap, uint64_t id, int64_t deadline)
{
    if (TARN_UNLIKELY_(heap->used == heap->capacity) && !grow_heap(heap))
        return false;
    TARN_ASSUME_(heap->entries);
    heap->count++;
    struct tarn_heap_entry entry = {deadline, heap->arrivals++, id};
    heap->entries[rise(heap->entries, heap->used++, entry)] = entry;
    return true;
}

// Whether an entry's task has ended, or is `ending`.
static inline bool is_left_over(const struct tarn_heap *heap, size_t at, uint64_t ending)
{
    uint64_t id = heap->entries[at].id;
    return (id == ending) | !tarn_is_pending(id);
}

static inline bool delete_if_left_over(struct tarn_heap *heap, size_t at, uint64_t ending)
{
    if (!is_left_over(heap, at, ending))
        return false;
    if (at != --heap->used)
        sift(heap, at, heap->used);
    return true;
}

// Looks at a stretch of entries, whose slots so miss the cache together, and then deletes.
static void sweep_stretch(struct tarn_heap *heap, uint64_t ending)
{
    size_t end = heap->unswept && heap->unswept < heap->used ? heap->unswept : heap->used;
    size_t start = tarn_excess(end, STRETCH);
    heap->unswept = (uint32_t)start;
    size_t found[STRETCH];
    size_t n = 0;
    for (size_t at = start; at < end; at++) {
        found[n] = at;
        n += is_left_over(heap, at, ending);
    }
    // Last first, so that each is still in the heap. Near the top, one may have been moved.
    while (n)
        delete_if_left_over(heap, found[--n], ending);
}

static bool needs_sweep(const struct tarn_heap *heap)
{
    return heap->used > heap->count + heap->count / 2;
}

static bool is_sparse(const struct tarn_heap *heap)
{
    return heap->used <= heap->capacity / SHRINK_AT;
}

static void clear_top(struct tarn_heap *heap, uint64_t ending, int most)
{
    while (most-- && heap->used > heap->count && delete_if_left_over(heap, 0, ending))
        ;
}

TARN_NOINLINE_ static void tidy(struct tarn_heap *heap, uint64_t ending)
{
    if (needs_sweep(heap))
        sweep_stretch(heap, ending);
    clear_top(heap, ending, POPS_FOR_A_REMOVAL);

    if (!heap->count && heap->kept <= LEAST_ENTRIES)
        reallocate(heap, 0);
    else if (is_sparse(heap) && heap->capacity / 2 >= tarn_max(heap->kept, LEAST_ENTRIES))
        reallocate(heap, heap->capacity / 2);
}

void tarn_heap_remove(struct tarn_heap *heap, uint64_t id)
{
    if (!--heap->count)
        heap->used = 0;
    else if (heap->entries[heap->used - 1].id == id)
        heap->used--;
    if (is_sparse(heap) || needs_sweep(heap) || is_left_over(heap, 0, id))
        tidy(heap, id);
}

uint64_t tarn_heap_due(struct tarn_heap *heap, int64_t now, uint64_t later)
{
    while (heap->used && heap->entries[0].deadline <= now)
        if (!delete_if_left_over(heap, 0, 0))
            return heap->entries[0].arrival < later ? heap->entries[0].id : 0;
    clear_top(heap, 0, POPS_FOR_A_TURN);
    return 0;
}

void tarn_heap_postpone(struct tarn_heap *heap, int64_t deadline)
{
    heap->entries[0].deadline = deadline;
    heap->entries[0].arrival = heap->arrivals++;
    sift(heap, 0, 0);
}

void tarn_heap_rebase(struct tarn_heap *heap, int64_t from, int64_t to)
{
    for (uint32_t i = 0; i < heap->used; i++)
        if (heap->entries[i].deadline != TARN_FOREVER)
            heap->entries[i].deadline =
                tarn_later(to, tarn_between(from, heap->entries[i].deadline));
}

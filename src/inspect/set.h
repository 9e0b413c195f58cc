// A growing array whose items are found by their first bytes, through a hash table.
#ifndef TARN_INSPECT_SET_H
#define TARN_INSPECT_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARN_ABSENT UINT32_MAX

struct tarn_set {
    size_t item_size, key_size; // A key is whole 32-bit words, without padding.
    uint32_t count, capacity;
    void *items;
    uint32_t *buckets; // Twice the capacity. Each is an index, or TARN_ABSENT.
};

// An empty set of a struct whose first member is `key`.
#define TARN_SET_OF(type) \
    ((struct tarn_set){.item_size = sizeof(type), .key_size = sizeof((type *)0)->key})

static inline void *tarn_set_at(const struct tarn_set *set, uint32_t index)
{
    return (char *)set->items + index * set->item_size;
}

// The index of the item with this key, or TARN_ABSENT.
uint32_t tarn_set_find(const struct tarn_set *set, const void *key);

// The same, but adds one that is otherwise zero if there is none. TARN_ABSENT for lack of memory.
uint32_t tarn_set_add(struct tarn_set *set, const void *key);

// Both leave it empty; the first keeps its memory.
void tarn_set_clear(struct tarn_set *set);
void tarn_set_free(struct tarn_set *set);

#endif

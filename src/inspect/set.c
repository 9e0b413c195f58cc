#include "inspect/set.h"

#include "base/arith.h"
#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

static size_t bytes_of(const struct tarn_set *set)
{
    return set->capacity * (set->item_size + 2 * sizeof *set->buckets);
}

// The bucket that has the key, or else the empty one where it belongs.
static uint32_t *set_bucket(const struct tarn_set *set, const void *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < set->key_size; i += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash ^ word) * TARN_SCATTER;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        uint32_t *bucket = &set->buckets[hash & (2 * set->capacity - 1)];
        if (*bucket == TARN_ABSENT || memcmp(tarn_set_at(set, *bucket), key, set->key_size) == 0)
            return bucket;
    }
}

static bool grow_set(struct tarn_set *set)
{
    if (bytes_of(set) > PTRDIFF_MAX / 2 || set->capacity > UINT32_MAX / 8)
        return false;
    struct tarn_set larger = *set;
    larger.capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    larger.items = tarn_allocate(bytes_of(&larger), TARN_MAX_ALIGN);
    if (!larger.items)
        return false;
    larger.buckets = tarn_set_at(&larger, larger.capacity);
    tarn_set_clear(&larger);
    if (set->count)
        memcpy(larger.items, set->items, set->count * set->item_size);
    for (; larger.count < set->count; larger.count++)
        *set_bucket(&larger, tarn_set_at(&larger, larger.count)) = larger.count;
    tarn_set_free(set);
    *set = larger;
    return true;
}

uint32_t tarn_set_find(const struct tarn_set *set, const void *key)
{
    return set->count ? *set_bucket(set, key) : TARN_ABSENT;
}

uint32_t tarn_set_add(struct tarn_set *set, const void *key)
{
    if (set->count == set->capacity && !grow_set(set))
        return TARN_ABSENT;
    uint32_t *bucket = set_bucket(set, key);
    if (*bucket == TARN_ABSENT) {
        *bucket = set->count++;
        memcpy(memset(tarn_set_at(set, *bucket), 0, set->item_size), key, set->key_size);
    }
    return *bucket;
}

void tarn_set_clear(struct tarn_set *set)
{
    set->count = 0;
    if (set->buckets)
        memset(set->buckets, 0xFF, 2 * sizeof *set->buckets * set->capacity);
}

void tarn_set_free(struct tarn_set *set)
{
    tarn_release(set->items, bytes_of(set), TARN_MAX_ALIGN);
    *set = (struct tarn_set){.item_size = set->item_size, .key_size = set->key_size};
}

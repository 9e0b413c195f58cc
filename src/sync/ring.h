// A queue of values, under its owner's lock. It starts in storage of the owner's, moves to pooled
// arrays as it grows, and follows its size back down.
#ifndef TARN_SYNC_RING_H
#define TARN_SYNC_RING_H

#include <tarn/result.h>

// Capacities are powers of two.
struct tarn_value_ring {
    tarn_value *items;
    size_t capacity, first, count;
    size_t sparse; // It shrinks with fewer items than this.
    tarn_value *home;
    size_t home_capacity;
};

static inline struct tarn_value_ring tarn_ring_in(tarn_value *home, size_t capacity)
{
    return (struct tarn_value_ring){
        .items = home, .capacity = capacity, .home = home, .home_capacity = capacity};
}

// For lack of memory these two change nothing.
bool tarn_ring_grow(struct tarn_value_ring *ring);
void tarn_ring_shrink(struct tarn_value_ring *ring);

// Makes room for `n` more, which is at most the home's capacity.
static inline bool tarn_ring_reserve(struct tarn_value_ring *ring, size_t n)
{
    return TARN_LIKELY_(ring->count + n <= ring->capacity) || tarn_ring_grow(ring);
}

// Both need room.
static inline void tarn_ring_push(struct tarn_value_ring *ring, tarn_value item)
{
    ring->items[(ring->first + ring->count++) & (ring->capacity - 1)] = item;
}

static inline void tarn_ring_push_front(struct tarn_value_ring *ring, tarn_value item)
{
    ring->items[--ring->first & (ring->capacity - 1)] = item;
    ring->count++;
}

// It must not be empty. There is room for one afterwards, and an empty ring is at home.
static inline tarn_value tarn_ring_pop(struct tarn_value_ring *ring)
{
    tarn_value item = ring->items[ring->first++ & (ring->capacity - 1)];
    if (TARN_UNLIKELY_(--ring->count < ring->sparse))
        tarn_ring_shrink(ring);
    return item;
}

#endif

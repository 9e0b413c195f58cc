// Storage for a queue of values. It starts in memory of its owner's, moves to pooled arrays as it
// grows, and follows its size back down.
//
// The owner keeps the positions: items are at [head, tail), which wrap freely and survive a move.
#ifndef TARN_SYNC_RING_H
#define TARN_SYNC_RING_H

#include <tarn/result.h>

// Capacities are powers of two.
struct tarn_value_ring {
    tarn_value *items;
    size_t mask;   // Its capacity less one.
    size_t sparse; // It shrinks with fewer items than this: 0 at home.
    tarn_value *home;
    uint32_t home_capacity;
    uint32_t home_below; // It goes home with fewer items than this: from 1 to `home_capacity`.
};

static inline struct tarn_value_ring tarn_ring_in(tarn_value *home, uint32_t capacity,
                                                  uint32_t home_below)
{
    return (struct tarn_value_ring){.items = home,
                                    .mask = capacity - 1,
                                    .home = home,
                                    .home_capacity = capacity,
                                    .home_below = home_below};
}

static inline tarn_value *tarn_ring_at(const struct tarn_value_ring *ring, size_t position)
{
    return &ring->items[position & ring->mask];
}

// For lack of memory these two change nothing.
bool tarn_ring_grow(struct tarn_value_ring *ring, size_t head, size_t tail);
void tarn_ring_shrink(struct tarn_value_ring *ring, size_t head, size_t tail);

// Makes room for `n` more, which is at most the home's capacity.
static inline bool tarn_ring_reserve(struct tarn_value_ring *ring, size_t head, size_t tail,
                                     size_t n)
{
    return TARN_LIKELY_(tail - head + n - 1 <= ring->mask) || tarn_ring_grow(ring, head, tail);
}

// For when items have left. It keeps room for one more, and an empty ring is at home afterwards.
static inline void tarn_ring_fit(struct tarn_value_ring *ring, size_t head, size_t tail)
{
    if (TARN_UNLIKELY_(tail - head < ring->sparse))
        tarn_ring_shrink(ring, head, tail);
}

#endif

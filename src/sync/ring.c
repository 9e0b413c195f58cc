#include "sync/ring.h"

#include "base/arith.h"

#include <string.h>
#include <tarn/buffer.h>

// Smaller arrays would only be outgrown.
enum { SMALLEST_ARRAY = 128 };

static size_t smallest_array(const struct tarn_value_ring *ring)
{
    return tarn_max(SMALLEST_ARRAY, 2 * (size_t)ring->home_capacity);
}

static size_t places_to_wrap(const struct tarn_value_ring *ring, size_t position)
{
    return ring->mask + 1 - (position & ring->mask);
}

static bool move_to(struct tarn_value_ring *ring, size_t capacity, size_t head, size_t tail)
{
    bool home = capacity == ring->home_capacity;
    tarn_value *items = home ? ring->home : tarn_array_rent(capacity * sizeof *items);
    if (!items)
        return false;
    struct tarn_value_ring old = *ring;
    ring->items = items;
    ring->mask = capacity - 1;
    if (capacity > smallest_array(ring))
        ring->sparse = capacity / 4;
    else
        ring->sparse = home ? 0 : ring->home_below;
    for (size_t n; head != tail; head += n) {
        n = tarn_min(tail - head, tarn_min(places_to_wrap(&old, head), places_to_wrap(ring, head)));
        memcpy(tarn_ring_at(ring, head), tarn_ring_at(&old, head), n * sizeof *items);
    }
    if (old.items != old.home)
        tarn_array_return(old.items, (old.mask + 1) * sizeof *items);
    return true;
}

bool tarn_ring_grow(struct tarn_value_ring *ring, size_t head, size_t tail)
{
    size_t capacity = ring->mask + 1;
    return capacity <= SIZE_MAX / 2 / sizeof *ring->items &&
           move_to(ring, tarn_max(2 * capacity, smallest_array(ring)), head, tail);
}

void tarn_ring_shrink(struct tarn_value_ring *ring, size_t head, size_t tail)
{
    size_t capacity = (ring->mask + 1) / 2;
    while (capacity > smallest_array(ring) && tail - head < capacity / 4)
        capacity /= 2;
    if (!move_to(ring, tail - head < ring->home_below ? ring->home_capacity : capacity, head, tail))
        ring->sparse = tarn_max(ring->sparse / 2, ring->home_below); // Not a try for each item.
}

#include "sync/ring.h"

#include "base/arith.h"

#include <string.h>
#include <tarn/buffer.h>

// Smaller arrays would only be outgrown.
enum { SMALLEST_ARRAY = 128 };

static size_t smallest_array(const struct tarn_value_ring *ring)
{
    return tarn_max(SMALLEST_ARRAY, 2 * ring->home_capacity);
}

static bool move_to(struct tarn_value_ring *ring, size_t capacity)
{
    bool home = capacity == ring->home_capacity;
    tarn_value *items = home ? ring->home : tarn_array_rent(capacity * sizeof *items);
    if (!items)
        return false;
    size_t first = ring->first & (ring->capacity - 1);
    size_t unwrapped = tarn_min(ring->count, ring->capacity - first);
    memcpy(items, ring->items + first, unwrapped * sizeof *items);
    memcpy(items + unwrapped, ring->items, (ring->count - unwrapped) * sizeof *items);
    if (ring->items != ring->home)
        tarn_array_return(ring->items, ring->capacity * sizeof *items);
    ring->items = items;
    ring->capacity = capacity;
    ring->first = 0;
    ring->sparse = capacity > smallest_array(ring) ? capacity / 4 : !home;
    return true;
}

bool tarn_ring_grow(struct tarn_value_ring *ring)
{
    return ring->capacity <= SIZE_MAX / 2 / sizeof *ring->items &&
           move_to(ring, tarn_max(2 * ring->capacity, smallest_array(ring)));
}

void tarn_ring_shrink(struct tarn_value_ring *ring)
{
    if (!move_to(ring, ring->count ? ring->capacity / 2 : ring->home_capacity))
        ring->sparse = (ring->sparse + 1) / 2; // Not another try for each item.
}

// The order in which a refill leaves its objects.
#include "pool/order.h"
#include "check.h"
#include "support/random.h"

#include <tarn/detail/cache.h>

enum { N = TARN_CACHE_SLOTS_, OBJECT_BYTES = 64, APART = 1 << 20 };

static char arena[8 * APART];

TEST(two_interleaved_streams_come_apart_and_each_keeps_its_order)
{
    void *objects[N];
    for (size_t i = 0; i < N; i++)
        objects[i] = &arena[(i % 10 == 9 ? APART : 0) + i * OBJECT_BYTES];
    tarn_order_refill(objects, N);
    size_t breaks = 0;
    for (size_t i = 1; i < N; i++) {
        ptrdiff_t step = (char *)objects[i] - (char *)objects[i - 1];
        breaks += step <= 0 || step > (ptrdiff_t)10 * OBJECT_BYTES;
    }
    CHECK_LE(breaks, 3); // Each stream may lie across two regions.
}

TEST(no_object_is_lost_or_doubled)
{
    uint64_t seed = 1;
    for (size_t n = 1; n <= N; n++) {
        void *objects[N];
        bool seen[N] = {false};
        for (size_t i = 0; i < n; i++)
            objects[i] = &arena[(random_below(&seed, 8) ? 0 : random_below(&seed, 8)) * APART + i];
        tarn_order_refill(objects, n);
        for (size_t i = 0; i < n; i++) {
            size_t which = (size_t)((char *)objects[i] - arena) % APART;
            CHECK(which < n && !seen[which]);
            seen[which] = true;
        }
    }
}

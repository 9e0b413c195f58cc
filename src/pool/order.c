// A processor fetches ahead by itself while each object is near the last. But where objects of two
// ages come back interleaved, as a tree's leaves and branches do, each round of reuse would shuffle
// them further, until every get missed the cache. So a refill pulls such streams apart again, which
// slows the shuffling but does not undo it.
#include "pool/order.h"

#include <string.h>
#include <tarn/detail/cache.h>

enum { SAMPLE = 16, NEAR_BYTES = 1 << 16, REGION_BYTES = 1 << 18, GROUPS = 64 };

// How many of the first steps from one object to the next are long.
static size_t leaps_in_sample(void *const *objects, size_t n)
{
    size_t leaps = 0;
    for (size_t i = 1; i < n && i <= SAMPLE; i++)
        leaps += (uintptr_t)objects[i] - (uintptr_t)objects[i - 1] + NEAR_BYTES >
                 (uintptr_t)2 * NEAR_BYTES;
    return leaps;
}

static size_t group_of(const void *object)
{
    return (uintptr_t)object / REGION_BYTES % GROUPS;
}

// A counting sort by region, which keeps the order within each.
static void regroup(void **objects, size_t n)
{
    uint16_t next[GROUPS + 1] = {0};
    for (size_t i = 0; i < n; i++)
        next[group_of(objects[i]) + 1]++;
    for (size_t group = 1; group < GROUPS; group++)
        next[group] += next[group - 1];
    void *sorted[TARN_CACHE_SLOTS_];
    for (size_t i = 0; i < n; i++)
        sorted[next[group_of(objects[i])]++] = objects[i];
    memcpy(objects, sorted, n * sizeof *objects);
}

void tarn_order_refill(void **objects, size_t n)
{
    size_t leaps = leaps_in_sample(objects, n);
    if (!leaps)
        return;
    // With more, there are no streams left to find.
    if (leaps <= SAMPLE / 2)
        regroup(objects, n);
    while (n)
        TARN_PREFETCH_(objects[--n]);
}

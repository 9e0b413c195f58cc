#include "pool/census.h"

#include "base/arith.h"
#include "pool/roster.h"

size_t tarn_cached_in(struct tarn_local *local)
{
    size_t top = tarn_local_top(local);
    return top <= TARN_CACHE_SLOTS_ ? tarn_excess(top, tarn_count(&local->taken)) : 0;
}

static size_t stocked_in(struct tarn_local *local)
{
    size_t stolen = tarn_count(&local->stolen);
    size_t stocked = tarn_count(&local->stocked) - stolen;
    return stocked > SIZE_MAX / 2 ? 0 : stocked; // A steal was seen before its push.
}

struct tarn_census tarn_census(tarn_pool *pool)
{
    struct tarn_census census = {.idle = tarn_count(&pool->depot.objects) +
                                         tarn_count(&pool->checks.quarantined),
                                 .aged = tarn_count(&pool->victim.objects)};
    TARN_EACH_LOCAL (local, pool) {
        size_t cached = tarn_cached_in(local);
        census.idle += cached + stocked_in(local);
        census.cached += cached;
        census.filled += cached != 0;
        census.aged += tarn_count(&local->victim.objects);
    }
    census.idle += census.aged;
    return census;
}

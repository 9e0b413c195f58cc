// Opening and closing cache handles. A real-time one takes its places under the ceiling one at a
// time, and never lets one go, so threads that keep putting cannot crowd it out.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "base/report.h"
#include "base/text.h"
#include "pool/ceiling.h"
#include "pool/local.h"
#include "pool/object.h"
#include "pool/reclaim.h"
#include "pool/roster.h"
#include "pool/stock.h"

#include <errno.h>

// Credits are out of reach while a thread moves objects between tiers, or creates a reserve. They
// are for good if it sleeps where there is no barrier, or was left behind by a fork.
#define LONGEST_WAIT TARN_SECONDS(1)

static bool no_room(const tarn_pool *pool, size_t keep)
{
    return tarn_error(ENOSPC, "pool \"%s\" has no room under its ceiling to keep %zu objects",
                      TARN_PRINTABLE(pool->options.name), keep);
}

// Control lock held.
static bool fits_beside_other_handles(tarn_pool *pool, size_t keep)
{
    if (!keep || !pool->options.max_idle)
        return true;
    TARN_EACH_LOCAL (local, pool)
        keep += local->real_time;
    return keep <= pool->options.max_idle;
}

// Takes one credit, with the idle object that held it if there is one. False if none came free.
static bool take_place(tarn_pool *pool, void **idle, int64_t *waited)
{
    while (!(*idle = tarn_stock_take_with_credit(pool)) && !tarn_credits_take(pool, NULL, 1)) {
        if (!pool->options.max_idle) {
            tarn_ceiling_raise(pool, tarn_count(&pool->ceiling) + 1);
            continue;
        }
        if (*waited >= LONGEST_WAIT)
            return false;
        int64_t start = tarn_os_now();
        tarn_os_nap(TARN_MS(1));
        tarn_reclaim(pool);
        *waited += tarn_os_now() - start;
    }
    return true;
}

// Trims leave a real-time local alone, so this needs no flag. After a failure, closing gives back
// what it took.
static bool prefill(struct tarn_local *local, size_t keep)
{
    tarn_pool *pool = local->pool;
    tarn_reclaim(pool);
    tarn_ceiling_raise(pool, tarn_times(tarn_count(&pool->cached) + keep, 2));
    tarn_local_set_floor(local, !pool->diverted);
    tarn_local_set_limit(local, pool->diverted ? 0 : keep);
    int64_t waited = 0;
    for (size_t top = 1; top <= keep; top++) {
        void *idle;
        if (!take_place(pool, &idle, &waited))
            return no_room(pool, keep);
        tarn_capacity_add(local, 1);
        local->slots[top] = idle ? idle : tarn_object_create(pool);
        if (!local->slots[top])
            return false;
        tarn_local_set_top(local, top);
    }
    return true;
}

tarn_cache *tarn_cache_open(tarn_pool *pool, size_t keep)
{
    if (keep > TARN_CACHE_KEEP_MAX) {
        tarn_error(EINVAL, "a cache handle keeps at most %d objects", TARN_CACHE_KEEP_MAX);
        return NULL;
    }
    tarn_lock();
    bool fits = fits_beside_other_handles(pool, keep);
    struct tarn_local *local = fits ? tarn_local_acquire(pool) : NULL;
    if (local)
        local->real_time = keep;
    tarn_unlock();
    if (!fits) {
        no_room(pool, keep);
        return NULL;
    }
    if (!local) {
        tarn_error(ENOMEM, "no memory for a cache of pool \"%s\"",
                   TARN_PRINTABLE(pool->options.name));
        return NULL;
    }
    if (!keep || prefill(local, keep))
        return &local->cache;
    int error = errno;
    tarn_cache_close(&local->cache);
    errno = error;
    return NULL;
}

void tarn_cache_close(tarn_cache *cache)
{
    if (!cache)
        return;
    tarn_lock();
    tarn_local_release(tarn_local_of(cache));
    tarn_unlock();
}

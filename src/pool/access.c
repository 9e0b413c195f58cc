// The ways into a run-time pool that are not inline: misses, bulk calls and cache handles.
#include "base/lifecycle.h"
#include "base/report.h"
#include "base/text.h"
#include "pool/cache.h"
#include "pool/ceiling.h"
#include "pool/local.h"
#include "pool/reclaim.h"
#include "pool/seat.h"

#include <errno.h>

static struct tarn_local *own_local(tarn_pool *pool)
{
    return tarn_seat_local(pool, TARN_POOL_CACHE_(pool), NULL);
}

void *tarn_impl_pool_get(tarn_pool *pool, bool may_create)
{
    return tarn_get_slow(pool, own_local(pool), may_create);
}

void tarn_impl_pool_put(tarn_pool *pool, void *object)
{
    if (object)
        tarn_put_slow(pool, own_local(pool), object);
}

size_t tarn_pool_get_many(tarn_pool *pool, void **objects, size_t n)
{
    struct tarn_cache *cache = TARN_POOL_CACHE_(pool);
    for (size_t i = 0; i < n; i++) {
        void *object = tarn_impl_pop(cache);
        if (TARN_UNLIKELY_(!object)) {
            object = tarn_impl_pool_get(pool, true);
            if (!object)
                return i;
            cache = TARN_POOL_CACHE_(pool);
        }
        objects[i] = object;
    }
    return n;
}

void tarn_pool_put_many(tarn_pool *pool, void *const *objects, size_t n)
{
    struct tarn_cache *cache = TARN_POOL_CACHE_(pool);
    tarn_impl_reset *reset = pool->options.reset;
    for (size_t i = 0; i < n; i++) {
        if (TARN_UNLIKELY_(!tarn_impl_offer(cache, objects[i], reset, &pool->options.ctx))) {
            tarn_impl_pool_put(pool, objects[i]);
            cache = TARN_POOL_CACHE_(pool);
        }
    }
}

// Trims leave a real-time local alone, so this needs no flag.
static bool prefill(struct tarn_local *local, size_t keep)
{
    tarn_pool *pool = local->pool;
    // Idle objects first: taking them is what frees the room. A failure leaves them in the cache,
    // for closing to give back.
    tarn_reclaim(pool);
    TARN_STORE_RELAXED_(&local->cache.floor, 0);
    TARN_STORE_RELAXED_(&local->cache.limit, keep);
    for (size_t top = 1; top <= keep; top++) {
        local->cache.slots[top] = tarn_get_slow(pool, NULL, true);
        if (!local->cache.slots[top])
            return false;
        TARN_STORE_RELEASE_(&local->cache.top, top);
    }
    return tarn_capacity_fix(local, keep) ||
           tarn_error(ENOSPC, "pool \"%s\" has no room under its ceiling to keep %zu objects",
                      TARN_PRINTABLE(pool->options.name), keep);
}

tarn_cache *tarn_cache_open(tarn_pool *pool, size_t keep)
{
    if (keep > TARN_CACHE_KEEP_MAX) {
        tarn_error(EINVAL, "a cache handle keeps at most %d objects", TARN_CACHE_KEEP_MAX);
        return NULL;
    }
    tarn_lock();
    struct tarn_local *local = tarn_local_acquire(pool);
    if (local)
        local->real_time = keep != 0;
    tarn_unlock();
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

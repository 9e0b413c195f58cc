// The figures that <tarn/inspect.h> gives of pools.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "pool/census.h"
#include "pool/name.h"
#include "pool/registry.h"

#include <tarn/inspect.h>

// Control lock held.
static tarn_pool_info describe(tarn_pool *pool)
{
    tarn_pool_info info = {
        .name = pool->options.name,
        .size = pool->options.size,
        .ceiling = tarn_count(&pool->ceiling),
        .turned_away = atomic_load_explicit(&pool->turned_away, memory_order_relaxed),
        .trimmed = atomic_load_explicit(&pool->trimmed, memory_order_relaxed),
        .destroyed = atomic_load_explicit(&pool->destroyed, memory_order_acquire),
        .id = pool->id,
        .peak = tarn_count(&pool->peak),
        .reserve = pool->reserve,
        .caches = pool->owners,
        .trim = pool->options.trim,
        .fixed = pool->options.max_idle != 0,
    };
    // After `destroyed`, as in tarn_pool_live.
    info.created = atomic_load_explicit(&pool->created, memory_order_relaxed);
    size_t live = (size_t)(info.created - info.destroyed);
    // An object that moves during the census may be counted twice.
    info.idle = tarn_min(tarn_census(pool).idle, live);
    info.in_use = live - info.idle;
    info.bytes = live && info.size > UINT64_MAX / live ? UINT64_MAX : (uint64_t)info.size * live;
    return info;
}

tarn_pool_info tarn_pool_inspect(tarn_pool *pool)
{
    tarn_lock();
    tarn_pool_info info = describe(pool);
    tarn_unlock();
    return info;
}

void tarn_pools_visit(void (*visit)(const tarn_pool_info *info, void *ctx), void *ctx)
{
    tarn_pool *pool;
    tarn_lock();
    for (size_t position = 0; (pool = tarn_registry_seek(&position)); position++) {
        tarn_pool_info info = describe(pool);
        struct tarn_name *name = pool->name;
        name->users++;
        tarn_unlock();
        tarn_callback_begin();
        visit(&info, ctx);
        tarn_callback_end();
        tarn_lock();
        tarn_name_release(name);
    }
    tarn_unlock();
}

// The ways into a run-time pool that are not inline: misses and bulk calls.
#include "base/arith.h"
#include "pool/cache.h"
#include "pool/reclaim.h"
#include "pool/seat.h"

#include <string.h>

// For fewer objects, single hits cost less than the flag.
enum { SHORTEST_RUN = 8 };
enum { BLOCK = 16 };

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

// Takes the flag of a cache, under which many objects may move at once: a trim needs it both to
// close the bounds and to collect.
static bool begin_run(struct tarn_cache *cache, size_t n)
{
    return n >= SHORTEST_RUN && cache != &tarn_impl_empty_cache &&
           tarn_local_try_lock(tarn_local_of(cache));
}

static void end_run(struct tarn_cache *cache, void **top)
{
    TARN_STORE_RELEASE_(&cache->top, top);
    tarn_local_unlock(tarn_local_of(cache));
}

// The slots from one address up to another.
static size_t slots_between(uintptr_t low, uintptr_t high)
{
    return tarn_excess(high, low) / sizeof(void *);
}

// Does as many of `n` gets as would hit, and returns how many.
static size_t pop_run(struct tarn_cache *cache, void **objects, size_t n)
{
    if (!begin_run(cache, n)) {
        size_t done = 0;
        for (void *object; done < n && (object = tarn_impl_pop(cache));)
            objects[done++] = object;
        return done;
    }
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    n = tarn_min(n, slots_between(TARN_LOAD_RELAXED_(&cache->floor), (uintptr_t)top));
    memcpy(objects, top + 1 - n, n * sizeof *objects);
    end_run(cache, top - n);
    return n;
}

// Whether any of BLOCK objects may be NULL, or the same as the one before it. It compares 32 bits
// and has no branch, so that compilers vectorise it for any processor.
static bool block_suspect(void *const *objects)
{
    uint32_t suspect = 0;
    for (ptrdiff_t i = 0; i < BLOCK; i++) {
        uint32_t bits = (uint32_t)(uintptr_t)objects[i];
        suspect |= (bits ? 0 : UINT32_MAX) |
                   (bits != (uint32_t)(uintptr_t)objects[i - 1] ? 0 : UINT32_MAX);
    }
    return suspect;
}

// How many of `n` objects come before a NULL or a repeat, given that the first is neither.
static size_t sound_run(void *const *objects, size_t n)
{
    size_t sound = 1;
    while (sound + BLOCK <= n && !block_suspect(objects + sound))
        sound += BLOCK;
    while (sound < n && objects[sound] && objects[sound] != objects[sound - 1])
        sound++;
    return sound;
}

// Likewise for puts. It stops short of a NULL or a double put.
static size_t push_run(struct tarn_cache *cache, void *const *objects, size_t n)
{
    size_t done = 0;
    if (cache->reset || !begin_run(cache, n)) {
        while (done < n && tarn_impl_give(cache, objects[done]))
            done++;
        return done;
    }
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    n = tarn_min(n, slots_between((uintptr_t)top, TARN_LOAD_RELAXED_(&cache->limit)));
    done = n && objects[0] && objects[0] != *top ? sound_run(objects, n) : 0;
    memcpy(top + 1, objects, done * sizeof *objects);
    end_run(cache, top + done);
    return done;
}

size_t tarn_pool_get_many(tarn_pool *pool, void **objects, size_t n)
{
    size_t done = 0;
    while (done < n) {
        done += pop_run(TARN_POOL_CACHE_(pool), objects + done, n - done);
        if (done == n)
            break;
        void *object = tarn_impl_pool_get(pool, true);
        if (!object)
            break;
        objects[done++] = object;
    }
    return done;
}

void tarn_pool_put_many(tarn_pool *pool, void *const *objects, size_t n)
{
    for (size_t done = 0; done < n; done++) {
        done += push_run(TARN_POOL_CACHE_(pool), objects + done, n - done);
        if (done < n)
            tarn_impl_pool_put(pool, objects[done]);
    }
}

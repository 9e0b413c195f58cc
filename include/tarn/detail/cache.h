// The hit path, which every way into a pool shares. Private: see <tarn/pool.h>.
#ifndef TARN_DETAIL_CACHE_H
#define TARN_DETAIL_CACHE_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

#ifndef TARN_CACHE_SLOTS_
#define TARN_CACHE_SLOTS_ 512
#endif

#ifndef TARN_NEAR_SEATS_
#define TARN_NEAR_SEATS_ 128
#endif

// No thread keeps a larger object from a trim.
#define TARN_HEAVY_ ((size_t)64 << 10)

typedef bool tarn_impl_reset(void *object, void *ctx);

// A stack of idle objects, used by one thread at a time. A NULL lies under the oldest, so `*top`
// can always be read. A trim closes both bounds to send that thread to the slow path;
// src/pool/reclaim.c has the argument.
struct tarn_cache {
    void **top;      // The newest. The owner writes it; trims and inspection read it.
    uintptr_t floor; // A get hits while top > floor. Anyone closes it; the owner opens it.
    uintptr_t limit; // A put hits while top < limit. Likewise.
    // `limit`, but 0 if there is a reset, so that a put need not look for one before it hits.
    uintptr_t plain_limit;
    tarn_impl_reset *reset;
    void *ctx;
};

// The start of every pool: each thread's cache, by seat. Seats without one hold the empty cache.
struct tarn_impl_seats {
    struct tarn_cache *nearby[TARN_NEAR_SEATS_]; // The first seats, which take one load to reach.
    size_t count;                                // The rest, by seat less TARN_NEAR_SEATS_.
    struct tarn_cache **caches;
};

// Always misses, so that no hit has to ask whether its thread has a cache yet.
TARN_API extern struct tarn_cache tarn_impl_empty_cache;

// A declared pool's or a function's thread-local pointer to its cache: its first value, and its
// use.
#define TARN_NO_CACHE_ TARN_EARLY_(&tarn_impl_empty_cache)
#define TARN_CACHE_IN_(variable) TARN_LATE_(variable, &tarn_impl_empty_cache)

// This thread's seat in every pool, or 0 before its first use of one.
TARN_DECLARE_SHARED_(TARN_API, size_t, tarn_impl_seat_);
#define tarn_impl_seat TARN_LIBRARYS_(tarn_impl_seat_)

#ifndef TARN_SEAT_
#define TARN_SEAT_ tarn_impl_seat
#endif

// Finishes a put whose reset has run: keeps the object if `reusable`, else destroys it.
TARN_API void tarn_impl_put_after_reset(struct tarn_cache *cache, void *object, bool reusable);

TARN_INLINE struct tarn_cache *tarn_impl_seated(const struct tarn_impl_seats *seats)
{
    size_t seat = TARN_SEAT_;
    if (TARN_LIKELY_(seat < TARN_NEAR_SEATS_))
        return seats->nearby[seat];
    seat -= TARN_NEAR_SEATS_;
    // Acquire, twice: another thread may just have moved the table to a larger one.
    if (TARN_UNLIKELY_(seat >= TARN_LOAD_ACQUIRE_(&seats->count)))
        return &tarn_impl_empty_cache;
    return TARN_LOAD_ACQUIRE_(&seats->caches)[seat];
}

// The newest object, or NULL on a miss.
TARN_INLINE void *tarn_impl_pop(struct tarn_cache *cache)
{
    // Keeps the previous hit's store ahead of this one's loads, so at most one is ever in flight.
    TARN_COMPILER_BARRIER_();
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    void *object = *top;
    TARN_OPAQUE_(object); // Keeps that load first, which speeds up a get that follows a put.
    if (TARN_UNLIKELY_((uintptr_t)top <= TARN_LOAD_RELAXED_(&cache->floor)))
        return TARN_NULL_;
    TARN_STORE_RELEASE_(&cache->top, top - 1);
    TARN_ASSUME_(object);
    return object;
}

// The pop for heavy objects, of which a trim takes even the newest: it claims the object first, and
// then makes sure that the cache is still open. It suits any cache, for one more test.
TARN_INLINE void *tarn_impl_pop_wary(struct tarn_cache *cache)
{
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    void *object = *top;
    if (TARN_UNLIKELY_(!object))
        return TARN_NULL_;
    TARN_STORE_RELEASE_(&cache->top, top - 1);
    TARN_COMPILER_BARRIER_();
    if (TARN_LIKELY_(TARN_LOAD_RELAXED_(&cache->limit)))
        return object;
    TARN_STORE_RELEASE_(&cache->top, top);
    return TARN_NULL_;
}

// Whether a put of `object` on `top` would hit. NULL and a double put take the slow path.
TARN_INLINE bool tarn_impl_fits(void *const *top, const uintptr_t *limit, const void *object)
{
    return TARN_LIKELY_(object) && TARN_LIKELY_(*top != object) &&
           TARN_LIKELY_((uintptr_t)top < TARN_LOAD_RELAXED_(limit));
}

TARN_INLINE void tarn_impl_place(struct tarn_cache *cache, void **top, void *object)
{
    top[1] = object;
    // Release: hands the object to a trim that acquires `top`.
    TARN_STORE_RELEASE_(&cache->top, top + 1);
}

TARN_INLINE bool tarn_impl_push_under(struct tarn_cache *cache, const uintptr_t *limit,
                                      void *object)
{
    TARN_COMPILER_BARRIER_();
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    if (!tarn_impl_fits(top, limit, object))
        return false;
    tarn_impl_place(cache, top, object);
    return true;
}

TARN_INLINE bool tarn_impl_push(struct tarn_cache *cache, void *object)
{
    return tarn_impl_push_under(cache, &cache->limit, object);
}

// Resets and keeps `object`. False, with nothing done, if the put must take the slow path.
TARN_INLINE bool tarn_impl_offer(struct tarn_cache *cache, void *object, tarn_impl_reset *reset,
                                 void *const *ctx)
{
    if (TARN_LIKELY_(!reset))
        return tarn_impl_push(cache, object);
    // Tested first, so that reset never sees an object that is already idle.
    if (!tarn_impl_fits(TARN_LOAD_RELAXED_(&cache->top), &cache->limit, object))
        return false;
    bool reusable = reset(object, *ctx);
    // The hit starts only here: reset may have used the pool.
    TARN_COMPILER_BARRIER_();
    void **top = TARN_LOAD_RELAXED_(&cache->top);
    if (TARN_LIKELY_(reusable) && TARN_LIKELY_((uintptr_t)top < TARN_LOAD_RELAXED_(&cache->limit)))
        tarn_impl_place(cache, top, object);
    else
        tarn_impl_put_after_reset(cache, object, reusable);
    return true;
}

// tarn_impl_offer, where the reset is not known until run time.
TARN_INLINE bool tarn_impl_give(struct tarn_cache *cache, void *object)
{
    if (TARN_LIKELY_(tarn_impl_push_under(cache, &cache->plain_limit, object)))
        return true;
    // New copies, so that only this path saves registers for the call.
    TARN_OPAQUE_(cache);
    TARN_OPAQUE_(object);
    return cache->reset && tarn_impl_offer(cache, object, cache->reset, &cache->ctx);
}

TARN_EXTERN_C_END

#endif

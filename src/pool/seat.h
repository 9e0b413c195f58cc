// How a thread finds its local in a pool, and what becomes of that when the thread or the pool
// ends. A thread has one seat, a small number that indexes a table in every pool.
#ifndef TARN_POOL_SEAT_H
#define TARN_POOL_SEAT_H

#include "pool/pool.h"

// Leaves every seat of a new pool empty.
void tarn_seats_init(tarn_pool *pool);

// Gives this thread a local of `pool`, if it has none, and points `slot`, a thread-local pointer
// or NULL, at its cache. NULL if the thread is exiting or memory is short. Takes the control lock.
struct tarn_local *tarn_seat_bind(tarn_pool *pool, struct tarn_cache **slot);

// The local behind `cache`, which this thread has just looked up, or else as tarn_seat_bind.
static inline struct tarn_local *tarn_seat_local(tarn_pool *pool, struct tarn_cache *cache,
                                                 struct tarn_cache **slot)
{
    return TARN_LIKELY_(cache != &tarn_impl_empty_cache) ? tarn_local_of(cache)
                                                         : tarn_seat_bind(pool, slot);
}

// Takes all threads out of `pool`, and frees its table. Control lock held.
void tarn_seats_clear(tarn_pool *pool);

// The pool layer's hooks. The last two have the control lock held, and the last needs every pool
// to be gone.
void tarn_seat_thread_exit(void);
void tarn_seats_after_fork(void);
void tarn_seats_shutdown(void);

#endif

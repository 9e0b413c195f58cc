// The ceiling: its credits, each cache's share of them, and how it adapts. All lock-free.
#ifndef TARN_POOL_CEILING_H
#define TARN_POOL_CEILING_H

#include "pool/pool.h"

// Takes up to `n` credits: the spare ones of `local`, which may be NULL, then the room, then other
// threads' spare ones. Returns how many.
size_t tarn_credits_take(tarn_pool *pool, struct tarn_local *local, size_t n);

// Gives credits back to the room.
void tarn_credits_give(tarn_pool *pool, size_t n);

// Keeps credits as spare ones of `local`. A thread that cycles objects through its own deque then
// writes no line that others use, and they can still take the credits when they need them.
void tarn_credits_keep(struct tarn_local *local, size_t n);

// These need the local's flag.
// Moves its capacity towards `wanted`, as far as its share allows, but never under `filled`.
void tarn_capacity_adjust(struct tarn_local *local, size_t wanted, size_t filled);
// Ends its claim, and returns its credits to the caller.
size_t tarn_capacity_surrender(struct tarn_local *local);
// Turns the caller's credits into capacity, whatever its share.
void tarn_capacity_add(struct tarn_local *local, size_t credits);

// Raises an adaptive ceiling to at least `ceiling`.
void tarn_ceiling_raise(tarn_pool *pool, size_t ceiling);

// A thread keeps cycling more objects than its cache holds. If it shares the ceiling, this makes
// its share `wanted`: threads that take turns have too few objects in use at once to raise it.
void tarn_ceiling_note_crowding(tarn_pool *pool, size_t wanted);
void tarn_ceiling_note_turn_away(tarn_pool *pool);
void tarn_ceiling_note_create(tarn_pool *pool, uint64_t created);

// A trim check's part. Control lock held.
void tarn_ceiling_check(tarn_pool *pool);

#endif

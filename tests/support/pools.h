// Pools whose callbacks keep count, and the usual things that tests do to a pool.
#ifndef TESTS_SUPPORT_POOLS_H
#define TESTS_SUPPORT_POOLS_H

#include "support/actor.h"
#include "support/counter.h"
#include <tarn/tarn.h>

// A `size` over 64 KiB, where the rules change.
#define LARGE_SIZE ((size_t)64 * 1024 + 1)

typedef struct {
    counter owner; // 0 unless a test has claimed it.
    size_t uses;   // Plain, so that ThreadSanitizer checks each hand-over.
    bool broken;   // Makes reset refuse it.
} item;

// What the callbacks have seen, as a check on the library's own figures.
typedef struct {
    counter created, destroyed, resets;
    counter limit; // Unless 0, creating fails with EMFILE once `created` is this.
} census;

void *item_create(void *ctx);
bool item_reset(void *object, void *ctx);
void item_destroy(void *object, void *ctx);

// Fail if the item has another owner.
void item_claim(item *object, size_t owner);
void item_unclaim(item *object, size_t owner);

// A pool of items. `options` supplies all but `create`, `ctx` and, if it has none, `destroy`.
tarn_pool *item_pool(census *seen, tarn_pool_options options);

// Destroys it, and checks that the figures agree and that each item was destroyed once.
void item_pool_end(tarn_pool *pool, census *seen);

// A pool of plain memory.
tarn_pool *plain_pool(size_t size, tarn_trim_policy trim);

// Gets `n` objects, and then puts them all.
void burst(tarn_pool *pool, size_t n);
void burst_on(actor *thread, tarn_pool *pool, size_t n);

// A burst of 20, as an actor's step.
void small_burst(void *pool);

// Runs `checks` trim checks, and returns what they destroyed.
size_t trim_times(tarn_pool *pool, int checks);

size_t idle_in(tarn_pool *pool);

// The sum of `bytes`, `in_use` and `created` over the pools of this name, or all for NULL.
typedef struct {
    size_t pools, in_use;
    uint64_t bytes, created;
} pool_totals;

pool_totals totals_of(const char *name);

#endif

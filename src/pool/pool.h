// The pool's shared state.
//
//   get:  thread cache -> own deque -> depot -> other deques -> victim -> create
//         (for the first few after a trim check, its own victim comes before the depot)
//   put:  reset -> thread cache -> own deque -> destroy, if the ceiling is reached
//   trim: destroy from the victim; then caches, deques and depot become the victim
//
// The ceiling is kept with credits. Each idle object past the caches has one, and so has each
// place in a cache, filled or not; that is why a hit counts nothing. At rest,
//
//   ceiling = room + sum of (capacity + spare credits) + objects in deques, depot and victim
#ifndef TARN_POOL_POOL_H
#define TARN_POOL_POOL_H

#include "base/list.h"
#include "pool/deque.h"
#include "pool/magazine.h"

#include <tarn/pool.h>

// What a local can have for other threads.
enum tarn_offer {
    TARN_OFFER_OBJECTS,
    TARN_OFFER_AGED,
    TARN_OFFER_CREDITS,
    TARN_OFFER_MAGAZINES,
    TARN_OFFERS
};

// One thread's or handle's part of a pool. It lives as long as the pool, and passes to a new
// owner when its own is gone. Each group of fields has lines of its own.
struct tarn_local {
    _Alignas(TARN_LINE) struct tarn_cache cache;

    // The cache's array, with objects from slots[1] up. The owner trades it under `busy`.
    void **slots;

    // Under `busy`, a flag that is only ever tried, never waited for.
    atomic_bool busy;
    bool claimant;             // It has asked for capacity since the last check.
    unsigned patience;         // Misses until it asks again.
    size_t drawn;              // Objects refilled since then.
    size_t spilled;            // And objects spilled. Both stop counting at a few thousand.
    _Atomic size_t taken;      // Slots up to here are a trim's. Inspection reads it too.
    struct tarn_shelf *marked; // Where a trim wants the objects, or NULL.
    uint64_t marked_before;    // The barrier that must run before a trim may take them.

    // The owner's alone.
    struct tarn_magazine *spares[TARN_SPARES]; // Small empty ones.
    size_t spare_count;
    struct tarn_local *neighbour; // The last cache that it asked to shrink.
    const void *last_stocked;     // For the double-put test of heavy objects.

    // The owner works here without `busy`, and other threads take from it.
    _Alignas(TARN_LINE) struct tarn_deque deque;
    struct tarn_stack emptied; // Large empty magazines.
    _Atomic size_t credits;    // Spare ones, kept from magazines that it took back.
    _Atomic size_t stocked;    // Objects pushed less popped, written by the owner alone,
    _Atomic size_t stolen;     // and objects stolen. Relaxed: statistics, which may wrap.

    struct tarn_shelf victim; // Its part of the older generation.

    // Seldom written.
    _Alignas(TARN_LINE) tarn_pool *pool;
    struct tarn_bank *bank; // Its place in the roster.
    unsigned place;
    _Atomic size_t capacity; // Its credits. With none it holds one, unless heavy. Under `busy`.
    size_t real_time;        // Unless 0, its capacity is fixed at this, and it never allocates.

    // Under the control lock.
    const void *thread; // Its owner; NULL for a handle, and while it is vacant.
    size_t seat;
    struct tarn_cache **slot; // The owner's thread-local pointer to it, if any.
    struct tarn_list link;    // In its thread's list, or the pool's vacant ones.
};

// Counted, so that a visitor can use it while the pool is destroyed. Under the control lock.
struct tarn_name {
    size_t users;
    char text[];
};

enum tarn_pool_state {
    TARN_POOL_OPEN,
    TARN_POOL_CLOSING, // A destroy is waiting for its pins, so trims leave it alone.
    TARN_POOL_DYING,   // The destroy is certain, so exiting threads leave their objects to it.
};

enum { TARN_QUARANTINE = 8 };

// How a diverted pool differs: see check.h. The flags never change.
struct tarn_checks {
    bool on;
    bool watched;  // The library made its objects' memory, so it may compare that,
    bool poisoned; // and a tool is there to poison it for.
    bool arrays;   // It is a size class.
    bool unpooled;
    // Written under the control lock. A census reads the count without it.
    _Atomic size_t quarantined;
    void *quarantine[TARN_QUARANTINE];
};

struct tarn_pool {
    // Read by gets and puts, and seldom written.
    struct tarn_impl_seats seats;
    tarn_pool_options options;                // With the defaults filled in.
    bool (*prepare)(void *object, void *ctx); // See tarn_declared_make.
    bool heavy;
    bool hitless;  // It is heavy, and there is no barrier: its caches never open.
    bool diverted; // To check.c.
    size_t start_ceiling;
    _Atomic size_t ceiling; // Relaxed, as are all counts: no data hangs on them.
    _Atomic size_t cached;  // The sum of capacities.
    _Atomic size_t claimants;
    _Atomic size_t locals;           // In the roster.
    _Atomic unsigned remembered;     // Quiet checks until the last turn-away is forgotten.
    struct tarn_bank *_Atomic banks; // The roster.

    _Alignas(TARN_LINE) _Atomic size_t room; // Credits that nobody holds.

    _Alignas(TARN_LINE) _Atomic uint64_t created;
    _Atomic uint64_t destroyed, turned_away, trimmed;
    _Atomic size_t peak;
    _Atomic int calling_back; // Creates and destroys in progress. Relaxed: see end_pool.

    struct tarn_shelf depot;  // Prewarmed objects, those of exited threads, and leftovers.
    struct tarn_shelf victim; // The rest of the older generation: see victim.h.
    struct tarn_rack rack;

    // Under the control lock.
    struct tarn_name *name;
    uint64_t id;
    uint32_t position;                   // In the registry.
    struct tarn_impl_declared *declared; // NULL for a run-time pool.
    const void *module;                  // That holds the declaration,
    void *module_hold;                   // and what keeps it loaded.
    struct tarn_list vacant;             // Locals without an owner.
    size_t owners;                       // Locals with one.
    enum tarn_pool_state state;
    size_t reserve;
    size_t idle_checks; // In a row.
    size_t condemned;   // Objects that a check has yet to destroy,
    size_t ageing;      // and to move to the victim.
    uint64_t turned_away_at_check;

    struct tarn_checks checks;
};

static inline struct tarn_local *tarn_local_of(struct tarn_cache *cache)
{
    return (struct tarn_local *)(void *)cache;
}

// The index of the newest slot. Without the flag, it is past TARN_CACHE_SLOTS_ during a trade.
static inline size_t tarn_local_top(const struct tarn_local *local)
{
    // Acquire: a trim goes on to read the slots.
    uintptr_t top = (uintptr_t)TARN_LOAD_ACQUIRE_(&local->cache.top);
    return (top - (uintptr_t)TARN_LOAD_RELAXED_(&local->slots)) / sizeof(void *);
}

static inline void tarn_local_set_top(struct tarn_local *local, size_t top)
{
    TARN_STORE_RELEASE_(&local->cache.top, &local->slots[top]);
}

// Lets puts hit until the cache holds `objects`.
static inline void tarn_local_set_limit(struct tarn_local *local, size_t objects)
{
    uintptr_t limit = objects ? (uintptr_t)&local->slots[objects] : 0;
    TARN_STORE_RELAXED_(&local->cache.limit, limit);
    TARN_STORE_RELAXED_(&local->cache.plain_limit, local->cache.reset ? 0 : limit);
}

// Lets tarn_impl_pop hit, or not.
static inline void tarn_local_set_floor(struct tarn_local *local, bool open)
{
    TARN_STORE_RELAXED_(&local->cache.floor, open ? (uintptr_t)local->slots : UINTPTR_MAX);
}

// Created less destroyed.
static inline size_t tarn_pool_live(tarn_pool *pool)
{
    // Acquire, and first: every destroy that is counted has its create counted too.
    uint64_t destroyed = atomic_load_explicit(&pool->destroyed, memory_order_acquire);
    return (size_t)(atomic_load_explicit(&pool->created, memory_order_relaxed) - destroyed);
}

// Reads a count.
static inline size_t tarn_count(_Atomic size_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

#endif

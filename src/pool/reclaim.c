// A hit takes no flag and runs no fence, yet a trim can empty the cache of a thread that sleeps:
//
// 1. Holding the cache's flag, the trim closes both bounds and marks the cache. It lets go again:
//    an owner that misses the flag has to use the shared tiers, or create.
// 2. It runs a barrier on every thread. Each hit reads its bound afresh, so from here on the owner
//    has at most one hit in flight, and all its earlier ones are visible.
// 3. Holding the flag again, and if the mark is still there, the trim reads `top` and takes every
//    object below the newest. The hit in flight touches only the newest slot or the one above it.
//
// The trim never writes `top` or a slot: it records how far it took. Only the owner reopens the
// bounds, under the flag, and one that finds the mark first hands the objects over itself. Without
// the barrier that is all that happens, so sleeping threads keep their caches.
//
// Of heavy objects, step 3 takes the newest too. Their floor never opens: a get lowers `top` and
// only then reads the limit. So either the trim sees the lower `top`, or the get sees the closed
// limit, and puts `top` back. Where there is no barrier their limit never opens either, so nothing
// hits, and step 1 takes them all.
#include "pool/reclaim.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "pool/ceiling.h"
#include "pool/census.h"
#include "pool/check_quarantine.h"
#include "pool/roster.h"
#include "pool/spares.h"
#include "pool/victim.h"

#include <string.h>

// Under the control lock. Marks carry a barrier's number, so that passes can interleave: none
// takes from a cache that another has marked since the last barrier.
static uint64_t barriers_run;
static bool barrier_wanted;

// The objects that a trim leaves in each cache.
static size_t kept_in(const tarn_pool *pool)
{
    return pool->heavy ? 0 : 1;
}

static void hand_over(struct tarn_local *local, struct tarn_shelf *shelf, size_t keep)
{
    tarn_pool *pool = local->pool;
    size_t taken = tarn_count(&local->taken);
    size_t n = tarn_excess(tarn_local_top(local), taken + keep);
    size_t credits = tarn_capacity_surrender(local);
    // The uncharged object, or one whose put overlapped an earlier check.
    credits += tarn_credits_take(pool, NULL, tarn_excess(n, credits));
    n = tarn_min(n, credits);
    while (n) {
        size_t load = tarn_min(n, TARN_LARGE_LOAD);
        struct tarn_magazine *magazine = tarn_magazine_load(pool, &local->slots[taken + 1], load);
        if (!magazine)
            break;
        taken += load;
        credits -= load;
        n -= load;
        atomic_store_explicit(&local->taken, taken, memory_order_relaxed);
        if (shelf == &pool->victim)
            tarn_victim_add(pool, local, magazine);
        else
            tarn_shelf_pack(shelf, &pool->rack, magazine);
    }
    // Those that found no magazine stay, and so do their credits.
    tarn_capacity_add(local, n);
    tarn_credits_give(pool, credits - n);
    local->marked = NULL;
    local->drawn = local->spilled = 0;
}

static void close_gap(struct tarn_local *local)
{
    size_t taken = tarn_count(&local->taken);
    size_t left = tarn_cached_in(local);
    void **slots = local->slots;
    memmove(&slots[1], &slots[1 + taken], left * sizeof *slots);
    tarn_local_set_top(local, left);
    atomic_store_explicit(&local->taken, 0, memory_order_relaxed);
}

void tarn_reclaim_own(struct tarn_local *local, struct tarn_shelf *shelf, size_t keep)
{
    tarn_spares_return(local);
    hand_over(local, shelf, keep);
    close_gap(local);
}

void tarn_reclaim_settle(struct tarn_local *local)
{
    if (local->marked)
        tarn_reclaim_own(local, local->marked, kept_in(local->pool));
    else
        close_gap(local);
}

static bool worth_closing(struct tarn_local *local)
{
    return local->claimant || tarn_count(&local->capacity) ||
           tarn_cached_in(local) > kept_in(local->pool);
}

void tarn_reclaim_close(tarn_pool *pool, struct tarn_shelf *shelf)
{
    tarn_quarantine_flush(pool, shelf);
    TARN_EACH_LOCAL (local, pool) {
        if (local->real_time || !tarn_local_try_lock(local))
            continue;
        if (worth_closing(local)) {
            tarn_local_set_floor(local, false);
            tarn_local_set_limit(local, 0);
            if (local->thread == tarn_this_thread()) {
                tarn_reclaim_own(local, shelf, kept_in(pool));
            } else if (pool->hitless) {
                hand_over(local, shelf, 0);
            } else if (!local->marked) {
                local->marked = shelf;
                local->marked_before = barriers_run + 1;
            }
            barrier_wanted |= local->marked != NULL;
        }
        tarn_local_unlock(local);
    }
}

void tarn_reclaim_barrier(bool allowed)
{
    if (barrier_wanted && allowed && tarn_os_barrier()) {
        barriers_run++;
        barrier_wanted = false;
    }
}

void tarn_reclaim_collect(tarn_pool *pool)
{
    if (pool->hitless)
        return;
    TARN_EACH_LOCAL (local, pool) {
        // An open cache has no mark, and its owner should not find the flag taken for nothing.
        if (TARN_LOAD_RELAXED_(&local->cache.limit) || !tarn_local_try_lock(local))
            continue;
        if (local->marked && local->marked_before <= barriers_run)
            hand_over(local, local->marked, kept_in(pool));
        tarn_local_unlock(local);
    }
}

void tarn_reclaim(tarn_pool *pool)
{
    bool barrier = tarn_settings_get().barrier;
    tarn_lock();
    tarn_reclaim_close(pool, &pool->depot);
    tarn_reclaim_barrier(barrier);
    tarn_reclaim_collect(pool);
    tarn_unlock();
}

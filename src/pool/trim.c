// A check destroys what its policy condemns of the victim, and then makes everything idle the
// victim. What it has yet to do is kept in the pool, under the control lock, so checks that overlap
// share the work, and none ages objects while another may still destroy. The lock is let go after
// every step, and for every callback.
#include "pool/trim.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "pool/ceiling.h"
#include "pool/census.h"
#include "pool/object.h"
#include "pool/reclaim.h"
#include "pool/registry.h"
#include "pool/spares.h"
#include "pool/stock.h"

// The objects or magazines that one step handles.
enum { STEP = 32 };

static size_t share_rounded_up(size_t n, double ratio)
{
    double exact = (double)n * ratio;
    size_t whole = (size_t)exact;
    return whole + ((double)whole < exact);
}

// Relaxed: only a hint. A check of all pools clears it as it starts.
static atomic_bool trim_worthwhile;

bool tarn_trim_worthwhile(void)
{
    return atomic_load_explicit(&trim_worthwhile, memory_order_relaxed);
}

// The idle objects that the policy always leaves.
static size_t least_idle(const tarn_pool *pool, const tarn_settings *settings)
{
    if (pool->options.trim == TARN_TRIM_NEVER)
        return SIZE_MAX;
    return pool->options.trim == TARN_TRIM_GENERATIONAL || pool->heavy ? 0 : settings->min_idle;
}

void tarn_trim_forget(void)
{
    atomic_store_explicit(&trim_worthwhile, false, memory_order_relaxed);
}

void tarn_trim_note_put(tarn_pool *pool)
{
    if (tarn_trim_worthwhile())
        return;
    tarn_settings settings = tarn_settings_get();
    if (tarn_pool_live(pool) > least_idle(pool, &settings))
        atomic_store_explicit(&trim_worthwhile, true, memory_order_relaxed);
}

// Whether gradual trimming takes a pool for idle. Each thread's newest object can never be
// trimmed, so those are left out: many threads must not make a pool seem busy.
static bool mostly_unused(tarn_pool *pool, size_t unused, struct tarn_census census,
                          const tarn_settings *settings)
{
    return (double)unused >
           (double)tarn_excess(tarn_pool_live(pool), census.filled) * settings->idle_ratio;
}

// At the end of a check: notes whether later ones would destroy anything, if nothing changed.
static void look_ahead(tarn_pool *pool, const tarn_settings *settings)
{
    struct tarn_census census = tarn_census(pool);
    size_t unused = census.idle - census.cached;
    if (unused && census.idle > tarn_max(least_idle(pool, settings), pool->reserve) &&
        (pool->options.trim == TARN_TRIM_GENERATIONAL ||
         mostly_unused(pool, unused, census, settings)))
        atomic_store_explicit(&trim_worthwhile, true, memory_order_relaxed);
}

// How many objects this check destroys.
static size_t judge(tarn_pool *pool, const tarn_settings *settings)
{
    if (pool->options.trim == TARN_TRIM_NEVER)
        return 0;
    struct tarn_census census = tarn_census(pool);
    size_t most = tarn_min(census.aged, tarn_excess(census.idle, pool->reserve));
    if (pool->options.trim == TARN_TRIM_GENERATIONAL)
        return most;

    bool idle = mostly_unused(pool, census.aged, census, settings);
    pool->idle_checks = idle ? tarn_min(pool->idle_checks + 1, settings->hysteresis) : 0;
    if (pool->idle_checks < settings->hysteresis)
        return 0;
    size_t beyond = tarn_excess(census.idle, least_idle(pool, settings));
    return tarn_min(most, share_rounded_up(beyond, settings->release_ratio));
}

static size_t destroy_condemned(tarn_pool *pool)
{
    void *objects[STEP];
    // Freeing one heavy object can cost as much as a whole step of light ones.
    size_t n =
        tarn_stock_take_aged(pool, objects, tarn_min(pool->condemned, pool->heavy ? 1 : STEP));
    pool->condemned = n ? pool->condemned - n : 0;
    tarn_objects_trim_pinned(pool, objects, n);
    return n;
}

// The objects in the depot and the deques.
static size_t young_objects(tarn_pool *pool)
{
    struct tarn_census census = tarn_census(pool);
    return census.idle - census.cached - census.aged;
}

// Ages no more than were there at the start, or a busy pool would keep a check going for ever.
static void age_some(tarn_pool *pool)
{
    for (size_t i = 0; i < STEP && pool->ageing; i++) {
        size_t n = tarn_stock_age(pool);
        pool->ageing = n ? tarn_excess(pool->ageing, n) : 0;
    }
}

static void step_pool(struct tarn_sweep *sweep, tarn_pool *pool, const tarn_settings *settings)
{
    if (sweep->stage == TARN_SWEEP_COLLECT) {
        tarn_reclaim_collect(pool);
        tarn_ceiling_check(pool);
        look_ahead(pool, settings);
        sweep->position++;
    } else if (sweep->stage == TARN_SWEEP_JUDGE) {
        pool->condemned = judge(pool, settings);
        sweep->stage = TARN_SWEEP_SHED;
    } else if (pool->condemned) {
        sweep->destroyed += destroy_condemned(pool);
    } else if (sweep->stage == TARN_SWEEP_SHED) {
        if (tarn_spares_shed(pool, STEP) < STEP) {
            pool->ageing = young_objects(pool);
            sweep->stage = TARN_SWEEP_AGE;
        }
    } else if (pool->ageing) {
        age_some(pool);
    } else {
        tarn_reclaim_close(pool, &pool->victim);
        sweep->stage = TARN_SWEEP_JUDGE;
        sweep->position++;
    }
}

// One step over the pools at positions `first` to `last`.
static void step(struct tarn_sweep *sweep, size_t first, size_t last, const tarn_settings *settings)
{
    size_t expected = sweep->position;
    tarn_pool *pool = tarn_registry_seek(&sweep->position);
    if (pool && sweep->position <= last) {
        // The pool that was half done has been destroyed.
        if (sweep->position != expected && sweep->stage != TARN_SWEEP_COLLECT)
            sweep->stage = TARN_SWEEP_JUDGE;
        step_pool(sweep, pool, settings);
    } else if (sweep->stage == TARN_SWEEP_COLLECT) {
        sweep->stage = TARN_SWEEP_DONE;
    } else {
        tarn_reclaim_barrier(settings->barrier);
        sweep->stage = TARN_SWEEP_COLLECT;
        sweep->position = first;
    }
}

static void run(struct tarn_sweep *sweep, size_t first, size_t last, int64_t deadline)
{
    tarn_settings settings = tarn_settings_get();
    do {
        tarn_lock();
        step(sweep, first, last, &settings);
        tarn_unlock();
    } while (sweep->stage != TARN_SWEEP_DONE &&
             (deadline == TARN_FOREVER || tarn_os_now() < deadline));
}

void tarn_sweep_run(struct tarn_sweep *sweep, int64_t deadline)
{
    if (sweep->stage == TARN_SWEEP_JUDGE && !sweep->position)
        tarn_trim_forget();
    run(sweep, 0, SIZE_MAX, deadline);
}

size_t tarn_trim_all(void)
{
    struct tarn_sweep sweep = {0};
    tarn_sweep_run(&sweep, TARN_FOREVER);
    return sweep.destroyed;
}

size_t tarn_pool_trim(tarn_pool *pool)
{
    struct tarn_sweep sweep = {.position = pool->position};
    run(&sweep, pool->position, pool->position, TARN_FOREVER);
    return sweep.destroyed;
}

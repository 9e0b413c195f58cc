// Trims take from the cache of thread 0 while it hits, takes slow paths or exits.
#include "pool/reclaim.h"
#include "base/lifecycle.h"
#include "support.h"

static struct tarn_local *cached;
static size_t trimmed;
static int retaken;

static void fill_cache(void)
{
    cycle(4);
    cycle(4);
    cached = tarn_local_of(TARN_POOL_CACHE_(tested));
    ALWAYS(tarn_local_top(cached) == 4);
}

static void take_seat(void)
{
    ALWAYS(!try_borrow());
}

static void setup(void)
{
    pool_open(16, TARN_TRIM_GENERATIONAL);
    model_as(0, fill_cache);
    model_as(1, take_seat);
}

static void cycle_three(void)
{
    cycle(3);
}

// Uses what was reclaimed, which the owner must not be using too.
static void retake(void)
{
    void *objects[3];
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        model_add(&retaken, (objects[i] = try_borrow()) != NULL);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        give_back(objects[i]);
}

static void trim_twice(void)
{
    trimmed = tarn_pool_trim(tested);
    trimmed += tarn_pool_trim(tested);
}

static void trim(void)
{
    tarn_pool_trim(tested);
}

// One pass against hits.

static void reclaim_and_retake(void)
{
    tarn_reclaim(tested);
    retake();
}

static void check_hits(void)
{
    SOMETIMES(retaken == 3);
    SOMETIMES(model_ran_on(1, "hand_over") && model_ran_on(0, "close_gap"));
    SOMETIMES(model_ran_on(0, "hand_over"));                                  // It found the mark.
    SOMETIMES(model_ran_on(0, "tarn_get_slow") && !model_ran_on(0, "leave")); // It missed the flag.
    pool_close();
}

SCENARIO(reclaim_hits) = {setup, {cycle_three, reclaim_and_retake}, check_hits, 2, 3};

// Two passes overlap: the first collects after the second has closed, but before its barrier.

static void close_caches(void)
{
    tarn_reclaim_close(tested, &tested->depot);
}

static void barrier(void)
{
    tarn_reclaim_barrier(true);
}

static void collect(void)
{
    tarn_reclaim_collect(tested);
}

static bool declined;

static void overlapping_passes(void)
{
    void (*const steps[])(void) = {close_caches, barrier, close_caches, collect, barrier, collect};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        tarn_lock();
        steps[i]();
        if (i == 3 && tarn_local_try_lock(cached)) {
            declined = cached->marked;
            tarn_local_unlock(cached);
        }
        tarn_unlock();
    }
}

static void cycle_twice(void)
{
    cycle(2);
    cycle(2);
}

static void check_overlap(void)
{
    SOMETIMES(declined && model_ran_on(1, "hand_over"));
    retake();
    pool_close();
}

SCENARIO(reclaim_overlap) = {setup, {cycle_twice, overlapping_passes}, check_overlap, 2, 4};

// Whole checks, which destroy, against an owner that spills and refills.

static void cycle_five(void)
{
    cycle(5);
}

static void check_passes(void)
{
    SOMETIMES(trimmed >= 3);
    SOMETIMES(model_ran_on(0, "tarn_reclaim_settle") && model_ran_on(0, "tarn_deque_push"));
    SOMETIMES(model_ran_on(1, "tarn_deque_steal"));
    // The owner got back from the victim all that a pass had taken.
    SOMETIMES(model_ran_on(1, "hand_over") && tarn_pool_inspect(tested).created == 5);
    pool_close();
}

static void check_trims(void)
{
    SOMETIMES(model_ran_on(1, "dispose"));
    SOMETIMES(model_ran_on(2, "dispose"));
    SOMETIMES(model_ran_on(0, "hand_over") && model_ran_on(2, "hand_over"));
    pool_close();
}

static void cycle_two(void)
{
    cycle(2);
}

SCENARIO(reclaim_passes) = {setup, {cycle_five, trim_twice}, check_passes, 1, 2};
SCENARIO(reclaim_trims) = {setup, {cycle_two, trim, trim}, check_trims, 1, 2};

// The owner trades its cache's array with magazines, while a pass takes from one or the other.

static void cycle_seven(void)
{
    cycle(7);
}

static void setup_trade(void)
{
    setup();
    model_as(0, cycle_seven);
}

static void check_trade(void)
{
    SOMETIMES(retaken == 3 && model_ran_on(0, "trade_arrays") && model_ran_on(1, "hand_over"));
    SOMETIMES(model_ran_on(0, "trade_arrays") && model_ran_on(1, "tarn_deque_steal"));
    pool_close();
}

SCENARIO(reclaim_trade) = {setup_trade, {cycle_seven, reclaim_and_retake}, check_trade, 1, 2};

// Bulk calls, which move many objects under the flag.

static void move_in_bulk(void)
{
    void *objects[8];
    ALWAYS(tarn_pool_get_many(tested, objects, COUNT_OF(objects)) == COUNT_OF(objects));
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        disown(own(objects[i]));
    tarn_pool_put_many(tested, objects, COUNT_OF(objects));
}

static void clear(void)
{
    trimmed = tarn_pool_clear(tested);
}

static void check_bulk(void)
{
    SOMETIMES(trimmed && model_ran_on(0, "end_run") && model_ran_on(1, "hand_over"));
    pool_close();
}

SCENARIO(reclaim_bulk) = {setup, {move_in_bulk, clear}, check_bulk, 1, 2};

// Heavy objects, of which a trim takes the newest too: from under hits, or, where there is no
// barrier, from a cache that has none.

static void form_habit(void)
{
    for (int i = 0; i < 40; i++)
        cycle(2);
    ALWAYS(tarn_local_top(tarn_local_of(TARN_POOL_CACHE_(tested))) == 2);
}

static void setup_heavy(void)
{
    pool_open_with((tarn_pool_options){.size = TARN_HEAVY_ + 1, .trim = TARN_TRIM_GENERATIONAL});
    model_as(0, form_habit);
    model_as(1, take_seat);
}

static void check_heavy(void)
{
    SOMETIMES(retaken == 2 && model_ran_on(1, "hand_over") && model_ran_on(0, "close_gap"));
    SOMETIMES(retaken == 2 && !model_ran_on(0, "refill_and_pop")); // All four calls hit.
    pool_close();
}

static void setup_hitless(void)
{
    ALWAYS(tarn_settings_parse("TARN_BARRIER", "off"));
    setup_heavy();
}

static void check_hitless(void)
{
    SOMETIMES(trimmed == 2 && model_ran_on(0, "tarn_object_create"));
    ALWAYS(!model_ran("tarn_os_barrier"));
    pool_close();
}

SCENARIO(reclaim_heavy) = {setup_heavy, {cycle_two, reclaim_and_retake}, check_heavy, 2, 3};
SCENARIO(reclaim_hitless) = {setup_hitless, {cycle_two, trim_twice}, check_hitless, 2, 3};

// The owner exits during a pass, and a new thread may take over its cache.

static void hit_and_exit(void)
{
    cycle(1);
    model_thread_exit();
}

static void check_exit(void)
{
    SOMETIMES(model_ran_on(1, "hand_over") && model_ran_on(0, "tarn_local_release"));
    SOMETIMES(!model_ran_on(2, "make_local"));
    SOMETIMES(model_ran_on(2, "make_local"));
    pool_close();
}

SCENARIO(reclaim_exit) = {setup, {hit_and_exit, trim, cycle_two}, check_exit, 1, 2};

// The pool is destroyed while its user exits, with an object too many, and all pools are trimmed.

static void fill_ceiling(void)
{
    cycle(3);
    tarn_pool_trim(tested);
}

static void setup_destroy(void)
{
    pool_open(1, TARN_TRIM_GENERATIONAL);
    model_as(0, fill_ceiling);
}

static void trim_all(void)
{
    tarn_trim_all();
}

static void destroy(void)
{
    ALWAYS(tarn_pool_destroy(tested) == 0);
}

static void check_destroy(void)
{
    SOMETIMES(model_ran_on(2, "tarn_os_wait") && model_ran_on(0, "dispose"));
    SOMETIMES(model_ran_on(2, "tarn_os_wait") && model_ran_on(1, "dispose"));
}

SCENARIO(reclaim_destroy) = {
    setup_destroy, {model_thread_exit, trim_all, destroy}, check_destroy, 2, 3};

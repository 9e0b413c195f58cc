// Threads stamp each object that they hold, while others trim without pause. An object with two
// owners, or destroyed while held, fails at once; one that is lost fails at the end.
#include "check.h"
#include "support/pools.h"
#include "support/random.h"
#include "support/sanitizer.h"

enum {
    WORKERS = 3,
    HAND = 600,
    MAILBOXES = 64,
    STEPS = UNDER_TSAN || UNDER_EMULATION ? 1500 : 24000
};

typedef struct {
    tarn_pool *pool;
    size_t most; // That a worker gets in one step.
    bool clearing;
    counter workers, finished;
    _Atomic(void *) mailboxes[MAILBOXES]; // Objects change threads through these.
} arena;

static size_t take(arena *self, tarn_cache *cache, size_t route, void **hand, size_t n)
{
    if (route == 0)
        return tarn_pool_get_many(self->pool, hand, n);
    for (size_t i = 0; i < n; i++) {
        hand[i] = route == 1   ? tarn_cache_get(cache)
                  : route == 2 ? tarn_pool_try_get(self->pool)
                               : tarn_pool_get(self->pool);
        if (!hand[i])
            return i;
    }
    return n;
}

static void give(arena *self, tarn_cache *cache, size_t route, void **hand, size_t n)
{
    if (route == 0) {
        tarn_pool_put_many(self->pool, hand, n);
        return;
    }
    for (size_t i = 0; i < n; i++) {
        if (route == 1)
            tarn_cache_put(cache, hand[i]);
        else if (route != 2 || !hand[i] || !tarn_cache_try_put(cache, hand[i]))
            tarn_pool_put(self->pool, hand[i]);
    }
}

static void work(void *ctx)
{
    arena *self = ctx;
    size_t me = counter_add(&self->workers, 1) + 1;
    uint64_t seed = me;
    tarn_cache *cache = tarn_cache_open(self->pool, me == 1 ? 2 : 0);
    CHECK(cache);
    void *hand[HAND];
    for (int step = 0; step < STEPS; step++) {
        size_t n = 1 + random_below(&seed, 1 + random_below(&seed, self->most));
        n = take(self, cache, random_below(&seed, 6), hand, n);
        for (size_t i = 0; i < n; i++)
            item_claim(hand[i], me);
        for (size_t i = 0; i < n; i++)
            item_unclaim(hand[i], me);
        if (n != 0 && random_below(&seed, 8) == 0)
            hand[0] = atomic_exchange_explicit(&self->mailboxes[random_below(&seed, MAILBOXES)],
                                               hand[0], memory_order_acq_rel);
        give(self, cache, random_below(&seed, 6), hand, n);
    }
    tarn_cache_close(cache);
    counter_add(&self->finished, 1);
}

static void reap(void *ctx)
{
    arena *self = ctx;
    for (size_t pass = 1; counter_read(&self->finished) < WORKERS; pass++) {
        if (self->clearing && pass % 3 == 0)
            tarn_pool_clear(self->pool);
        else if (self->clearing && pass % 7 == 0)
            tarn_pool_reserve(self->pool, pass % 20);
        else
            tarn_trim_all();
        tarn_pool_info info = tarn_pool_inspect(self->pool);
        CHECK_LE(info.in_use, info.created); // Close to exact, and so never wrapped around.
    }
}

static void stress(tarn_pool_options options, size_t most, bool clearing)
{
    census seen = {0};
    arena self = {.pool = item_pool(&seen, options), .most = most, .clearing = clearing};
    actor *threads[WORKERS + 1];
    for (size_t t = 0; t < COUNT_OF(threads); t++) {
        threads[t] = actor_start();
        actor_begin(threads[t], t < WORKERS ? work : reap, &self);
    }
    if (clearing)
        reap(&self);
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        actor_wait(threads[t]);
    for (size_t i = 0; i < MAILBOXES; i++)
        tarn_pool_put(self.pool, atomic_load_explicit(&self.mailboxes[i], memory_order_acquire));
    tarn_pool_info info = tarn_pool_inspect(self.pool);
    CHECK_LE(info.idle, info.ceiling + 2 * info.caches);
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        actor_stop(threads[t]);

    // The races left the ceiling's books right: an emptied pool takes exactly that many again.
    tarn_pool_reserve(self.pool, 0);
    tarn_pool_clear(self.pool);
    CHECK_EQ(idle_in(self.pool), 0);
    burst(self.pool, 2 * tarn_pool_inspect(self.pool).ceiling);
    info = tarn_pool_inspect(self.pool);
    CHECK_LE(info.idle, info.ceiling + 1);
    CHECK(!info.fixed || info.idle >= info.ceiling);
    item_pool_end(self.pool, &seen);
}

TEST(hits_race_trims)
{
    stress((tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL}, 40, false);
}

TEST(deep_bursts_race_trims)
{
    stress((tarn_pool_options){.reset = item_reset, .max_idle = 1000}, HAND, false);
}

TEST(two_threads_trim_and_clear_at_once)
{
    stress((tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL}, 200, true);
}

TEST(a_tiny_ceiling_overflows_all_the_time)
{
    stress((tarn_pool_options){.max_idle = 7, .trim = TARN_TRIM_GENERATIONAL}, 20, true);
}

TEST(large_objects_meet_in_the_shared_tiers)
{
    stress((tarn_pool_options){.size = LARGE_SIZE, .max_idle = 64}, 40, false);
}

TEST(owners_hand_over_without_the_barrier)
{
    CHECK(tarn_settings_parse("TARN_BARRIER", "0"));
    stress((tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL}, 100, true);
}

static void fill_the_ceiling(void *ctx)
{
    arena *self = ctx;
    while (!counter_read(&self->finished))
        burst(self->pool, self->most);
}

TEST(a_handle_that_fits_opens_while_others_fill_the_ceiling)
{
    CHECK(tarn_settings_parse("TARN_START_CEILING", "8"));
    for (size_t max_idle = 0; max_idle <= 8; max_idle += 8) {
        census seen = {0};
        arena self = {.pool = item_pool(&seen, (tarn_pool_options){.max_idle = max_idle}),
                      .most = 12};
        actor *rival = actor_start();
        actor_begin(rival, fill_the_ceiling, &self);
        CHECK_SOON(counter_read(&seen.destroyed));
        for (size_t round = 0; round < STEPS / 100; round++) {
            tarn_cache *cache = tarn_cache_open(self.pool, 1 + round % 8);
            CHECK(cache);
            tarn_cache_close(cache);
        }
        counter_set(&self.finished, 1);
        actor_stop(rival);
        tarn_pool_info info = tarn_pool_inspect(self.pool);
        CHECK_LE(info.idle, info.ceiling);
        item_pool_end(self.pool, &seen);
    }
}

static census duel_seen;
static counter duel_over;

TARN_POOL(duel, item, .create = item_create, .destroy = item_destroy, .ctx = &duel_seen,
          .trim = TARN_TRIM_GENERATIONAL);

static void hit_until_over(void *ctx)
{
    (void)ctx;
    while (!counter_read(&duel_over)) {
        item *hand[4];
        for (size_t i = 0; i < 4; i++)
            item_claim(hand[i] = duel_get(), 1);
        for (size_t i = 0; i < 4; i++) {
            item_unclaim(hand[i], 1);
            duel_put(hand[i]);
        }
    }
}

// Two threads and nothing but hits, so that nearly every reclaim meets a call in flight.
TEST(reclaiming_never_takes_what_a_hit_is_moving)
{
    counter_set(&duel_over, 0);
    actor *owner = actor_start();
    actor_begin(owner, hit_until_over, NULL);
    CHECK_SOON(idle_in(duel_pool()) > 1);
    size_t reclaimed = 0;
    for (int pass = 0; pass < 2 * STEPS || reclaimed == 0; pass++)
        reclaimed += tarn_pool_clear(duel_pool());
    counter_set(&duel_over, 1);
    actor_stop(owner);
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(counter_read(&duel_seen.destroyed), counter_read(&duel_seen.created));
}

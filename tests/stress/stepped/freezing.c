// One thread is frozen at each instruction of its gets, puts and trims, the first few times that it
// comes there. Each time, another thread's gets and puts must finish, with objects of their own.
#include "check.h"
#include "pool/deque.h"
#include "pool/reclaim.h"
#include "pool/stock.h"
#include "stepper.h"
#include "support/pools.h"
#include "support/random.h"
#include <unistd.h>

enum { FREEZES_AT_A_PLACE = 2, MOST = 48, ROUNDS = 5 };

static unsigned char *freezes; // By offset.

typedef struct {
    tarn_pool *pool;
    actor *other;
    uint64_t seed;
} scene;

static void stamp_burst(tarn_pool *pool, size_t n, size_t owner, bool at_once)
{
    void *objects[MOST];
    size_t got = at_once ? tarn_pool_get_many(pool, objects, n) : 0;
    while (got < n)
        objects[got++] = tarn_pool_get(pool);
    for (size_t i = 0; i < n; i++)
        item_claim(objects[i], owner);
    for (size_t i = 0; i < n; i++)
        item_unclaim(objects[i], owner);
    if (at_once)
        tarn_pool_put_many(pool, objects, n);
    else
        while (got)
            tarn_pool_put(pool, objects[--got]);
}

static void carry_on(void *ctx)
{
    scene *self = ctx;
    size_t n = 1 + random_below(&self->seed, MOST);
    stamp_burst(self->pool, n, 2, n % 2);
}

static bool freeze(size_t offset, void *ctx)
{
    scene *self = ctx;
    if (freezes[offset] < FREEZES_AT_A_PLACE) {
        freezes[offset]++;
        alarm(60);
        actor_run(self->other, carry_on, self);
    }
    return true;
}

static void work_and_trim(void *ctx)
{
    tarn_pool *pool = ((scene *)ctx)->pool;
    for (size_t round = 0; round < ROUNDS; round++) {
        stamp_burst(pool, round ? 16 : MOST, 1, round % 2);
        tarn_pool_discard(pool, tarn_pool_try_get(pool));
        if (round % 3)
            tarn_pool_trim(pool);
    }
    tarn_trim_all();
    tarn_cache *cache = tarn_cache_open(pool, 0);
    tarn_cache_put(cache, tarn_cache_get(cache));
    item *object = tarn_cache_get(cache);
    if (!tarn_cache_try_put(cache, object))
        tarn_pool_discard(pool, object);
    (object = tarn_cache_get(cache))->broken = true;
    tarn_cache_put(cache, object);
    tarn_cache_close(cache);
    tarn_pool_reserve(pool, 3);
    tarn_pool_clear(pool);
}

static void trim_once(void *pool)
{
    tarn_pool_trim(pool);
}

static void freeze_everywhere(tarn_pool_options options)
{
    census seen = {0};
    scene self = {.pool = item_pool(&seen, options), .other = actor_start()};
    actor_run(self.other, carry_on, &self); // A first use may lock.
    // It starts with a cache that another thread's trim has taken from.
    burst(self.pool, 8);
    actor_run(self.other, trim_once, self.pool);
    step_through(work_and_trim, freeze, &self);
    actor_stop(self.other);
    item_pool_end(self.pool, &seen);
}

#define CHECK_REACHED(function) CHECK(freezes[offset_of((void (*)(void))(function))])

TEST(gets_and_puts_finish_wherever_another_thread_is_frozen)
{
    freezes = calloc(code_size(), 1);
    CHECK(freezes);
    freeze_everywhere((tarn_pool_options){.max_idle = 120, .trim = TARN_TRIM_GENERATIONAL});
    freeze_everywhere((tarn_pool_options){.size = LARGE_SIZE, .max_idle = 200});
    freeze_everywhere((tarn_pool_options){.reset = item_reset, .max_idle = 8});
    CHECK(tarn_settings_parse("TARN_START_CEILING", "8"));
    freeze_everywhere((tarn_pool_options){0});
    alarm(0);

    CHECK_REACHED(tarn_deque_push);
    CHECK_REACHED(tarn_deque_pop);
    CHECK_REACHED(tarn_deque_steal);
    CHECK_REACHED(tarn_shelf_push);
    CHECK_REACHED(tarn_shelf_pop);
    CHECK_REACHED(tarn_stock_take_aged);
    CHECK_REACHED(tarn_reclaim_settle);
    CHECK_REACHED(tarn_reclaim_collect);
    size_t places = 0;
    for (size_t offset = 0; offset < code_size(); offset++)
        places += freezes[offset] != 0;
    (void)printf("frozen at %zu different instructions\n", places);
    free(freezes);
}

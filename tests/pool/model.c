// Random calls from several threads, one at a time, with the promises checked after each.
#include "check.h"
#include "support/pools.h"
#include "support/random.h"

enum { THREADS = 3, MOST_HELD = 2000 };

typedef struct {
    census seen;
    tarn_pool *pool;
    uint64_t seed;
    void *held[MOST_HELD];
    size_t count;
    size_t ceiling; // Before the latest call.
    size_t just_reserved;
} model;

static void get_some(model *self, size_t n)
{
    for (; n != 0 && self->count < MOST_HELD; n--)
        item_claim(self->held[self->count++] = tarn_pool_get(self->pool), 1);
}

static void give_some(model *self, size_t n, void (*give)(tarn_pool *, void *))
{
    for (; n != 0 && self->count != 0; n--) {
        item_unclaim(self->held[--self->count], 1);
        give(self->pool, self->held[self->count]);
    }
}

static void check_promises(model *self)
{
    tarn_pool_info info = tarn_pool_inspect(self->pool);
    CHECK_EQ(info.in_use, self->count);
    CHECK_EQ(info.created, counter_read(&self->seen.created));
    CHECK_EQ(info.destroyed, counter_read(&self->seen.destroyed));
    CHECK_EQ(info.idle, info.created - info.destroyed - info.in_use);
    CHECK_LE(info.idle, info.ceiling + info.caches);
    if (info.ceiling > self->ceiling)
        CHECK_LE(info.ceiling, 4 * (self->count + self->just_reserved));
    self->ceiling = info.ceiling;
    self->just_reserved = 0;
}

static void check_a_trim(model *self)
{
    tarn_pool_info before = tarn_pool_inspect(self->pool);
    size_t destroyed = tarn_pool_trim(self->pool);
    CHECK_EQ(idle_in(self->pool), before.idle - destroyed);
    CHECK(destroyed == 0 || before.idle - destroyed >= before.reserve);
    CHECK(destroyed == 0 || before.trim != TARN_TRIM_NEVER);
}

static void take_steps(void *ctx)
{
    model *self = ctx;
    for (int step = 0; step < 10; step++) {
        size_t n = random_below(&self->seed, (size_t)2 << random_below(&self->seed, 9));
        size_t choice = random_below(&self->seed, 40);
        if (choice < 14) {
            get_some(self, n);
        } else if (choice < 30) {
            give_some(self, n, tarn_pool_put);
        } else if (choice < 37) {
            check_a_trim(self);
        } else if (choice == 37) {
            give_some(self, n, tarn_pool_discard);
        } else if (choice == 38) {
            size_t idle = tarn_pool_reserve(self->pool, n);
            CHECK_EQ(idle, idle_in(self->pool));
            CHECK(idle >= n || idle >= tarn_pool_inspect(self->pool).ceiling || !HAS_BARRIER);
            self->just_reserved = n;
        } else {
            tarn_pool_clear(self->pool);
            CHECK(idle_in(self->pool) < THREADS || !HAS_BARRIER);
        }
        check_promises(self);
    }
}

TEST(figures_and_bounds_hold_after_every_call)
{
    const size_t ceilings[] = {0, 0, 1, 5, 300};
    for (size_t seed = 0; seed < 30; seed++) {
        model self = {.seed = seed, .ceiling = SIZE_MAX};
        self.pool = item_pool(&self.seen, (tarn_pool_options){.size = seed % 2 ? LARGE_SIZE : 0,
                                                              .trim = (tarn_trim_policy)(seed % 3),
                                                              .max_idle = ceilings[seed % 5]});
        actor *threads[THREADS];
        for (size_t t = 0; t < THREADS; t++)
            threads[t] = actor_start();
        for (int turn = 0; turn < 100; turn++) {
            actor **thread = &threads[random_below(&self.seed, THREADS)];
            actor_run(*thread, take_steps, &self);
            if (random_below(&self.seed, 10) == 0) {
                actor_stop(*thread);
                *thread = actor_start();
                check_promises(&self);
            }
        }
        give_some(&self, MOST_HELD, tarn_pool_put);
        for (size_t t = 0; t < THREADS; t++)
            actor_stop(threads[t]);
        item_pool_end(self.pool, &self.seen);
    }
}

// When create, reset and destroy run, and what they may do.
#include "check.h"
#include "support/misuse.h"
#include "support/pools.h"

TEST(reset_runs_once_in_every_put)
{
    const size_t sizes[] = {0, LARGE_SIZE};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        census seen = {0};
        tarn_pool *pool =
            item_pool(&seen, (tarn_pool_options){.size = sizes[s], .reset = item_reset});
        burst(pool, 1000); // Hits, misses and turn-aways.
        CHECK_EQ(counter_read(&seen.resets), 1000);
        void *objects[300];
        CHECK_EQ(tarn_pool_get_many(pool, objects, 300), 300);
        tarn_pool_put_many(pool, objects, 300);
        CHECK_EQ(counter_read(&seen.resets), 1300);
        item_pool_end(pool, &seen);
    }
}

TEST(an_object_that_reset_refuses_is_destroyed)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.reset = item_reset});
    void *objects[90];
    CHECK_EQ(tarn_pool_get_many(pool, objects, 90), 90);
    for (size_t i = 0; i < 90; i += 3)
        ((item *)objects[i])->broken = true;
    for (size_t i = 0; i < 45; i++)
        tarn_pool_put(pool, objects[i]);
    tarn_pool_put_many(pool, objects + 45, 45);
    CHECK_EQ(counter_read(&seen.destroyed), 30);
    CHECK_EQ(tarn_pool_inspect(pool).turned_away, 0);

    CHECK_EQ(tarn_pool_get_many(pool, objects, 90), 90);
    for (size_t i = 0; i < 90; i++)
        CHECK(!((item *)objects[i])->broken);
    tarn_pool_put_many(pool, objects, 90);
    item_pool_end(pool, &seen);
}

static void count_call(void *object, void *calls)
{
    CHECK(object);
    ++*(size_t *)calls;
}

TEST(without_create_the_pool_frees_after_destroy)
{
    size_t calls = 0;
    tarn_pool *pool =
        tarn_pool_create(&(tarn_pool_options){.size = 32, .destroy = count_call, .ctx = &calls});
    burst(pool, 400);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(calls, 400);
}

static tarn_pool *own;
static bool nested;

// Uses the callback's own pool, and makes every call that takes the library's lock.
static void call_everything(void)
{
    if (nested)
        return;
    nested = true;
    tarn_pool *other = plain_pool(8, TARN_TRIM_GRADUAL);
    burst(other, 3);
    tarn_pool_trim(other);
    CHECK_EQ(tarn_pool_destroy(other), 0);
    if (own) {
        burst(own, 3);
        tarn_pool_trim(own);
        CHECK_GE(tarn_pool_inspect(own).created, 3);
    }
    CHECK_GE(totals_of(NULL).pools, own != NULL);
    nested = false;
}

static void *busy_create(void *ctx)
{
    call_everything();
    return item_create(ctx);
}

static bool busy_reset(void *object, void *ctx)
{
    call_everything();
    return item_reset(object, ctx);
}

static void busy_destroy(void *object, void *ctx)
{
    call_everything();
    item_destroy(object, ctx);
}

TEST(callbacks_may_call_any_pool)
{
    for (int which = 0; which < 3; which++) {
        census seen = {0};
        tarn_pool *pool = own = tarn_pool_create(&(tarn_pool_options){
            .create = which == 0 ? busy_create : item_create,
            .reset = which == 1 ? busy_reset : item_reset,
            .destroy = which == 2 ? busy_destroy : item_destroy,
            .ctx = &seen,
            .max_idle = 16,
        });
        burst(pool, 100);
        on_new_thread(small_burst, pool);
        tarn_pool_reserve(pool, 12);
        tarn_pool_reserve(pool, 0);
        trim_times(pool, 5);
        tarn_pool_clear(pool);
        burst(pool, 10);
        own = NULL;
        item_pool_end(pool, &seen);
    }
}

typedef struct link {
    struct link *next;
} link;

static void put_next(void *object, void *pool)
{
    tarn_pool_put(*(tarn_pool **)pool, ((link *)object)->next);
}

TEST(an_idle_object_may_hold_one_of_another_pool)
{
    static tarn_pool *inner;
    inner = plain_pool(sizeof(link), TARN_TRIM_GRADUAL);
    tarn_pool *outer = tarn_pool_create(
        &(tarn_pool_options){.size = sizeof(link), .destroy = put_next, .ctx = &inner});
    link *holder = tarn_pool_get(outer);
    holder->next = tarn_pool_get(inner);
    tarn_pool_put(outer, holder);
    CHECK_EQ(tarn_pool_destroy(inner), 1);
    CHECK_EQ(tarn_pool_destroy(outer), 0);
    CHECK_EQ(tarn_pool_destroy(inner), 0);
}

static void destroy_own_pool(void *object, void *ctx)
{
    item_destroy(object, ctx);
    CHECK(tarn_pool_destroy(own) != 0);
}

TEST(a_callback_that_destroys_its_own_pool_is_refused)
{
    misuse_log log;
    misuse_record(&log);
    census seen = {0};
    tarn_pool *pool = own = item_pool(
        &seen, (tarn_pool_options){.name = "own", .size = LARGE_SIZE, .destroy = destroy_own_pool});
    burst(pool, 1);
    CHECK_EQ(trim_times(pool, 3), 1);
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "own");
    burst(pool, 1);
    CHECK_EQ(tarn_pool_clear(pool), 1);
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "own");
    tarn_pool_discard(pool, tarn_pool_get(pool));
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "own");
    burst(pool, 1);
    item_pool_end(pool, &seen);
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "own");
}

static void *create_and_destroy_own_pool(void *ctx)
{
    CHECK(tarn_pool_destroy(own) != 0);
    return item_create(ctx);
}

TEST(a_create_that_destroys_its_own_pool_is_refused)
{
    misuse_log log;
    misuse_record(&log);
    census seen = {0};
    own = tarn_pool_create(&(tarn_pool_options){.name = "own",
                                                .create = create_and_destroy_own_pool,
                                                .destroy = item_destroy,
                                                .ctx = &seen});
    burst(own, 1);
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "own");
    item_pool_end(own, &seen);
}

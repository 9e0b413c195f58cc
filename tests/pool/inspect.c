// A pool's figures, and the walk over all pools.
#include "check.h"
#include "support/pools.h"

TEST(every_figure_is_exact_at_rest)
{
    char name[] = "figures";
    census seen = {0};
    tarn_pool *pool = item_pool(
        &seen,
        (tarn_pool_options){.name = name, .size = 100, .max_idle = 10, .trim = TARN_TRIM_NEVER});
    name[0] = 'X';
    burst(pool, 30);
    size_t kept = tarn_pool_clear(pool);
    CHECK_EQ(tarn_pool_reserve(pool, 6), 6);
    tarn_pool_discard(pool, tarn_pool_get(pool));
    void *out = tarn_pool_get(pool);

    tarn_pool_info info = tarn_pool_inspect(pool);
    CHECK_STR(info.name, "figures");
    CHECK(info.size == 100 && info.ceiling == 10 && info.fixed && info.trim == TARN_TRIM_NEVER);
    CHECK(info.idle == 4 && info.in_use == 1 && info.bytes == 500);
    CHECK(info.created == 36 && info.destroyed == 31);
    CHECK(info.trimmed == kept && info.turned_away == 30 - kept);
    CHECK(info.peak == 30 && info.reserve == 6 && info.caches == 1);
    tarn_pool_put(pool, out);
    item_pool_end(pool, &seen);
}

TEST(byte_totals_pass_4_gib_and_saturate)
{
    const size_t weights[] = {(size_t)1 << 30, PTRDIFF_MAX - 4095};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        census seen = {0};
        tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.size = weights[i], .max_idle = 5});
        CHECK_EQ(tarn_pool_reserve(pool, 5), 5);
        uint64_t weight = weights[i];
        CHECK_EQ(tarn_pool_inspect(pool).bytes, weight > UINT64_MAX / 5 ? UINT64_MAX : 5 * weight);
        item_pool_end(pool, &seen);
    }
}

TEST(a_visit_sees_each_pool_once)
{
    tarn_pool *pools[100];
    for (size_t i = 0; i < 100; i++)
        pools[i] = tarn_pool_create(&(tarn_pool_options){.name = i ? "twin" : NULL, .size = 8});
    CHECK(tarn_pool_inspect(pools[0]).name);
    CHECK_EQ(totals_of("twin").pools, 99);
    for (size_t i = 0; i < 100; i++) {
        CHECK_EQ(totals_of(NULL).pools, 100 - i);
        CHECK_EQ(tarn_pool_destroy(pools[i * 37 % 100]), 0);
    }
    void *array = tarn_array_rent(1000);
    CHECK_EQ(totals_of(NULL).bytes, 1024);
    tarn_array_return(array, 1000);
}

static void destroy_all(const tarn_pool_info *info, void *ctx)
{
    tarn_pool **pools = ctx;
    for (size_t i = 0; i < 5; i++) {
        CHECK_EQ(tarn_pool_destroy(pools[i]), 0);
        pools[i] = NULL;
    }
    CHECK_STR(info->name, "doomed");
}

TEST(a_visitor_may_destroy_pools_even_the_one_that_it_is_shown)
{
    tarn_pool *pools[5];
    for (size_t i = 0; i < 5; i++)
        pools[i] = tarn_pool_create(&(tarn_pool_options){.name = "doomed", .size = 8});
    tarn_pools_visit(destroy_all, pools);
    CHECK_EQ(totals_of(NULL).pools, 0);
}

static void churn_pools(void *done)
{
    for (int i = 0; i < 2000; i++) {
        tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = "brief", .size = 8});
        small_burst(pool);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
    counter_set(done, 1);
}

TEST(a_lasting_pool_is_seen_while_others_come_and_go)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = "lasting", .size = 8});
    counter done = 0;
    actor *churner = actor_start();
    actor_begin(churner, churn_pools, &done);
    do {
        CHECK_EQ(totals_of("lasting").pools, 1);
    } while (!counter_read(&done));
    actor_stop(churner);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

// Options that make no sense, sizes that overflow, and a constructor that fails.
#include "check.h"
#include "support/pools.h"

TEST(bad_options_are_refused_with_the_reason)
{
    const struct {
        tarn_pool_options options;
        int error;
        const char *reason;
    } cases[] = {
        {{.name = "empty"}, EINVAL, "size"},
        {{.size = 8, .align = 3}, EINVAL, "align"},
        {{.size = 8, .align = SIZE_MAX}, EINVAL, "align"},
        {{.create = item_create}, EINVAL, "destroy"},
        {{.size = 8, .trim = (tarn_trim_policy)3}, EINVAL, "trim"},
        {{.size = 8, .trim = (tarn_trim_policy)-1}, EINVAL, "trim"},
        {{.size = 8, .reserved_ = {0, 0, 0, 1}}, EINVAL, "reserved"},
        {{.size = SIZE_MAX}, EOVERFLOW, "size"},
        {{.size = SIZE_MAX - 100, .align = 4096}, EOVERFLOW, "size"},
        {{.size = PTRDIFF_MAX}, EOVERFLOW, "size"},
        {{.size = 1, .align = SIZE_MAX / 2 + 1}, EOVERFLOW, "size"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_FAILS(tarn_pool_create(&cases[i].options), cases[i].error);
        CHECK(strstr(tarn_last_error(), cases[i].reason));
    }
    CHECK_FAILS(tarn_pool_create(NULL), EINVAL);
    CHECK_EQ(totals_of(NULL).pools, 0);
}

static void fail_another_way(void *ctx)
{
    (void)ctx;
    CHECK(tarn_last_error());
    CHECK(!tarn_pool_create(&(tarn_pool_options){.create = item_create}));
}

TEST(the_last_error_is_the_threads_own)
{
    CHECK(!tarn_pool_create(&(tarn_pool_options){.size = 8, .align = 3}));
    on_new_thread(fail_another_way, NULL);
    CHECK(strstr(tarn_last_error(), "align"));
}

TEST(an_object_too_large_for_memory_is_refused)
{
    tarn_pool *pool = plain_pool(PTRDIFF_MAX - 4095, TARN_TRIM_GRADUAL);
    CHECK_FAILS(tarn_pool_get(pool), ENOMEM);
    CHECK_EQ(tarn_pool_inspect(pool).created, 0);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(the_largest_ceilings_do_not_overflow)
{
    census seen = {.limit = 1000};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.max_idle = SIZE_MAX});
    burst(pool, 1000);
    CHECK_EQ(idle_in(pool), 1000);
    item_pool_end(pool, &seen);

    counter_set(&seen.limit, 1000);
    counter_set(&seen.created, 0);
    counter_set(&seen.destroyed, 0);
    pool = item_pool(&seen, (tarn_pool_options){0});
    CHECK_EQ(tarn_pool_reserve(pool, SIZE_MAX), 1000);
    burst(pool, 1000);
    CHECK_EQ(idle_in(pool), 1000);
    item_pool_end(pool, &seen);
}

TEST(a_failing_constructor_keeps_its_errno_and_the_counts)
{
    census seen = {.limit = 5};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.name = "files"});
    void *objects[10];
    errno = 0;
    CHECK_EQ(tarn_pool_get_many(pool, objects, 10), 5);
    CHECK_EQ(errno, EMFILE);
    CHECK_FAILS(tarn_pool_get(pool), EMFILE);
    CHECK(strstr(tarn_last_error(), "files"));
    CHECK_EQ(tarn_pool_inspect(pool).in_use, 5);
    tarn_pool_put_many(pool, objects, 5);

    CHECK_EQ(tarn_pool_reserve(pool, 10), 5);
    CHECK_FAILS(tarn_cache_open(pool, 10), EMFILE);
    CHECK_EQ(idle_in(pool), 5);
    counter_set(&seen.limit, 0);
    CHECK_EQ(tarn_pool_reserve(pool, 10), 10);
    item_pool_end(pool, &seen);
}

static void *create_nothing(void *ctx)
{
    (void)ctx;
    return NULL;
}

TEST(a_constructor_that_sets_no_errno_gives_enomem)
{
    tarn_pool *pool =
        tarn_pool_create(&(tarn_pool_options){.create = create_nothing, .destroy = item_destroy});
    errno = EINTR; // From some earlier call.
    CHECK(!tarn_pool_get(pool));
    CHECK_EQ(errno, ENOMEM);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

// The settings, and the time macros that go with them.
#include "check.h"
#include "support/pools.h"
#include <math.h>

static bool same(tarn_settings a, tarn_settings b)
{
    return a.trim_interval == b.trim_interval && a.idle_ratio == b.idle_ratio &&
           a.release_ratio == b.release_ratio && a.max_idle == b.max_idle &&
           a.start_ceiling == b.start_ceiling && a.min_idle == b.min_idle &&
           a.trim_ticks == b.trim_ticks && a.hysteresis == b.hysteresis && a.barrier == b.barrier;
}

TEST(the_defaults_are_as_documented)
{
    CHECK(same(tarn_settings_get(), (tarn_settings){.trim_interval = TARN_SECONDS(5),
                                                    .idle_ratio = 0.5,
                                                    .release_ratio = 0.25,
                                                    .start_ceiling = 256,
                                                    .min_idle = 8,
                                                    .trim_ticks = 300,
                                                    .hysteresis = 2,
                                                    .barrier = true}));
}

TEST(each_setting_parses)
{
    const char *pairs[][2] = {
        {"TARN_TRIM_INTERVAL", "250ms"}, {"TARN_IDLE_RATIO", "0.75"},  {"TARN_RELEASE_RATIO", "1"},
        {"TARN_MAX_IDLE", "10"},         {"TARN_START_CEILING", "11"}, {"TARN_MIN_IDLE", "0"},
        {"TARN_TRIM_TICKS", "13"},       {"TARN_HYSTERESIS", "14"},    {"TARN_BARRIER", "off"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        CHECK(tarn_settings_parse(pairs[i][0], pairs[i][1]));
    CHECK(same(tarn_settings_get(),
               (tarn_settings){
                   TARN_MS(250), 0.75, 1, 10, 11, 0, 13, 14, 0, false, false, false, true, {0}}));
}

TEST(text_that_does_not_parse_is_named_and_changes_nothing)
{
    const char *pairs[][2] = {{"TARN_MAX_IDLE", ""},
                              {"TARN_MAX_IDLE", "-1"},
                              {"TARN_MAX_IDLE", " -1"},
                              {"TARN_MAX_IDLE", "12x"},
                              {"TARN_MAX_IDLE", "1.5"},
                              {"TARN_MAX_IDLE", "99999999999999999999999"},
                              {"TARN_IDLE_RATIO", "1.5"},
                              {"TARN_IDLE_RATIO", "nan"},
                              {"TARN_IDLE_RATIO", "."},
                              {"TARN_RELEASE_RATIO", "-0.1"},
                              {"TARN_TRIM_INTERVAL", "5 parsecs"},
                              {"TARN_TRIM_INTERVAL", "-1s"},
                              {"TARN_TRIM_INTERVAL", "ms"},
                              {"TARN_BARRIER", "maybe"},
                              {"TARN_NO_SUCH_THING", "1"}};
    tarn_settings before = tarn_settings_get();
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        CHECK_FAILS(tarn_settings_parse(pairs[i][0], pairs[i][1]), EINVAL);
        CHECK(strstr(tarn_last_error(), pairs[i][0]));
        CHECK(same(tarn_settings_get(), before));
    }
}

TEST(one_value_out_of_range_changes_nothing)
{
    tarn_settings before = tarn_settings_get();
    tarn_settings bad[] = {before, before, before, before, before};
    bad[0].idle_ratio = 1.01;
    bad[1].idle_ratio = NAN;
    bad[2].release_ratio = -0.01;
    bad[3].trim_interval = -1;
    bad[4].start_ceiling = 0;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        bad[i].min_idle++;
        CHECK_FAILS(tarn_settings_set(&bad[i]), EINVAL);
        CHECK(same(tarn_settings_get(), before));
    }
}

static void expect_fixed_at_5(const tarn_pool_info *info, void *count)
{
    *(size_t *)count += info->fixed && info->ceiling == 5;
}

TEST(ceilings_apply_to_pools_made_afterwards)
{
    tarn_pool *pools[4] = {plain_pool(8, TARN_TRIM_GRADUAL)};
    CHECK(tarn_settings_parse("TARN_START_CEILING", "30"));
    pools[1] = plain_pool(8, TARN_TRIM_GRADUAL);
    CHECK(tarn_settings_parse("TARN_MAX_IDLE", "5"));
    pools[2] = plain_pool(8, TARN_TRIM_GRADUAL);
    pools[3] = tarn_pool_create(&(tarn_pool_options){.size = 8, .max_idle = 70});
    const size_t ceilings[] = {256, 30, 5, 70};
    for (size_t i = 0; i < 4; i++) {
        burst(pools[i], 500);
        CHECK_EQ(tarn_pool_inspect(pools[i]).ceiling, ceilings[i]);
        CHECK_EQ(tarn_pool_inspect(pools[i]).fixed, i >= 2);
        CHECK_EQ(tarn_pool_destroy(pools[i]), 0);
    }

    tarn_array_return(tarn_array_rent(5000), 5000);
    tarn_buffer_put(tarn_buffer_get());
    size_t fixed = 0;
    tarn_pools_visit(expect_fixed_at_5, &fixed);
    CHECK_GE(fixed, 2);
    CHECK_EQ(fixed, totals_of(NULL).pools);
}

TEST(gradual_trimming_follows_the_settings_in_force)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    void *out[200];
    CHECK_EQ(tarn_pool_get_many(pool, out, 200), 200);
    tarn_pool_reserve(pool, 120);
    tarn_pool_reserve(pool, 0);

    tarn_settings settings = tarn_settings_get();
    settings.idle_ratio = 0.1;
    settings.hysteresis = 4;
    settings.release_ratio = 0.5;
    settings.min_idle = 20;
    CHECK(tarn_settings_set(&settings));
    CHECK_EQ(trim_times(pool, 4), 0);
    CHECK_EQ(tarn_pool_trim(pool), 50);
    CHECK_EQ(tarn_pool_trim(pool), 25);
    tarn_pool_put_many(pool, out, 200);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(times_scale_and_saturate)
{
    CHECK_EQ(TARN_MS(3), 3000000);
    CHECK_EQ(TARN_SECONDS(-0.5), -500000000);
    CHECK_EQ(TARN_SECONDS(86400U), INT64_C(86400000000000));
    CHECK_EQ(TARN_SECONDS(INT64_MAX), TARN_FOREVER);
    CHECK_EQ(TARN_MS(UINT64_MAX), TARN_FOREVER);
    CHECK_EQ(TARN_MS(INT64_MIN), INT64_MIN);
    CHECK_EQ(TARN_SECONDS(INFINITY), TARN_FOREVER);
    CHECK_EQ(TARN_SECONDS(NAN), 0);
}

TEST(a_value_may_come_quoted_and_with_a_line_s_end_but_not_as_null)
{
    CHECK(tarn_settings_parse("TARN_MIN_IDLE", " '12' \r\n"));
    CHECK_FAILS(tarn_settings_parse("TARN_MIN_IDLE", "'13\""), EINVAL);
    CHECK_FAILS(tarn_settings_parse("TARN_MIN_IDLE", NULL), EINVAL);
    CHECK_FAILS(tarn_settings_parse(NULL, "14"), EINVAL);
    CHECK_FAILS(tarn_settings_set(NULL), EINVAL);
    CHECK_EQ(tarn_settings_get().min_idle, 12);
}

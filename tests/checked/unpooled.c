// TARN_POOLING=0, with and without checked mode.
#include "checked/checked.h"
#include "support/tasks.h"

static void keep_nothing(void)
{
    CHECK(tarn_settings_parse("TARN_POOLING", "0"));
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.reset = item_reset});
    for (int round = 0; round < 50; round++)
        burst(pool, 2);
    CHECK_EQ(counter_read(&seen.resets), 100);
    CHECK_EQ(counter_read(&seen.destroyed), 100);
    CHECK_EQ(tarn_pool_reserve(pool, 10), 0);
    CHECK(!tarn_pool_try_get(pool));

    tarn_cache *real_time = tarn_cache_open(pool, 1);
    for (int round = 0; round < 3; round++) {
        void *object = tarn_cache_try_get(real_time);
        CHECK(object && tarn_cache_try_put(real_time, object));
    }
    tarn_cache_close(real_time);
    item_pool_end(pool, &seen);

    tarn_array_return(tarn_array_rent(100), 100);
    tarn_task task = relay(tarn_next_frame(), NULL);
    tarn_tick();
    CHECK_ERROR(task, 0);
    CHECK_ERROR(task, TARN_STALE);
    CHECK_GE(totals_of(NULL).created, 2);
    CHECK_EQ(totals_of(NULL).bytes, 0);
}

TEST(every_get_creates_and_every_put_destroys)
{
    keep_nothing();
}

CHECKED_TEST(and_so_in_checked_mode)
{
    keep_nothing();
}

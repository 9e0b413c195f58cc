// Each scenario runs again and again, with each of its allocations failing in turn: first that one
// alone, and then with all that follow it.
#include "check.h"
#include "support/pools.h"

static void fail_each_allocation(void (*scenario)(void))
{
    const size_t refusals[] = {1, SIZE_MAX};
    for (size_t r = 0; r < COUNT_OF(refusals); r++) {
        size_t granted = 0;
        for (bool refused = true; refused; granted++) {
            heap_fail(granted, refusals[r]);
            scenario();
            CHECK_EQ(tarn_shutdown(), 0);
            CHECK_EQ(heap_blocks(), 0);
            refused = heap_recover();
        }
        CHECK_GE(granted, 3);
    }
}

// A call may fail only for lack of memory. Returns whether it worked.
#define WORKED(call) (errno = 0, worked(!!(call)))

static bool worked(bool success)
{
    CHECK(success || errno == ENOMEM);
    return success;
}

static void borrow(tarn_pool *pool, size_t n)
{
    void *objects[600] = {0};
    size_t got = 0;
    for (size_t i = 0; i < n; i++)
        got += WORKED(objects[i] = tarn_pool_get(pool));
    CHECK_EQ(tarn_pool_inspect(pool).in_use, got);
    for (size_t i = 0; i < n / 2; i++)
        tarn_pool_put(pool, objects[i]);
    tarn_pool_put_many(pool, objects + n / 2, n - n / 2);
    CHECK_EQ(tarn_pool_inspect(pool).in_use, 0);
}

static void borrow_some(void *pool)
{
    borrow(pool, 40);
}

static void whole_life_of_a_pool(void)
{
    census seen = {0};
    tarn_pool *pool = NULL;
    tarn_pool_options options = {
        .name = "life", .create = item_create, .destroy = item_destroy, .ctx = &seen};
    if (!WORKED(pool = tarn_pool_create(&options)))
        return;
    borrow(pool, 600);
    borrow(pool, 600);
    actor *sleeper = actor_start();
    actor_run(sleeper, borrow_some, pool);
    on_new_thread(borrow_some, pool);
    tarn_trim_all();
    borrow(pool, 100);
    trim_times(pool, 4);
    size_t idle = tarn_pool_reserve(pool, 700);
    CHECK_EQ(idle, idle_in(pool));
    CHECK_EQ(totals_of("life").pools, 1);
    tarn_pool_clear(pool);
    actor_stop(sleeper);
    item_pool_end(pool, &seen);
}

TEST(a_run_time_pool)
{
    fail_each_allocation(whole_life_of_a_pool);
}

static void handles(void)
{
    tarn_pool *pool = NULL;
    if (!WORKED(pool = tarn_pool_create(&(tarn_pool_options){.size = 8})))
        return;
    for (size_t keep = 0; keep <= 10; keep += 10) {
        tarn_cache *cache = NULL;
        if (!WORKED(cache = tarn_cache_open(pool, keep)))
            continue;
        void *objects[30];
        size_t got = 0;
        for (size_t i = 0; i < 30; i++)
            got += WORKED(objects[i] = tarn_cache_get(cache));
        CHECK_GE(got, keep);
        for (size_t i = 0; i < 30; i++)
            tarn_cache_put(cache, objects[i]);
        tarn_cache_close(cache);
    }
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(cache_handles)
{
    fail_each_allocation(handles);
}

TARN_POOL(numbers, int);

static void put_number(void *number)
{
    numbers_put(number);
}

static void declared(void)
{
    int *held[20];
    for (size_t i = 0; i < 20; i++)
        (void)WORKED(held[i] = numbers_get());
    on_new_thread(put_number, held[0]);
    for (size_t i = 1; i < 20; i++)
        numbers_put(held[i]);
    CHECK_EQ(totals_of("numbers").in_use, 0);
    (void)WORKED(tarn_trimmer_start(TARN_FOREVER));
}

TEST(a_declared_pool_and_the_trimmer)
{
    fail_each_allocation(declared);
}

static void text(void)
{
    tarn_buffer *buffer = NULL;
    if (!WORKED(buffer = tarn_buffer_get()))
        return;
    static char filler[100000];
    memset(filler, 'x', sizeof filler - 1);
    size_t expected = 0;
    for (size_t n = 10; n < sizeof filler; n *= 3) {
        expected += WORKED(tarn_buffer_append(buffer, filler, n)) ? n : 0;
        expected += WORKED(tarn_buffer_printf(buffer, "%.*s", (int)n, filler)) ? n : 0;
        CHECK_EQ(buffer->size, expected);
        CHECK_EQ(strlen(buffer->data), expected);
    }
    tarn_buffer_put(buffer);
    if (WORKED(buffer = tarn_buffer_get())) {
        CHECK_STR(buffer->data, "");
        tarn_buffer_put(buffer);
    }
    void *huge = NULL;
    if (WORKED(huge = tarn_array_rent(TARN_ARRAY_MAX + 1)))
        tarn_array_return(huge, TARN_ARRAY_MAX + 1);
}

TEST(buffers_and_arrays)
{
    fail_each_allocation(text);
}

// Mistakes that every build reports. When the handler returns, the mistaken call has done nothing.
#include "support/misuse.h"
#include "check.h"
#include "support/pools.h"

static misuse_log reports;

TARN_POOL(numbers, int);

// Whether the cache is fresh, full, or just spilled to the shared tiers.
TEST(a_double_put_is_reported_at_every_depth)
{
    misuse_record(&reports);
    for (int variant = 0; variant < 3; variant++) {
        census seen = {0};
        tarn_pool *pool =
            item_pool(&seen, (tarn_pool_options){.name = "twice",
                                                 .size = variant == 2 ? LARGE_SIZE : 0,
                                                 .reset = variant ? item_reset : NULL,
                                                 .max_idle = 999});
        void *objects[600];
        CHECK_EQ(tarn_pool_get_many(pool, objects, 600), 600);
        for (size_t i = 0; i < 600; i++) {
            tarn_pool_put(pool, objects[i]);
            tarn_pool_put(pool, objects[i]);
            CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "twice");
        }
        CHECK(strstr(reports.message, "twice"));
        CHECK_EQ(counter_read(&seen.resets), variant ? 600 : 0);
        item_pool_end(pool, &seen);
    }
}

TEST(a_double_put_is_reported_across_trim_checks)
{
    misuse_record(&reports);
    int *number = numbers_get();
    numbers_put(number);
    for (int check = 0; check < 4; check++) {
        numbers_put(number);
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");
        tarn_trim_all();
    }
    CHECK_EQ(idle_in(numbers_pool()), 1);
}

TEST(a_double_put_is_reported_by_every_route)
{
    misuse_record(&reports);
    tarn_pool *pool = numbers_pool();
    void *object = tarn_pool_get(pool);
    tarn_pool_put_many(pool, (void *[]){object, object}, 2);
    CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");
    tarn_pool_discard(pool, object);
    CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");

    for (size_t keep = 0; keep <= 2; keep++) {
        tarn_cache *cache = tarn_cache_open(pool, keep);
        object = tarn_cache_get(cache);
        tarn_cache_put(cache, object);
        tarn_cache_put(cache, object);
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");
        // It is not the caller's, so the answer must not tell the caller to dispose of it.
        CHECK(tarn_cache_try_put(cache, object));
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");
        tarn_cache_close(cache);
    }
}

TEST(an_array_or_a_buffer_given_back_twice_is_reported)
{
    misuse_record(&reports);
    void *array = tarn_array_rent(100);
    tarn_array_return(array, 100);
    tarn_array_return(array, 128);
    CHECK(reports.count == 1 && reports.kind == TARN_MISUSE_DOUBLE_PUT);

    for (size_t bytes = 1; bytes < 2000000; bytes *= 100) {
        misuse_record(&reports);
        tarn_buffer *buffer = tarn_buffer_get();
        CHECK(tarn_buffer_reserve(buffer, bytes));
        tarn_buffer_put(buffer);
        tarn_buffer_put(buffer);
        CHECK(reports.count == 1 && reports.kind == TARN_MISUSE_DOUBLE_PUT);
    }
    tarn_buffer *first = tarn_buffer_get();
    tarn_buffer *second = tarn_buffer_get();
    CHECK(first != second && first->data != second->data);
    tarn_buffer_put(first);
    tarn_buffer_put(second);
}

TEST(committing_more_than_there_is_room_for_is_reported)
{
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_append(buffer, "abc", 3));
    const size_t amounts[] = {buffer->capacity - 2, SIZE_MAX - 2, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        misuse_record(&reports);
        tarn_buffer_commit(buffer, amounts[i]);
        CHECK(reports.count == 1 && reports.kind == TARN_MISUSE_OVERRUN);
        CHECK_EQ(buffer->size, 3);
    }
    tarn_buffer_put(buffer);
}

static void put_twice(const char *name)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = name, .size = 8});
    void *object = tarn_pool_get(pool);
    tarn_pool_put(pool, object);
    tarn_pool_put(pool, object);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_name_stays_text_in_the_message)
{
    misuse_record(&reports);
    const char *name = "a%s%n\x1b[2J\r\n\x7f\xc2\x9bz";
    put_twice(name);
    CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, name);
    CHECK(strstr(reports.message, "a%s%n"));
    CHECK(!strpbrk(reports.message, "\x1b\r\n\x7f\x9b"));

    static char long_name[10000];
    memset(long_name, '\x1b', sizeof long_name - 1);
    put_twice(long_name);
    CHECK_EQ(reports.count, 1);
    CHECK(!strchr(reports.message, '\x1b'));
}

static void look_at_pool(const tarn_misuse *misuse, void *found)
{
    *(size_t *)found = totals_of(misuse->name).pools;
}

TEST(the_handler_may_call_the_library)
{
    size_t found = 0;
    tarn_on_misuse(look_at_pool, &found);
    put_twice("twice");
    CHECK_EQ(found, 1);
}

static counter stops;

static void stop_the_trimmer(void *object, void *ctx)
{
    (void)object, (void)ctx;
    if (counter_add(&stops, 1) == 0)
        tarn_trimmer_stop();
}

TEST(the_trimmer_cannot_be_stopped_by_its_own_callback)
{
    misuse_record(&reports);
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){
        .size = LARGE_SIZE, .destroy = stop_the_trimmer, .trim = TARN_TRIM_GENERATIONAL});
    burst(pool, 1);
    CHECK(tarn_trimmer_start(TARN_MS(1)));
    CHECK_SOON(counter_read(&stops) != 0);
    tarn_trimmer_stop();
    CHECK_MISUSE(&reports, TARN_MISUSE_BAD_CALL, "trimmer");
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_long_bulk_put_notices_a_repeat_or_a_null_in_any_place)
{
    misuse_record(&reports);
    enum { COUNT = 60 };
    tarn_pool *pool = numbers_pool();
    burst(pool, COUNT);
    for (size_t variant = 0; variant < (size_t)2 * COUNT; variant++) {
        size_t place = variant / 2;
        bool repeat = variant % 2;
        void *objects[COUNT + 1];
        CHECK_EQ(tarn_pool_get_many(pool, objects, COUNT), COUNT);
        memmove(&objects[place + 1], &objects[place], (COUNT - place) * sizeof *objects);
        if (!repeat)
            objects[place] = NULL;
        tarn_pool_put_many(pool, objects, COUNT + 1);
        if (repeat)
            CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "numbers");
        CHECK_EQ(tarn_pool_inspect(pool).in_use, 0);
    }
}

// The mistakes with objects that only checked mode reports.
#include "checked/checked.h"
#include "support/child.h"

#include <signal.h>

TARN_POOL(apples, int);
TARN_POOL(pears, int);

#define HUGE_ARRAY (TARN_ARRAY_MAX + 1)

static void put_apple(void *apple)
{
    apples_put(apple);
}

CHECKED_TEST(a_double_put_is_reported_at_any_depth_and_on_any_thread)
{
    void *objects[100];
    CHECK_EQ(tarn_pool_get_many(apples_pool(), objects, 100), 100);
    tarn_pool_put_many(apples_pool(), objects, 100);
    tarn_cache *cache = tarn_cache_open(apples_pool(), 0);
    for (size_t i = 0; i < 100; i++) {
        apples_put(objects[i]);
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "apples");
        on_new_thread(put_apple, objects[i]);
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "apples");
        tarn_pool_discard(apples_pool(), objects[i]);
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "apples");
        CHECK(tarn_cache_try_put(cache, objects[i]));
        CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "apples");
    }
    tarn_cache_close(cache);
    CHECK_EQ(idle_in(apples_pool()), 100);
}

static void count_double_put(const tarn_misuse *misuse, void *count)
{
    CHECK_EQ(misuse->kind, TARN_MISUSE_DOUBLE_PUT);
    counter_add(count, 1);
}

CHECKED_TEST(of_two_puts_that_race_exactly_one_is_reported)
{
    counter count = 0;
    tarn_on_misuse(count_double_put, &count);
    actor *other = actor_start();
    for (size_t round = 1; round <= 500; round++) {
        int *apple = apples_get();
        actor_begin(other, put_apple, apple);
        apples_put(apple);
        actor_wait(other);
        CHECK_EQ(counter_read(&count), round);
    }
    actor_stop(other);
}

static void put_buffer(void *buffer)
{
    tarn_buffer_put(buffer);
}

CHECKED_TEST(a_buffer_put_twice_on_two_threads_never_gets_two_owners)
{
    tarn_buffer *body = tarn_buffer_get();
    CHECK(tarn_buffer_printf(body, "%5000d", 1));
    tarn_buffer_put(body);
    on_new_thread(put_buffer, body);
    CHECK_MISUSE(&reports, TARN_MISUSE_DOUBLE_PUT, "buffers");
    tarn_buffer *first = tarn_buffer_get();
    tarn_buffer *second = tarn_buffer_get();
    CHECK(first != second);
    tarn_buffer_put(first);
    tarn_buffer_put(second);
}

CHECKED_TEST(a_put_to_the_wrong_pool_names_both)
{
    int *apple = apples_get();
    pears_put(apple); // That pool's first use.
    CHECK(strstr(reports.message, "\"pears\"") && strstr(reports.message, "\"apples\""));
    CHECK_MISUSE(&reports, TARN_MISUSE_WRONG_POOL, "pears");
    apples_put(apple);

    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.name = "red\x1b[31m\n"});
    void *object = tarn_pool_get(pool);
    pears_put(object);
    CHECK(strstr(reports.message, "red") && !strpbrk(reports.message, "\x1b\n"));
    CHECK_MISUSE(&reports, TARN_MISUSE_WRONG_POOL, "pears");
    tarn_pool_put(pool, object);
    item_pool_end(pool, &seen);
}

CHECKED_TEST(a_foreign_pointer_is_reported_and_left_alone)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.name = "items", .reset = item_reset});
    char *object = tarn_pool_get(pool);
    void *discarded = tarn_pool_get(pool);
    tarn_pool_discard(pool, discarded);
    void *pointers[] = {&seen, object + 1, discarded};
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        tarn_pool_put(pool, pointers[i]);
        CHECK_MISUSE(&reports, TARN_MISUSE_FOREIGN, "items");
    }
    CHECK_EQ(counter_read(&seen.resets), 0);
    tarn_pool_put(pool, object);
    item_pool_end(pool, &seen);
}

CHECKED_TEST(an_array_returned_with_the_wrong_size_is_reported_and_not_wiped)
{
    const size_t sizes[] = {10, 100, 100000, HUGE_ARRAY, HUGE_ARRAY + 1};
    for (size_t right = 0; right < COUNT_OF(sizes); right++) {
        char *array = tarn_array_rent(sizes[right]);
        array[0] = 'x';
        for (size_t wrong = 0; wrong < COUNT_OF(sizes); wrong++) {
            if (wrong == right)
                continue;
            tarn_array_return(array, sizes[wrong]);
            CHECK(reports.count == 1 && reports.kind == TARN_MISUSE_WRONG_SIZE);
            tarn_array_return_wiped(array, sizes[wrong]);
            CHECK(reports.count == 2 && array[0] == 'x');
            reports.count = 0;
        }
        tarn_array_return(array, tarn_array_capacity(sizes[right]));
    }
}

// Past AddressSanitizer, as a library that was built without it would.
__attribute__((no_sanitize_address, noinline)) static void scribble(void *object, size_t at)
{
    ((volatile char *)object)[at] ^= 1;
}

CHECKED_TEST(a_write_to_any_byte_of_an_idle_object_is_reported)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = "odd", .size = 21});
    for (size_t at = 0; at < 21; at++) {
        void *object = tarn_pool_get(pool);
        tarn_pool_put(pool, object);
        scribble(object, at);
        CHECK(tarn_pool_try_get(pool) == object);
        CHECK_MISUSE(&reports, TARN_MISUSE_IDLE_WRITE, "odd");
        tarn_pool_put(pool, object);
        scribble(object, at);
        CHECK_EQ(tarn_pool_clear(pool), 1);
        CHECK_MISUSE(&reports, TARN_MISUSE_IDLE_WRITE, "odd");
    }
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

CHECKED_TEST(a_write_to_an_idle_array_or_buffer_is_reported)
{
    const char *names[] = {"buffers", "array 1 KiB"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        tarn_buffer *buffer = tarn_buffer_get();
        char *data = tarn_buffer_reserve(buffer, i * 1000);
        tarn_buffer_put(buffer);
        scribble(data, 50);
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_MISUSE(&reports, TARN_MISUSE_IDLE_WRITE, names[i]);
    }
}

CHECKED_TEST(shutdown_names_the_pool_of_what_is_left)
{
    int *apple = apples_get();
    pears_put(pears_get());
    CHECK_EQ(tarn_shutdown(), 1);
    CHECK(strstr(reports.message, "1 still in use"));
    CHECK_MISUSE(&reports, TARN_MISUSE_LEFT_OUT, "apples");
    apples_put(apple);

    void *array = tarn_array_rent(HUGE_ARRAY);
    CHECK_EQ(tarn_shutdown(), 1);
    CHECK_MISUSE(&reports, TARN_MISUSE_LEFT_OUT, "unpooled arrays and snapshots");
    tarn_array_return(array, HUGE_ARRAY);
}

#ifdef __unix__
static void leave_and_misplace(void *ctx)
{
    (void)ctx;
    tarn_on_misuse(NULL, NULL);
    int *apple = apples_get();
    CHECK_EQ(tarn_shutdown(), 1);
    pears_put(apple);
}

CHECKED_TEST(by_default_a_mistake_aborts_but_a_leftover_does_not)
{
    child_outcome outcome = child_run(leave_and_misplace, NULL);
    CHECK(strstr(outcome.errors, "still in use") && strstr(outcome.errors, "belongs to"));
    CHECK_EQ(outcome.status, -SIGABRT);
}
#endif

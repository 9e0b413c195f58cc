// Growable buffers.
#include "check.h"
#include "support/pools.h"
#include "support/random.h"
#include <wchar.h>

static void check_holds(const tarn_buffer *buffer, const char *bytes, size_t size)
{
    CHECK_EQ(buffer->size, size);
    CHECK_GE(buffer->capacity, size);
    CHECK(memcmp(buffer->data, bytes, size) == 0);
    CHECK_EQ(buffer->data[size], 0);
}

TEST(a_buffer_always_starts_empty)
{
    for (size_t used = 1; used < 2000000; used *= 10) {
        tarn_buffer *buffer = tarn_buffer_get();
        check_holds(buffer, "", 0);
        CHECK(tarn_buffer_append(buffer, NULL, 0));
        memset(tarn_buffer_reserve(buffer, used), 'x', used); // And never committed.
        tarn_buffer_put(buffer);
    }
    tarn_buffer_put(NULL);
}

TEST(random_edits_match_a_plain_array)
{
    static char expected[200000];
    static char source[5000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof source; i++)
        source[i] = (char)('a' + random_below(&seed, 26));

    for (int round = 0; round < 200; round++) {
        tarn_buffer *buffer = round % 2 ? tarn_buffer_get() : tarn_buffer_get_secret();
        size_t size = 0;
        for (int edit = 0; edit < 40; edit++) {
            size_t n = random_below(&seed, (size_t)2 << random_below(&seed, 12));
            const char *from = source;
            if (n <= size && random_below(&seed, 2))
                from = buffer->data + size - n; // From the buffer itself, up to its NUL.
            memcpy(expected + size, from, n);
            size += n;
            size_t way = random_below(&seed, 3);
            if (way == 0) {
                CHECK(tarn_buffer_printf(buffer, "%.*s", (int)n, from));
            } else if (way == 1) {
                CHECK(tarn_buffer_append(buffer, from, n));
            } else {
                memcpy(tarn_buffer_reserve(buffer, n + 10), expected + size - n, n);
                tarn_buffer_commit(buffer, n);
            }
            if (random_below(&seed, 10) == 0) {
                tarn_buffer_truncate(buffer, n);
                size = n < size ? n : size;
            }
            check_holds(buffer, expected, size);
        }
        tarn_buffer_put(buffer);
    }
}

TEST(printf_may_read_the_buffer_that_it_extends)
{
    static char expected[70000] = "ab";
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_append(buffer, "ab", 2));
    for (size_t size = 2; size < 20000; size = 3 * size + 1) {
        CHECK(tarn_buffer_printf(buffer, "-%s%s", buffer->data, buffer->data));
        expected[size] = '-';
        memcpy(expected + size + 1, expected, size);
        memcpy(expected + 2 * size + 1, expected, size);
        check_holds(buffer, expected, 3 * size + 1);
    }
    tarn_buffer_put(buffer);
}

TEST(data_stays_put_up_to_the_capacity)
{
    tarn_buffer *buffer = tarn_buffer_get();
    for (int growth = 0; growth < 8; growth++) {
        const char *data = buffer->data;
        while (buffer->size < buffer->capacity)
            CHECK(growth % 2 ? tarn_buffer_append(buffer, "", 1)
                             : tarn_buffer_printf(buffer, "%c", 0));
        CHECK(buffer->data == data);
        CHECK(tarn_buffer_append(buffer, "x", 1));
    }
    size_t capacity = buffer->capacity;
    tarn_buffer_truncate(buffer, 0);
    CHECK_EQ(buffer->capacity, capacity);
    tarn_buffer_put(buffer);
}

TEST(a_failed_call_leaves_it_unchanged)
{
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_append(buffer, "abc", 3));
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 3, SIZE_MAX - 4, PTRDIFF_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK_FAILS(tarn_buffer_reserve(buffer, sizes[i]), EOVERFLOW);
        CHECK_FAILS(tarn_buffer_append(buffer, "", sizes[i]), EOVERFLOW);
    }
#ifndef _WIN32 // Its printf lets this pass.
    CHECK_FAILS(tarn_buffer_printf(buffer, "def%ls", (wchar_t[]){0xD800, 0}), EILSEQ);
#endif
    check_holds(buffer, "abc", 3);
    heap_fail(0, SIZE_MAX);
    CHECK_FAILS(tarn_buffer_printf(buffer, "%100000d", 1), ENOMEM);
    CHECK(heap_recover());
    check_holds(buffer, "abc", 3);
    tarn_buffer_put(buffer);
}

TEST(storage_over_64_kib_does_not_stay_with_it)
{
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_reserve(buffer, 20 << 20));
    tarn_buffer_put(buffer);
    for (int check = 0; check < 5; check++) {
        buffer = tarn_buffer_get();
        CHECK_LE(buffer->capacity, 64 << 10);
        CHECK(tarn_buffer_append(buffer, "small", 5));
        tarn_buffer_put(buffer);
        tarn_trim_all();
    }
    CHECK_LE(heap_bytes(), 1 << 20);
}

TEST(warm_buffers_allocate_nothing)
{
    size_t warm = 0;
    for (int round = 0; round < 10; round++) {
        if (round == 3)
            warm = heap_allocations();
        tarn_buffer *buffer = tarn_buffer_get();
        for (int i = 0; i < 200; i++)
            CHECK(tarn_buffer_printf(buffer, "%1000d", i));
        tarn_buffer_put(buffer);
        tarn_trim_all();
    }
    CHECK_EQ(heap_allocations(), warm);
}

static size_t blocks_with_secret;

static void look_for_secret(const void *block, size_t size)
{
    for (size_t i = 0; i + 8 <= size; i++) {
        if (memcmp((const char *)block + i, "hunter22", 8) == 0) {
            blocks_with_secret++;
            return;
        }
    }
}

static size_t traces_left_by(tarn_buffer *buffer, int words)
{
    for (int i = 0; i < words; i++)
        CHECK(tarn_buffer_append(buffer, "hunter22", 8));
    CHECK(tarn_buffer_printf(buffer, "%s", buffer->data));
    tarn_buffer_truncate(buffer, 1);
    tarn_buffer_put(buffer);
    blocks_with_secret = 0;
    heap_on_release(look_for_secret);
    CHECK_EQ(tarn_shutdown(), 0);
    heap_on_release(NULL);
    return blocks_with_secret;
}

TEST(a_secret_buffer_leaves_no_trace)
{
    for (int words = 2; words <= 20000; words *= 10) {
        CHECK_EQ(traces_left_by(tarn_buffer_get_secret(), words), 0);
    }
    CHECK_GE(traces_left_by(tarn_buffer_get(), 200), 1);
}

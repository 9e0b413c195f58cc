// Size-classed arrays.
#include "check.h"
#include "support/pools.h"

TEST(capacity_is_the_next_class)
{
    CHECK_EQ(TARN_ARRAY_MAX, 64 << 20);
    CHECK_EQ(tarn_array_capacity(0), TARN_ARRAY_MIN);
    for (size_t size = TARN_ARRAY_MIN; size <= TARN_ARRAY_MAX; size *= 2) {
        CHECK_EQ(tarn_array_capacity(size / 2 + 1), size);
        CHECK_EQ(tarn_array_capacity(size), size);
    }
    CHECK_EQ(tarn_array_capacity(TARN_ARRAY_MAX + 1), TARN_ARRAY_MAX + 1);
    CHECK_EQ(tarn_array_capacity(SIZE_MAX), SIZE_MAX);
}

TEST(every_class_is_usable_to_its_capacity_and_reused)
{
    for (size_t bytes = 0; bytes <= TARN_ARRAY_MAX; bytes = 2 * bytes + 1) {
        size_t capacity = tarn_array_capacity(bytes);
        char *array = tarn_array_rent(bytes);
        CHECK(array);
        CHECK_EQ((uintptr_t)array % _Alignof(max_align_t), 0);
        array[0] = array[capacity - 1] = 'x';
        tarn_array_return(array, bytes);
        CHECK(tarn_array_rent(capacity) == array);
        tarn_array_return(array, capacity);
        tarn_array_return(NULL, bytes);
        tarn_array_return_wiped(NULL, bytes);

        size_t allocations = heap_allocations();
        tarn_array_return(tarn_array_rent(bytes), bytes);
        CHECK_EQ(heap_allocations(), allocations);
    }
}

TEST(over_64_mib_is_not_pooled)
{
    void *array = tarn_array_rent(TARN_ARRAY_MAX + 1);
    CHECK_GE(heap_bytes(), TARN_ARRAY_MAX + 1);
    CHECK_EQ(tarn_shutdown(), 1); // Its return still needs this allocator.
    CHECK_FAILS(tarn_set_allocator(NULL), EBUSY);
    tarn_array_return(array, TARN_ARRAY_MAX + 1);
    tarn_array_return(NULL, TARN_ARRAY_MAX + 1);
    CHECK_LE(heap_bytes(), TARN_ARRAY_MAX / 2);
}

TEST(impossible_sizes_are_refused)
{
    CHECK_FAILS(tarn_array_rent(SIZE_MAX), EOVERFLOW);
    CHECK_FAILS(tarn_array_rent((size_t)PTRDIFF_MAX + 1), EOVERFLOW);
    CHECK_FAILS(tarn_array_rent(PTRDIFF_MAX - 4095), ENOMEM);
}

TEST(a_wiped_return_zeroes_the_whole_capacity)
{
    for (size_t bytes = 1; bytes < 1000000; bytes *= 10) {
        size_t capacity = tarn_array_capacity(bytes);
        char *array = tarn_array_rent(bytes);
        memset(array, 's', capacity);
        tarn_array_return_wiped(array, bytes);
        CHECK(tarn_array_rent(bytes) == array);
        CHECK(array[0] == 0 && memcmp(array, array + 1, capacity - 1) == 0);
        tarn_array_return(array, bytes);
    }
}

static void return_large(void *array)
{
    tarn_array_return(array, 1 << 20);
}

TEST(small_requests_do_not_keep_large_arrays_alive)
{
    actor *sleeper = actor_start();
    void *large[6];
    for (size_t i = 0; i < COUNT_OF(large); i++)
        large[i] = tarn_array_rent(1 << 20);
    for (size_t i = 0; i < COUNT_OF(large); i++)
        actor_run(sleeper, return_large, large[i]);
    CHECK_EQ(totals_of(NULL).bytes, 6 << 20);
    for (int check = 0; check < 20; check++) {
        tarn_array_return(tarn_array_rent(100), 100);
        tarn_trim_all();
    }
    CHECK_EQ(totals_of(NULL).bytes, 128);
    actor_stop(sleeper);
}

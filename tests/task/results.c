// Results, and tasks that carry theirs inline.
#include "check.h"
#include "support/tasks.h"
#include <limits.h>

static const int library_errors[] = {TARN_CANCELLED, TARN_TIMED_OUT, TARN_STALE,   TARN_BUSY,
                                     TARN_PENDING,   TARN_CLOSED,    TARN_INVALID, TARN_NO_MEMORY};

_Static_assert(sizeof(tarn_result) == 16 && sizeof(tarn_task) == 16, "two registers");
_Static_assert(sizeof(tarn_promise) == 8, "one register");

TEST(a_result_holds_what_it_was_made_with)
{
    int object;
    CHECK_EQ(tarn_ok().error, 0);
    CHECK_EQ(value_of(tarn_ok_int(INT64_MAX)), INT64_MAX);
    CHECK(tarn_ok_double(-2.5).value.d == -2.5);
    CHECK(tarn_ok_ptr(&object).value.ptr == &object);
    CHECK_EQ(tarn_fail(EIO).error, EIO);
    CHECK_EQ(tarn_fail_with(-4095, (tarn_value){.i = 9}).value.i, 9);
    CHECK_EQ(tarn_fail(0).error, TARN_INVALID);
    CHECK_EQ(tarn_fail_with(0, (tarn_value){.i = 9}).error, TARN_INVALID);
}

TEST(each_error_has_a_name_of_its_own)
{
    for (size_t i = 0; i < COUNT_OF(library_errors); i++) {
        CHECK(library_errors[i] < -0x10000);
        CHECK(strcmp(tarn_strerror(library_errors[i]), tarn_strerror(INT_MIN)) != 0);
        for (size_t j = 0; j < i; j++)
            CHECK(strcmp(tarn_strerror(library_errors[i]), tarn_strerror(library_errors[j])) != 0);
    }
    CHECK_STR(tarn_strerror(ENOENT), strerror(ENOENT));
    const int others[] = {0, -1, INT_MAX, INT_MIN, TARN_CANCELLED + 1, TARN_NO_MEMORY - 1};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(*tarn_strerror(others[i]));
}

TEST(an_inline_task_keeps_every_bit_and_allocates_nothing)
{
    const int errors[] = {0, 1, -1, INT_MAX, INT_MIN};
    size_t before = heap_allocations();
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        tarn_task task = tarn_ready((tarn_result){.error = errors[i], .value.i = INT64_MIN + 1});
        CHECK(tarn_done(task));
        CHECK(!tarn_cancel(task));
        tarn_result result = i % 2 ? tarn_take(task) : tarn_wait(task);
        CHECK_EQ(result.error, errors[i]);
        CHECK_EQ(result.value.i, INT64_MIN + 1);
    }
    CHECK_EQ(tarn_status((tarn_task){0}), TARN_TASK_SUCCEEDED);
    CHECK_VALUE((tarn_task){0}, 0);
    CHECK_EQ(heap_allocations(), before);
}

TEST(dropping_is_harmless_twice_and_on_what_owns_nothing)
{
    counter drops = 0;
    tarn_result result = owned(&drops);
    CHECK(result.error == 0 && result.value.ptr == &drops);
    tarn_result_drop(&result);
    tarn_result_drop(&result);
    tarn_result others[] = {{0}, tarn_ok_ptr(&drops), tarn_fail(EIO)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        tarn_result_drop(&others[i]);
    CHECK_EQ(counter_read(&drops), 1);
}

static void count_ten(void *count)
{
    counter_add(count, 10);
}

TEST(each_value_keeps_its_own_drop_function)
{
    counter drops = 0;
    for (size_t i = 1; i <= 20000; i++) { // More than the limit on different functions.
        tarn_result one = owned(&drops), ten = tarn_ok_owned(&drops, count_ten);
        tarn_result_drop(&one);
        CHECK_EQ(counter_read(&drops), 11 * i - 10);
        tarn_result_drop(&ten);
    }
}

TEST(an_owned_value_outlasts_a_shutdown)
{
    counter drops = 0;
    tarn_result kept = owned(&drops);
    tarn_shutdown();
    tarn_result other = tarn_ok_owned(&drops, count_ten);
    tarn_result_drop(&kept);
    CHECK_EQ(counter_read(&drops), 1);
    tarn_result_drop(&other);
    CHECK_EQ(counter_read(&drops), 11);
}

TASK_TEST(an_owned_value_is_dropped_only_if_nobody_receives_it)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        for (int early = 0; early < 2; early++) {
            counter drops = 0;
            pledge made = pledge_make();
            if (early)
                CHECK(tarn_promise_complete(made.promise, owned(&drops)));
            tarn_task task = carry(way, made.task);
            if (!early)
                CHECK(tarn_promise_complete(made.promise, owned(&drops)));
            tarn_result result = tarn_take(task);
            CHECK(result.value.ptr == &drops);
            CHECK_EQ(counter_read(&drops), 0);

            made = pledge_make();
            tarn_forget(carry(way, early ? tarn_ready(result) : made.task));
            CHECK(tarn_promise_complete(made.promise, early ? tarn_ok() : result));
            CHECK_EQ(counter_read(&drops), 1);
            if (early)
                CHECK_ERROR(made.task, 0);
        }
    }
}

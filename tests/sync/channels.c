// Channels, with one thread at a time.
#include "common.h"
#include "support/random.h"

TASK_TEST(a_channel_keeps_order_as_it_grows_shrinks_and_takes_items_back)
{
    tarn_channel *channel = tarn_channel_create(NULL);
    uint64_t seed = 1;
    int64_t sent = 0, received = 0;
    for (int round = 0; round < 400; round++) {
        for (size_t n = random_below(&seed, (size_t)1 << round % 13); n; n--)
            CHECK_SENDS(channel, sent++);
        for (size_t n = random_below(&seed, 3000); n && received < sent; n--) {
            if (!random_below(&seed, 4))
                tarn_forget(tarn_channel_receive(channel));
            CHECK_VALUE(tarn_channel_receive(channel), received++);
        }
        CHECK_EQ(tarn_channel_size(channel), sent - received);
    }
    tarn_channel_destroy(channel);
    tarn_channel_destroy(NULL);
}

TASK_TEST(its_storage_follows_its_size_down)
{
    tarn_channel *channel = channel_of(0, NULL);
    size_t idle = totals_of(NULL).in_use;
    for (int i = 0; i < 100000; i++)
        CHECK_SENDS(channel, i);
    CHECK_EQ(totals_of("array 1 MiB").in_use, 1);
    for (int i = 0; i < 99999; i++)
        CHECK_RECEIVES(channel, i);
    CHECK_EQ(totals_of("array 1 KiB").in_use, 1);
    CHECK_RECEIVES(channel, 99999);
    CHECK_EQ(totals_of(NULL).in_use, idle);
    tarn_channel_destroy(channel);
}

enum { BURST = 5000 };

static void send_burst(void *channel)
{
    for (int i = 0; i < BURST; i++)
        CHECK_SENDS(channel, i);
}

TASK_TEST(between_threads_its_last_array_goes_when_a_receive_waits)
{
    tarn_channel *channel = channel_of(0, NULL);
    size_t idle = totals_of(NULL).in_use;
    actor *sender = actor_start();
    actor_begin(sender, send_burst, channel);
    actor_stop(sender);
    for (int i = 0; i < BURST; i++)
        CHECK_RECEIVES(channel, i);
    CHECK_EQ(totals_of("array 1 KiB").in_use, 1);
    CHECK_EQ(totals_of(NULL).in_use, idle + 1);
    tarn_task waiting = tarn_channel_receive(channel);
    CHECK_EQ(totals_of("array 1 KiB").in_use, 0);
    tarn_channel_destroy(channel);
    CHECK_ERROR(waiting, TARN_CLOSED);
}

TASK_TEST(senders_and_receivers_wait_in_order)
{
    tarn_channel *channel = channel_of(1, NULL);
    tarn_task tasks[3];
    CHECK_EQ(tarn_channel_try_receive(channel).error, TARN_PENDING);
    for (int i = 0; i < 3; i++)
        tasks[i] = tarn_channel_receive(channel);
    for (int i = 0; i < 3; i++) {
        CHECK(!tarn_done(tasks[i]));
        CHECK_SENDS(channel, i);
        CHECK_VALUE(tasks[i], i);
    }
    CHECK_SENDS(channel, 0);
    CHECK_EQ(tarn_channel_try_send(channel, number(9)), TARN_PENDING);
    for (int i = 0; i < 3; i++)
        tasks[i] = tarn_channel_send(channel, number(i + 1));
    for (int i = 0; i < 3; i++) {
        CHECK(!tarn_done(tasks[i]));
        CHECK_RECEIVES(channel, i);
        CHECK_ERROR(tasks[i], 0);
    }
    CHECK_RECEIVES(channel, 3);
    tarn_channel_destroy(channel);
}

static bool refused(tarn_task send, int error, int64_t item_sent)
{
    tarn_result result = tarn_take(send);
    return result.error == error && result.value.i == item_sent;
}

TASK_TEST(a_failed_send_returns_its_item_and_a_closed_channel_drains)
{
    tarn_channel *channel = channel_of(1, NULL);
    CHECK_SENDS(channel, 1);
    tarn_task sends[3];
    for (int i = 0; i < 3; i++)
        sends[i] = tarn_channel_send(channel, number(i + 2));
    CHECK(tarn_cancel(sends[1]) && refused(sends[1], TARN_CANCELLED, 3));
    tarn_channel_close(channel);
    tarn_channel_close(channel);
    CHECK(refused(sends[0], TARN_CLOSED, 2) && refused(sends[2], TARN_CLOSED, 4));
    CHECK(refused(tarn_channel_send(channel, number(5)), TARN_CLOSED, 5));
    CHECK_EQ(tarn_channel_try_send(channel, number(6)), TARN_CLOSED);
    tarn_forget(tarn_channel_receive(channel));
    CHECK_VALUE(tarn_channel_receive(channel), 1);
    CHECK_ERROR(tarn_channel_receive(channel), TARN_CLOSED);
    CHECK_EQ(tarn_channel_try_receive(channel).error, TARN_CLOSED);
    tarn_channel_destroy(channel);
}

TASK_TEST(cancelled_receives_take_nothing_and_leave_nothing)
{
    tarn_channel *channel = channel_of(0, NULL);
    for (size_t way = 0; way < WRAPPERS; way++) {
        tarn_task task = wrap(way, tarn_channel_receive(channel));
        CHECK(tarn_cancel(task));
        CHECK_ERROR(task, TARN_CANCELLED);
        CHECK_EQ(totals_of("channel receive").in_use, 0);
    }
    CHECK_SENDS(channel, 1);
    CHECK_RECEIVES(channel, 1);
    tarn_task pending = tarn_channel_receive(channel);
    tarn_channel_destroy(channel);
    CHECK_ERROR(pending, TARN_CLOSED);
}

TASK_TEST(an_item_that_nobody_receives_goes_back_to_the_front)
{
    tarn_channel *channel = channel_of(0, NULL);
    CHECK_SENDS(channel, 1);
    CHECK_SENDS(channel, 2);
    tarn_task both[] = {tarn_ready(tarn_ok_int(9)), tarn_channel_receive(channel)};
    CHECK_VALUE(tarn_race(both, 2, NULL), 9);
    for (size_t way = 0; way < CARRIERS; way++)
        tarn_forget(carry(way, tarn_channel_receive(channel)));
    tarn_result result = tarn_channel_try_receive(channel);
    tarn_result_drop(&result);
    tarn_result_drop(&result);
    CHECK_RECEIVES(channel, 1);
    CHECK_RECEIVES(channel, 2);

    both[0] = tarn_ready(tarn_ok_int(9));
    both[1] = tarn_channel_receive(channel);
    CHECK_VALUE(tarn_when_any(both, 2, NULL), 9);
    tarn_task next = tarn_channel_receive(channel);
    CHECK_SENDS(channel, 3);
    CHECK_VALUE(next, 3);
    CHECK_EQ(tarn_channel_size(channel), 0);
    tarn_channel_destroy(channel);
}

TASK_TEST(it_may_exceed_the_bound_which_then_holds_senders_longer)
{
    tarn_channel *channel = channel_of(1, NULL);
    CHECK_SENDS(channel, 1);
    tarn_result result = tarn_channel_try_receive(channel);
    CHECK_SENDS(channel, 2);
    tarn_task send = tarn_channel_send(channel, number(3));
    tarn_result_drop(&result);
    CHECK_EQ(tarn_channel_size(channel), 2);
    CHECK_RECEIVES(channel, 1);
    CHECK(!tarn_done(send));
    CHECK_RECEIVES(channel, 2);
    CHECK_ERROR(send, 0);
    CHECK_RECEIVES(channel, 3);
    tarn_channel_destroy(channel);
}

TASK_TEST(an_item_passes_any_number_of_forgotten_receives_in_constant_stack)
{
    tarn_channel *channel = channel_of(0, NULL);
    for (int i = 0; i < VERY_MANY; i++)
        tarn_forget(tarn_channel_receive(channel));
    CHECK_SENDS(channel, 1);
    CHECK_RECEIVES(channel, 1);
    tarn_channel_destroy(channel);
}

TASK_TEST(destroy_drops_what_is_left_and_what_comes_back_later)
{
    counter dropped = 0;
    tarn_channel *channel = channel_of(0, &dropped);
    for (int i = 1; i <= 100; i++)
        CHECK_SENDS(channel, i);
    tarn_result late = tarn_channel_try_receive(channel);
    tarn_channel_destroy(channel);
    CHECK_EQ(counter_read(&dropped), 5049);
    for (int i = 0; i < 500; i++)
        tarn_channel_destroy(channel_of(0, NULL));
    channel = channel_of(0, NULL);
    tarn_result_drop(&late);
    CHECK_EQ(counter_read(&dropped), 5050);
    CHECK_EQ(tarn_channel_size(channel), 0);
    tarn_channel_destroy(channel);
}

TASK_TEST(a_very_late_item_never_reaches_another_channel)
{
    tarn_channel *channel = channel_of(0, NULL);
    CHECK_SENDS(channel, 1);
    tarn_result late = tarn_channel_try_receive(channel);
    size_t allocations = heap_allocations();
    for (int i = 0; i < 5000; i++) {
        tarn_channel_destroy(channel);
        channel = channel_of(0, NULL);
        tarn_result copy = late;
        tarn_result_drop(&copy);
        CHECK_EQ(tarn_channel_size(channel), 0);
    }
    CHECK_EQ(heap_allocations(), allocations);
    tarn_channel_destroy(channel);

    CHECK_EQ(tarn_shutdown(), 0);
    channel = channel_of(0, NULL);
    tarn_result_drop(&late);
    CHECK_EQ(tarn_channel_size(channel), 0);
    tarn_channel_destroy(channel);
}

TASK_TEST(unknown_options_are_refused)
{
    CHECK_FAILS(tarn_channel_create(&(tarn_channel_options){.reserved_[3] = 1}), EINVAL);
    CHECK_FAILS(tarn_group_create(&(tarn_group_options){.reserved_[0] = 1}), EINVAL);
}

// Channels: each item is received or dropped exactly once, and in order.
#include "support.h"

static tarn_channel *channel;
static tarn_task waiting[2];
static tarn_result received[2];
static int dropped;

static void drop(tarn_value item, void *ctx)
{
    (void)ctx;
    unwrap_item(item);
    model_add(&dropped, 1);
}

static tarn_value item(int id)
{
    return parcel(id).value;
}

static void send(int id)
{
    ALWAYS(!tarn_channel_try_send(channel, item(id)));
}

static void use_channel(void)
{
    tarn_task receiver = tarn_channel_receive(channel);
    send(0);
    send(0);
    tarn_task sender = tarn_channel_send(channel, item(0));
    unwrap(tarn_take(receiver));
    unwrap(tarn_channel_try_receive(channel));
    unwrap(tarn_channel_try_receive(channel));
    ALWAYS(!tarn_take(sender).error);
    use_promise();
}

static void open_channel(size_t capacity)
{
    channel = tarn_channel_create(&(tarn_channel_options){.capacity = capacity, .drop = drop});
    ALWAYS(channel);
}

static void setup(void)
{
    open_channel(1);
    warm_up(MODEL_THREADS, use_channel);
}

static void send_one(void)
{
    send(1);
}

static void destroy(void)
{
    tarn_channel_destroy(channel);
}

// Two senders pass items through one place to a receiver, which keeps each sender's in order.

static void send_two(void)
{
    ALWAYS(!tarn_wait(tarn_channel_send(channel, item(1))).error);
    ALWAYS(!tarn_wait(tarn_channel_send(channel, item(2))).error);
}

static void send_other(void)
{
    ALWAYS(!tarn_wait(tarn_channel_send(channel, item(0))).error);
}

static void receive_three(void)
{
    int last = 0;
    for (int i = 0; i < 3; i++) {
        int id = unwrap(tarn_wait(tarn_channel_receive(channel)));
        if (id)
            ALWAYS(id == ++last);
    }
}

static void check_flow(void)
{
    SOMETIMES(model_ran("sender_new") && model_ran("receiver_new"));
    SOMETIMES(model_ran("tarn_mutex_lock_slow"));
    destroy();
    ALWAYS(!dropped);
}

SCENARIO(channel_flow) = {setup, {receive_three, send_two, send_other}, check_flow, 2, 2};

// Each end goes on under its own lock, as the items outgrow the channel's own storage and run out.

enum { AT_FIRST = 5, IN_ALL = 8 };
static int next_id;

static void reopen(size_t capacity)
{
    setup();
    destroy();
    open_channel(capacity);
}

static void receive_next(void)
{
    ALWAYS(unwrap(tarn_wait(tarn_channel_receive(channel))) == next_id++);
}

static void fill_and_drain(void)
{
    for (int id = 0; id < IN_ALL; id++)
        send(id);
    for (next_id = 0; next_id < IN_ALL;)
        receive_next();
}

static void setup_stream(void)
{
    reopen(0);
    warm_up(MODEL_THREADS, fill_and_drain);
    for (int id = 0; id < AT_FIRST; id++)
        send(id);
    next_id = 0;
}

static void send_the_rest(void)
{
    for (int id = AT_FIRST; id < IN_ALL; id++)
        send(id);
}

static void receive_all(void)
{
    while (next_id < IN_ALL)
        receive_next();
}

static void check_stream(void)
{
    SOMETIMES(model_ran("tarn_ring_grow") && model_ran("tarn_ring_shrink"));
    SOMETIMES(model_ran("tarn_watch") && !model_ran("receiver_new"));
    SOMETIMES(model_ran("receiver_new"));
    destroy();
    ALWAYS(!dropped);
}

SCENARIO(channel_stream) = {setup_stream, {receive_all, send_the_rest}, check_stream, 2, 4};

// An item comes back while each end is in use.

static void setup_return(void)
{
    reopen(3);
    send(1);
    send(2);
    received[0] = tarn_channel_try_receive(channel);
}

static void return_first(void)
{
    tarn_result_drop(&received[0]);
}

static void receive_either(void)
{
    next_id = unwrap(tarn_channel_try_receive(channel));
}

static void send_third(void)
{
    send(3);
}

static void check_return(void)
{
    SOMETIMES(next_id == 1);
    SOMETIMES(next_id == 2);
    ALWAYS(unwrap(tarn_channel_try_receive(channel)) == 3 - next_id);
    ALWAYS(unwrap(tarn_channel_try_receive(channel)) == 3);
    destroy();
}

SCENARIO(channel_return) = {
    setup_return, {return_first, receive_either, send_third}, check_return, 2, 3};

// The first of two receivers is cancelled as an item is handed to it.

static void setup_receivers(void)
{
    setup();
    waiting[0] = tarn_channel_receive(channel);
    waiting[1] = tarn_channel_receive(channel);
}

static void cancel_first(void)
{
    tarn_cancel(waiting[0]);
}

static void wait_for_first(void)
{
    received[0] = tarn_wait(waiting[0]);
}

static void check_cancel(void)
{
    SOMETIMES(received[0].error == TARN_CANCELLED);
    SOMETIMES(!received[0].error && model_ran("tarn_waiter_cancel"));
    destroy();
    received[1] = tarn_take(waiting[1]);
    bool cancelled = received[0].error;
    ALWAYS(unwrap(received[cancelled]) == 1);
    ALWAYS(received[!cancelled].error == (cancelled ? TARN_CANCELLED : TARN_CLOSED));
}

SCENARIO(channel_cancel) = {
    setup_receivers, {wait_for_first, send_one, cancel_first}, check_cancel, 2, 3};

// A receive loses a race with the item in hand, which must reach the next receiver.

static tarn_promise rival;
static size_t winner;
static tarn_task raced;

static void setup_race(void)
{
    setup_receivers();
    rival = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    raced = tarn_race((tarn_task[]){waiting[0], tarn_promise_task(rival)}, 2, &winner);
}

static void complete_rival(void)
{
    tarn_promise_complete(rival, tarn_ok());
}

static void check_race(void)
{
    SOMETIMES(winner == 0);
    SOMETIMES(model_ran_on(0, "take_item_back"));
    SOMETIMES(model_ran_on(1, "take_item_back"));
    destroy();
    tarn_result outcomes[] = {tarn_take(raced), tarn_take(waiting[1])};
    ALWAYS(unwrap(outcomes[winner]) == 1);
    ALWAYS(outcomes[!winner].error == (winner ? 0 : TARN_CLOSED));
}

SCENARIO(channel_race) = {setup_race, {send_one, complete_rival}, check_race, 3, 4};

// A waiting sender meets a receive, a close and its cancel.

static void setup_sender(void)
{
    setup();
    send(1);
    waiting[0] = tarn_channel_send(channel, item(2));
}

static void receive_one(void)
{
    ALWAYS(unwrap(tarn_channel_try_receive(channel)) == 1);
}

static void close_channel(void)
{
    tarn_channel_close(channel);
}

static void check_close(void)
{
    tarn_result sent = tarn_take(waiting[0]);
    SOMETIMES(sent.error == TARN_CANCELLED);
    SOMETIMES(sent.error == TARN_CLOSED && model_ran("cancel_sender"));
    SOMETIMES(!sent.error && model_ran("cancel_sender"));
    ALWAYS((sent.error ? unwrap_item(sent.value) : unwrap(tarn_channel_try_receive(channel))) == 2);
    ALWAYS(tarn_channel_try_receive(channel).error == TARN_CLOSED);
    destroy();
}

SCENARIO(channel_close) = {
    setup_sender, {receive_one, close_channel, cancel_first}, check_close, 2, 3};

// The channel is destroyed while one receive is cancelled, and another gives its item back.

static void setup_destroy(void)
{
    setup_receivers();
    send(1);
}

static void forget_first(void)
{
    tarn_forget(waiting[0]);
}

static void cancel_second(void)
{
    tarn_cancel(waiting[1]);
}

static void check_destroy(void)
{
    tarn_result second = tarn_take(waiting[1]);
    SOMETIMES(!second.error);
    SOMETIMES(model_ran_on(0, "drop"));
    SOMETIMES(model_ran_on(1, "drop"));
    ALWAYS(second.error ? dropped == 1 : unwrap(second) == 1);
}

SCENARIO(channel_destroy) = {
    setup_destroy, {destroy, forget_first, cancel_second}, check_destroy, 2, 3};

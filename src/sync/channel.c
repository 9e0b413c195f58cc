// Channels. Receivers wait only while there is no item, and senders only while it is full.
#include "sync/lender.h"
#include "sync/ring.h"

#include <tarn/sync.h>

enum {
    OWN_ITEMS = 8,
    SPARE_ROOM = 2, // What sends leave free, so that items can come back when memory has run out.
};

// Under its lock.
struct tarn_channel {
    struct tarn_value_ring items;
    size_t capacity;
    uint32_t tag;
    bool closed;
    struct tarn_list receivers, senders; // A sender's value is its item.
    tarn_value own_items[OWN_ITEMS];
};

static const struct tarn_impl_ops sender_ops = {.cancel = tarn_waiter_cancel};

TARN_POOL(channels, tarn_channel, .name = "channel");
TARN_KIND(sender, struct tarn_waiter, "channel send", &sender_ops);
TARN_KIND(receiver, struct tarn_waiter, "channel receive", &tarn_borrower_ops);

// The item was accepted once, so neither the bound nor a close refuses it now.
static bool take_item_back(void *object, tarn_value item, struct tarn_waiter **next)
{
    tarn_channel *channel = object;
    *next = tarn_queue_pick(&channel->receivers);
    if (*next)
        return true;
    if (!tarn_ring_reserve(&channel->items, 1))
        return false;
    tarn_ring_push_front(&channel->items, item);
    return true;
}

tarn_channel *tarn_channel_create(const tarn_channel_options *options)
{
    static const tarn_channel_options defaults;
    if (!options)
        options = &defaults;
    if (!tarn_object_options_known(options->reserved_, sizeof options->reserved_))
        return NULL;
    tarn_channel *channel = channels_get();
    if (!channel)
        return NULL;
    channel->items = tarn_ring_in(channel->own_items, OWN_ITEMS);
    channel->capacity = options->capacity ? options->capacity : SIZE_MAX;
    channel->closed = false;
    tarn_list_init(&channel->receivers);
    tarn_list_init(&channel->senders);
    channel->tag = tarn_lender_open(
        (struct tarn_lender){channel, take_item_back, options->drop, options->ctx});
    if (channel->tag)
        return channel;
    channels_put(channel);
    return NULL;
}

void tarn_channel_close(tarn_channel *channel)
{
    struct tarn_list senders;
    struct tarn_list receivers;
    struct tarn_mutex *lock = tarn_lock_object(channel);
    channel->closed = true;
    tarn_queue_pick_all(&channel->senders, &senders);
    tarn_queue_pick_all(&channel->receivers, &receivers);
    tarn_mutex_unlock(lock);

    tarn_impl_enter();
    for (struct tarn_waiter *sender; !tarn_list_empty(&senders);) {
        sender = TARN_CONTAINER(senders.next, struct tarn_waiter, link);
        tarn_list_remove(&sender->link);
        tarn_finish(&sender->core, tarn_fail_with(TARN_CLOSED, sender->value));
    }
    tarn_queue_finish_all(&receivers, tarn_fail(TARN_CLOSED));
    tarn_impl_leave();
}

void tarn_channel_destroy(tarn_channel *channel)
{
    if (!channel)
        return;
    struct tarn_lender lender = tarn_lender_close(channel->tag);
    tarn_impl_enter();
    tarn_channel_close(channel);
    while (channel->items.count)
        tarn_lender_drop(&lender, tarn_ring_pop(&channel->items));
    channels_put(channel);
    tarn_impl_leave();
}

static inline tarn_task send_item(tarn_channel *channel, tarn_value item, bool may_wait)
{
    tarn_task task = tarn_impl_task_of(tarn_ok());
    struct tarn_waiter *receiver = NULL;
    struct tarn_mutex *lock = tarn_lock_object(channel);
    uint32_t tag = channel->tag;
    if (TARN_UNLIKELY_(channel->closed))
        task = tarn_impl_task_of(tarn_fail_with(TARN_CLOSED, item));
    else if (!tarn_list_empty(&channel->receivers))
        receiver = tarn_queue_pick(&channel->receivers);
    else if (channel->items.count >= channel->capacity)
        task = may_wait ? tarn_object_wait(&channel->senders, channel, sender_new(), item)
                        : tarn_task_failed(TARN_PENDING);
    else if (tarn_ring_reserve(&channel->items, 1 + SPARE_ROOM))
        tarn_ring_push(&channel->items, item);
    else
        task = tarn_impl_task_of(tarn_fail_with(TARN_NO_MEMORY, item));
    tarn_mutex_unlock(lock);
    if (receiver)
        tarn_finish(&receiver->core, tarn_lent(tag, item));
    return task;
}

static inline tarn_task receive_item(tarn_channel *channel, bool may_wait)
{
    tarn_task task;
    struct tarn_waiter *sender = NULL;
    struct tarn_mutex *lock = tarn_lock_object(channel);
    if (channel->items.count) {
        task = tarn_impl_task_of(tarn_lent(channel->tag, tarn_ring_pop(&channel->items)));
        if (!tarn_list_empty(&channel->senders) && channel->items.count < channel->capacity) {
            sender = tarn_queue_pick(&channel->senders);
            tarn_ring_push(&channel->items, sender->value);
        }
    } else if (may_wait && !channel->closed) {
        task = tarn_object_wait(&channel->receivers, channel, receiver_new(), tarn_ok().value);
    } else {
        task = tarn_task_failed(channel->closed ? TARN_CLOSED : TARN_PENDING);
    }
    tarn_mutex_unlock(lock);
    if (sender)
        tarn_finish(&sender->core, tarn_ok());
    return task;
}

// Only now may checked mode pool a result: the try forms need theirs inline.
static inline tarn_task hand_out(tarn_task task)
{
    // Else gcc stores the halves and loads them as one, which stalls for longer than a send takes.
    TARN_OPAQUE_(task.head_);
    TARN_OPAQUE_(task.body_);
    return tarn_task_is_inline(task) ? tarn_ready(tarn_impl_result_of(task)) : task;
}

tarn_task tarn_channel_send(tarn_channel *channel, tarn_value item)
{
    return hand_out(send_item(channel, item, true));
}

tarn_task tarn_channel_receive(tarn_channel *channel)
{
    return hand_out(receive_item(channel, true));
}

int tarn_channel_try_send(tarn_channel *channel, tarn_value item)
{
    return tarn_impl_result_of(send_item(channel, item, false)).error;
}

tarn_result tarn_channel_try_receive(tarn_channel *channel)
{
    return tarn_impl_result_of(receive_item(channel, false));
}

size_t tarn_channel_size(tarn_channel *channel)
{
    return tarn_object_count(channel, &channel->items.count);
}

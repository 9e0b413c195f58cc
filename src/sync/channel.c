// Channels. Receivers wait only while there is no item, and senders only while it is full.
//
// Each end has a lock: the object's first is the back's, and its second the front's. An item
// passes under one lock at a time, so a busy sender and receiver share little but the items. Each
// end knows how far it may go, and reads the other's position only when it gets there. All else
// takes both locks: starting to wait, admitting a sender, moving the ring, giving back and closing.
#include "base/lifecycle.h"
#include "base/patience.h"
#include "sync/lender.h"
#include "sync/ring.h"

#include <tarn/sync.h>

enum {
    OWN_ITEMS = 8,
    SPARE_ROOM = 2, // What sends leave free, so that items can come back when memory has run out.
    ITEMS_A_LINE = 8,
    ITEMS_AHEAD = 64, // How far an end prefetches: the other had those lines last.

    // See give_way.
    WATCH_END_NS = 1000,
    GOOD_RUN = 64,
    ITEM_NS = 5, // What a busy end needs for one.
};

// Written under its own lock.
struct channel_end {
    // Items are at [front.position, back.position). Release hands a place to the other end.
    _Atomic size_t position;
    size_t limit;               // `position` may advance to here without a look at anything else.
    struct tarn_list served;    // The other end's waiters. A sender's value is its item.
    const void *_Atomic thread; // The last to have reached `limit`. Relaxed: only a hint.
    struct tarn_patience for_any, for_more; // For the two cases of give_way.
    uint8_t watches;
};

struct tarn_channel {
    // These change under both locks.
    struct tarn_object_locks *locks;
    struct tarn_value_ring ring;
    size_t capacity;
    uint32_t tag;
    bool closed;

    _Alignas(TARN_LINE) struct channel_end front;
    _Alignas(TARN_LINE) struct channel_end back;
    tarn_value own_items[OWN_ITEMS];
};

static void cancel_sender(tarn_core *core)
{
    struct tarn_waiter *sender = (struct tarn_waiter *)(void *)core;
    tarn_waiter_cancel_under(sender, &tarn_locks_of(sender->owner)->second);
}

static const struct tarn_impl_ops sender_ops = {.cancel = cancel_sender};

TARN_POOL(channels, tarn_channel, .name = "channel");
TARN_KIND(sender, struct tarn_waiter, "channel send", &sender_ops);
TARN_KIND(receiver, struct tarn_waiter, "channel receive", &tarn_borrower_ops);

static inline size_t position_of(const struct channel_end *end)
{
    return atomic_load_explicit(&end->position, memory_order_acquire);
}

static inline void move_end(struct channel_end *end, size_t position)
{
    atomic_store_explicit(&end->position, position, memory_order_release);
}

static inline void push_item(tarn_channel *channel, size_t tail, tarn_value item)
{
    *tarn_ring_at(&channel->ring, tail) = item;
    move_end(&channel->back, tail + 1);
}

static inline tarn_result pop_item(tarn_channel *channel, size_t head)
{
    tarn_result result = tarn_lent(channel->tag, *tarn_ring_at(&channel->ring, head));
    move_end(&channel->front, head + 1);
    return result;
}

static inline void prefetch_place(const tarn_channel *channel, const struct channel_end *end,
                                  size_t position, size_t ahead)
{
    if (end->limit - position > ahead)
        TARN_PREFETCH_(tarn_ring_at(&channel->ring, position + ahead));
}

// For an end whose limit has just moved on.
static void prefetch_run(const tarn_channel *channel, const struct channel_end *end)
{
    size_t position = position_of(end);
    for (size_t ahead = ITEMS_A_LINE; ahead <= ITEMS_AHEAD; ahead += ITEMS_A_LINE)
        prefetch_place(channel, end, position, ahead);
}

// With both locks, which may have changed what the limits rest on: releases the front's.
static inline void release_front(tarn_channel *channel)
{
    channel->front.limit = position_of(&channel->front);
    channel->back.limit = position_of(&channel->back);
    tarn_mutex_unlock(&channel->locks->second);
}

static inline void release_both(tarn_channel *channel)
{
    release_front(channel);
    tarn_mutex_unlock(&channel->locks->first);
}

// Notes that this thread is at `end`, and returns whether another was last at `other`.
static inline bool ends_apart(struct channel_end *end, const struct channel_end *other)
{
    const void *here = tarn_this_thread();
    const void *there = atomic_load_explicit(&other->thread, memory_order_relaxed);
    if (atomic_load_explicit(&end->thread, memory_order_relaxed) != here)
        atomic_store_explicit(&end->thread, here, memory_order_relaxed);
    return there != here && there;
}

// Lets go of `lock` for a moment if the other end, which is on another thread, may use it to move.
// With nothing to go on with, that saves a wait and its wake-up. With little, it saves coming back
// for each few items, which takes the other end's line from it every time.
static void give_way(tarn_channel *channel, struct channel_end *end, struct tarn_mutex *lock,
                     bool may_wait)
{
    bool sends = end == &channel->back;
    const struct channel_end *other = sends ? &channel->front : &channel->back;
    size_t seen = position_of(other);
    size_t run =
        sends ? tarn_excess(channel->capacity, position_of(end) - seen) : seen - position_of(end);
    size_t good_run = tarn_min(channel->capacity / 2, GOOD_RUN);
    struct tarn_patience *patience = run ? &end->for_more : &end->for_any;
    if ((run ? run >= good_run : !may_wait) || !tarn_list_empty(&end->served) ||
        !tarn_patience_allows(patience))
        return;
    // Now and then it has to wait, or a steady stream would keep this thread from its loop.
    if (!run && !++end->watches)
        return;
    tarn_mutex_unlock(lock);
    if (run)
        tarn_pause((int64_t)good_run * ITEM_NS);
    else
        tarn_watch(&other->position, seen, WATCH_END_NS);
    tarn_mutex_lock(lock);
    tarn_patience_learn(patience, position_of(other) != seen);
}

// The item was accepted once, so neither the bound nor a close refuses it now.
static bool take_item_back(void *object, tarn_value item, struct tarn_waiter **next)
{
    tarn_channel *channel = object;
    *next = tarn_queue_pick(&channel->back.served);
    if (*next)
        return true;
    tarn_mutex_lock(&channel->locks->second);
    size_t head = position_of(&channel->front);
    bool kept = tarn_ring_reserve(&channel->ring, head, position_of(&channel->back), 1);
    if (kept) {
        *tarn_ring_at(&channel->ring, head - 1) = item;
        move_end(&channel->front, head - 1);
    }
    release_front(channel);
    return kept;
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
    *channel = (tarn_channel){.locks = tarn_locks_of(channel),
                              .ring = tarn_ring_in(channel->own_items, OWN_ITEMS, 1),
                              .capacity = options->capacity ? options->capacity : SIZE_MAX};
    tarn_list_init(&channel->back.served);
    tarn_list_init(&channel->front.served);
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
    tarn_mutex_lock(&channel->locks->first);
    tarn_mutex_lock(&channel->locks->second);
    channel->closed = true;
    tarn_queue_pick_all(&channel->front.served, &senders);
    tarn_queue_pick_all(&channel->back.served, &receivers);
    release_both(channel);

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
    size_t tail = position_of(&channel->back);
    for (size_t head = position_of(&channel->front); head != tail; head++)
        tarn_lender_drop(&lender, *tarn_ring_at(&channel->ring, head));
    tarn_ring_fit(&channel->ring, tail, tail);
    channels_put(channel);
    tarn_impl_leave();
}

// Only an awaitable form lets checked mode pool its result: the try forms need theirs inline.
static inline tarn_task hand_out(tarn_result result, bool may_wait)
{
    return may_wait ? tarn_ready(result) : tarn_impl_task_of(result);
}

// Comes with the back's lock, when no receiver waits.
TARN_NOINLINE_ static tarn_task send_with_both(tarn_channel *channel, tarn_value item,
                                               bool may_wait)
{
    tarn_mutex_lock(&channel->locks->second);
    size_t head = position_of(&channel->front);
    size_t tail = position_of(&channel->back);
    int error = 0;
    if (channel->closed)
        error = TARN_CLOSED;
    else if (tail - head >= channel->capacity)
        error = TARN_PENDING;
    else if (tarn_ring_reserve(&channel->ring, head, tail, 1 + SPARE_ROOM))
        push_item(channel, tail, item);
    else
        error = TARN_NO_MEMORY;
    if (error == TARN_PENDING && may_wait) {
        tarn_task task = tarn_object_wait(&channel->front.served, channel, sender_new(), item);
        release_both(channel);
        return task;
    }
    release_both(channel);
    return hand_out(error ? tarn_fail_with(error, item) : tarn_ok(), may_wait);
}

// Comes with the back's lock.
TARN_NOINLINE_ static tarn_task send_at_limit(tarn_channel *channel, tarn_value item, bool may_wait)
{
    bool apart = ends_apart(&channel->back, &channel->front);
    if (apart)
        give_way(channel, &channel->back, &channel->locks->first, may_wait);
    struct tarn_waiter *receiver = tarn_queue_pick(&channel->back.served);
    if (receiver) {
        tarn_result result = tarn_lent(channel->tag, item);
        tarn_mutex_unlock(&channel->locks->first);
        tarn_finish(&receiver->core, result);
        return hand_out(tarn_ok(), may_wait);
    }
    size_t tail = position_of(&channel->back);
    size_t head = position_of(&channel->front);
    if (TARN_UNLIKELY_(channel->closed))
        return send_with_both(channel, item, may_wait);
    if (!may_wait && tail - head >= channel->capacity) {
        tarn_mutex_unlock(&channel->locks->first);
        return tarn_task_failed(TARN_PENDING);
    }
    size_t most = tarn_min(channel->capacity, channel->ring.mask + 1 - SPARE_ROOM);
    if (tail - head >= most)
        return send_with_both(channel, item, may_wait);
    channel->back.limit = head + most;
    if (apart)
        prefetch_run(channel, &channel->back);
    push_item(channel, tail, item);
    tarn_mutex_unlock(&channel->locks->first);
    return hand_out(tarn_ok(), may_wait);
}

static inline tarn_task send_item(tarn_channel *channel, tarn_value item, bool may_wait)
{
    struct tarn_mutex *lock = tarn_mutex_lock(&channel->locks->first);
    size_t tail = position_of(&channel->back);
    if (TARN_UNLIKELY_(tail == channel->back.limit))
        return send_at_limit(channel, item, may_wait);
    prefetch_place(channel, &channel->back, tail, ITEMS_AHEAD);
    push_item(channel, tail, item);
    tarn_mutex_unlock(lock);
    return hand_out(tarn_ok(), may_wait);
}

// Comes with the front's lock.
TARN_NOINLINE_ static tarn_task receive_with_both(tarn_channel *channel, bool may_wait)
{
    if (!tarn_mutex_try(&channel->locks->first)) {
        tarn_mutex_unlock(&channel->locks->second);
        tarn_mutex_lock(&channel->locks->first);
        tarn_mutex_lock(&channel->locks->second);
    }
    size_t head = position_of(&channel->front);
    size_t tail = position_of(&channel->back);
    tarn_result result = tarn_fail(channel->closed ? TARN_CLOSED : TARN_PENDING);
    struct tarn_waiter *sender = NULL;
    if (head != tail) {
        result = pop_item(channel, head++);
        sender = tail - head < channel->capacity ? tarn_queue_pick(&channel->front.served) : NULL;
        if (sender)
            push_item(channel, tail++, sender->value);
    }
    tarn_ring_fit(&channel->ring, head, tail);
    if (result.error == TARN_PENDING && may_wait) {
        tarn_task task =
            tarn_object_wait(&channel->back.served, channel, receiver_new(), tarn_ok().value);
        release_both(channel);
        return task;
    }
    release_both(channel);
    if (sender)
        tarn_finish(&sender->core, tarn_ok());
    return hand_out(result, may_wait);
}

// Comes with the front's lock.
TARN_NOINLINE_ static tarn_task receive_at_limit(tarn_channel *channel, bool may_wait)
{
    bool apart = ends_apart(&channel->front, &channel->back);
    if (apart)
        give_way(channel, &channel->front, &channel->locks->second, may_wait);
    size_t head = position_of(&channel->front);
    size_t tail = position_of(&channel->back);
    if (!may_wait && head == tail && !channel->closed) {
        tarn_mutex_unlock(&channel->locks->second);
        return tarn_task_failed(TARN_PENDING);
    }
    // A stream between threads runs dry all the time, so only a wait takes its smallest array.
    size_t least = apart && channel->ring.sparse == 1 ? 0 : channel->ring.sparse;
    if (tail - head <= least || !tarn_list_empty(&channel->front.served))
        return receive_with_both(channel, may_wait);
    channel->front.limit = tail - least;
    if (apart)
        prefetch_run(channel, &channel->front);
    tarn_result result = pop_item(channel, head);
    tarn_mutex_unlock(&channel->locks->second);
    return hand_out(result, may_wait);
}

static inline tarn_task receive_item(tarn_channel *channel, bool may_wait)
{
    struct tarn_mutex *lock = tarn_mutex_lock(&channel->locks->second);
    size_t head = position_of(&channel->front);
    if (TARN_UNLIKELY_(head == channel->front.limit))
        return receive_at_limit(channel, may_wait);
    prefetch_place(channel, &channel->front, head, ITEMS_AHEAD);
    tarn_result result = pop_item(channel, head);
    tarn_mutex_unlock(lock);
    return hand_out(result, may_wait);
}

tarn_task tarn_channel_send(tarn_channel *channel, tarn_value item)
{
    return send_item(channel, item, true);
}

tarn_task tarn_channel_receive(tarn_channel *channel)
{
    return receive_item(channel, true);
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
    // While the back stands still, this is the count at the moment that the front is read.
    struct tarn_mutex *lock = tarn_mutex_lock(&channel->locks->first);
    size_t size = position_of(&channel->back) - position_of(&channel->front);
    tarn_mutex_unlock(lock);
    return size;
}

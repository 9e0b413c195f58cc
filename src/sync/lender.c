#include "sync/lender.h"

#include "base/lifecycle.h"
#include "base/memory.h"
#include "base/report.h"
#include "task/ready.h"

#include <errno.h>

// A name is generation * MOST_LENDERS + index.
enum {
    MOST_LENDERS = 1 << 20,
    LENDER_CHUNK = 1024,
    RESTING = 512, // A closed entry is not reused until this many more have closed.
};

struct lender_entry {
    struct tarn_lender lender;
    struct lender_entry *next_closed;
    uint32_t name;
    // Its name while it is open. Relaxed: it is cleared and tested under the object's lock.
    _Atomic uint32_t open_as;
};

enum { NOT_OPEN = TARN_TAG_LENT };

// Under the control lock. Entries never move.
static struct {
    struct lender_entry *chunks[MOST_LENDERS / LENDER_CHUNK];
    struct lender_entry *oldest_closed, *newest_closed;
    uint32_t made, closed;
    uint32_t first_generation; // Differs after a shutdown, which results can outlive.
} lenders;

static struct lender_entry *entry_named(uint32_t name)
{
    uint32_t index = name % MOST_LENDERS;
    struct lender_entry *entry =
        index < lenders.made ? &lenders.chunks[index / LENDER_CHUNK][index % LENDER_CHUNK] : NULL;
    return entry && entry->name == name ? entry : NULL;
}

static uint32_t next_generation(uint32_t name)
{
    return (name + MOST_LENDERS) % TARN_TAG_LENT;
}

static struct lender_entry *vacant_entry(void)
{
    uint32_t index = lenders.made;
    if (index % LENDER_CHUNK == 0 && lenders.closed > RESTING) {
        struct lender_entry *entry = lenders.oldest_closed;
        lenders.oldest_closed = entry->next_closed;
        lenders.closed--;
        entry->name = next_generation(entry->name);
        return entry;
    }
    if (index == MOST_LENDERS)
        return NULL;
    struct lender_entry **chunk = &lenders.chunks[index / LENDER_CHUNK];
    if (!*chunk)
        *chunk = TARN_NEW_ARRAY(struct lender_entry, LENDER_CHUNK);
    if (!*chunk)
        return NULL;
    struct lender_entry *entry = &(*chunk)[index % LENDER_CHUNK];
    entry->name = lenders.first_generation + lenders.made++;
    return entry;
}

static size_t free_lenders(void)
{
    tarn_lock();
    if (lenders.closed == lenders.made) {
        for (uint32_t i = 0; i * LENDER_CHUNK < lenders.made; i++) {
            TARN_DELETE_ARRAY(struct lender_entry, lenders.chunks[i], LENDER_CHUNK);
            lenders.chunks[i] = NULL;
        }
        lenders.made = lenders.closed = 0;
        lenders.first_generation = next_generation(lenders.first_generation);
    }
    tarn_unlock();
    return 0;
}

void tarn_lender_drop(const struct tarn_lender *lender, tarn_value value)
{
    if (!lender->drop)
        return;
    tarn_callback_begin();
    lender->drop(value, lender->ctx);
    tarn_callback_end();
}

static void finish_borrower(tarn_core *core, tarn_loop *loop)
{
    (void)loop;
    tarn_finish(core, core->result);
}

const struct tarn_impl_ops tarn_borrower_ops = {.cancel = tarn_waiter_cancel,
                                                .visit = finish_borrower};

static void give_back(uint32_t name, tarn_value value)
{
    tarn_lock();
    struct lender_entry *entry = entry_named(name);
    struct tarn_lender lender = entry ? entry->lender : (struct tarn_lender){0};
    tarn_unlock();
    if (!entry)
        return;

    struct tarn_waiter *next = NULL;
    struct tarn_mutex *lock = tarn_lock_object(lender.object);
    bool taken = atomic_load_explicit(&entry->open_as, memory_order_relaxed) == name &&
                 lender.take_back(lender.object, value, &next);
    tarn_mutex_unlock(lock);
    if (!taken)
        tarn_lender_drop(&lender, value);
    if (!next)
        return;
    // Through the ready list: this waiter may be forgotten too, and so may a million after it.
    next->core.result = tarn_lent(TARN_TAG_LENT | name, value);
    tarn_impl_enter();
    tarn_ready_push(tarn_message(&next->core, TARN_VISIT));
    tarn_impl_leave();
}

uint32_t tarn_lender_open(struct tarn_lender lender)
{
    static const struct tarn_layer layer = {.id = TARN_LAYER_LENDERS, .shutdown = free_lenders};
    tarn_layer_start(&layer);
    tarn_queues_start();
    atomic_store_explicit(&tarn_give_back, give_back, memory_order_relaxed);
    uint32_t tag = 0;
    tarn_lock();
    struct lender_entry *entry = vacant_entry();
    if (entry) {
        entry->lender = lender;
        atomic_store_explicit(&entry->open_as, entry->name, memory_order_relaxed);
        tag = TARN_TAG_LENT | entry->name;
    }
    tarn_unlock();
    if (!tag)
        tarn_error(ENOMEM, "no room for another channel or semaphore");
    return tag;
}

struct tarn_lender tarn_lender_close(uint32_t tag)
{
    tarn_lock();
    struct lender_entry *entry = entry_named(tag % TARN_TAG_LENT);
    struct tarn_lender lender = entry->lender;
    tarn_unlock();

    struct tarn_mutex *lock = tarn_lock_object(lender.object);
    atomic_store_explicit(&entry->open_as, NOT_OPEN, memory_order_relaxed);
    tarn_mutex_unlock(lock);

    tarn_lock();
    *(lenders.closed++ ? &lenders.newest_closed->next_closed : &lenders.oldest_closed) = entry;
    lenders.newest_closed = entry;
    tarn_unlock();
    return lender;
}

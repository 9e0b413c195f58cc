#include "pool/check_ledger.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/report.h"
#include "base/text.h"

#include <stdio.h>

enum { FEWEST_BUCKETS = 64, SPARSEST = 8, NAME_BYTES = 96 };

// Under the control lock. A small ledger allocates nothing, so an empty one has nothing to free.
static struct tarn_record *first_buckets[FEWEST_BUCKETS];
static struct tarn_record **buckets = first_buckets;
static size_t bucket_count = FEWEST_BUCKETS;
static size_t record_count;

static uintptr_t key_of(const void *object)
{
    return ~(uintptr_t)object;
}

static struct tarn_record **bucket_of(uintptr_t key)
{
    return &buckets[(key * TARN_SCATTER >> 32) & (bucket_count - 1)];
}

static void link_record(struct tarn_record *record)
{
    struct tarn_record **bucket = bucket_of(record->key);
    record->next = *bucket;
    *bucket = record;
}

// Without memory the chains just stay as they are.
static void rehash(size_t count)
{
    struct tarn_record **old = buckets;
    size_t old_count = bucket_count;
    struct tarn_record **fresh =
        count == FEWEST_BUCKETS ? first_buckets : TARN_NEW_ARRAY(struct tarn_record *, count);
    if (!fresh)
        return;
    buckets = fresh;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct tarn_record *record; (record = old[i]);) {
            old[i] = record->next;
            link_record(record);
        }
    }
    if (old != first_buckets)
        TARN_DELETE_ARRAY(struct tarn_record *, old, old_count);
}

void tarn_ledger_add(struct tarn_record *record)
{
    record->key = key_of(record->object);
    tarn_lock();
    link_record(record);
    if (++record_count > bucket_count)
        rehash(2 * bucket_count);
    tarn_unlock();
}

void tarn_ledger_remove(struct tarn_record *record)
{
    tarn_lock();
    struct tarn_record **link = bucket_of(record->key);
    while (*link != record)
        link = &(*link)->next;
    *link = record->next;
    if (--record_count < bucket_count / SPARSEST && bucket_count > FEWEST_BUCKETS)
        rehash(record_count ? bucket_count / 2 : FEWEST_BUCKETS);
    tarn_unlock();
}

// How well a record fits an object that comes back, from worst to best.
enum fit { UNKNOWN, ELSEWHERE, IDLE, LENT };

static enum fit fit_of(struct tarn_record *record, const tarn_pool *pool, size_t loan)
{
    if (record->pool != pool || record->loan != loan)
        return ELSEWHERE;
    return atomic_load_explicit(&record->lent, memory_order_relaxed) ? LENT : IDLE;
}

struct match {
    enum fit fit;
    struct tarn_record *record;
};

// Control lock held.
static struct match best_match(const tarn_pool *pool, const void *object, size_t loan)
{
    struct match best = {UNKNOWN, NULL};
    uintptr_t key = key_of(object);
    for (struct tarn_record *record = *bucket_of(key); record; record = record->next) {
        enum fit fit = record->key == key ? fit_of(record, pool, loan) : UNKNOWN;
        if (fit > best.fit)
            best = (struct match){fit, record};
    }
    return best;
}

static enum fit best_fit(const tarn_pool *pool, const void *object, size_t loan)
{
    tarn_lock();
    enum fit fit = best_match(pool, object, loan).fit;
    tarn_unlock();
    return fit;
}

bool tarn_ledger_expects(const tarn_pool *pool, const void *object, size_t loan)
{
    return best_fit(pool, object, loan) == LENT;
}

bool tarn_ledger_knows(const void *object)
{
    return best_fit(NULL, object, 0) != UNKNOWN;
}

static bool lends_arrays(const tarn_pool *pool)
{
    return !pool || pool->checks.arrays;
}

// The pool's name, or else one for the unpooled arrays of that size, which is left in `room`.
static const char *name_of(const tarn_pool *pool, size_t loan, char room[static NAME_BYTES])
{
    if (pool)
        return pool->options.name;
    (void)snprintf(room, NAME_BYTES, "array %zu B", loan);
    return room;
}

struct tarn_record *tarn_ledger_receive(const tarn_pool *pool, void *object, size_t loan)
{
    char room[NAME_BYTES];
    char owner[NAME_BYTES];
    bool wrong_size = false;
    tarn_lock();
    struct match match = best_match(pool, object, loan);
    if (match.fit == LENT) {
        atomic_store_explicit(&match.record->lent, false, memory_order_relaxed);
    } else if (match.fit == ELSEWHERE) {
        // Now: that pool may be gone once the lock is.
        tarn_printable(owner, sizeof owner, name_of(match.record->pool, match.record->loan, room));
        wrong_size = lends_arrays(pool) && lends_arrays(match.record->pool);
    }
    tarn_unlock();
    if (match.fit == LENT) {
        match.record->object = object;
        return match.record;
    }

    const char *name = name_of(pool, loan, room);
    if (match.fit == IDLE)
        tarn_report_misuse(TARN_MISUSE_DOUBLE_PUT, name, "%p was put twice", object);
    else if (match.fit == UNKNOWN)
        tarn_report_misuse(TARN_MISUSE_FOREIGN, name,
                           "%p was put, but no pool lent it, or it has been destroyed", object);
    else if (wrong_size)
        tarn_report_misuse(TARN_MISUSE_WRONG_SIZE, name,
                           "%p was returned with the wrong size: it is an \"%s\"", object, owner);
    else
        tarn_report_misuse(TARN_MISUSE_WRONG_POOL, name, "%p was put, but belongs to \"%s\"",
                           object, owner);
    return NULL;
}

#include "pool/check_quarantine.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "pool/ceiling.h"
#include "pool/object.h"
#include "pool/spares.h"

#include <errno.h>
#include <string.h>

// The quarantine takes at most this part of the ceiling.
enum { CEILING_PARTS = 4 };

static size_t held(tarn_pool *pool)
{
    return tarn_count(&pool->checks.quarantined);
}

static bool has_room(tarn_pool *pool)
{
    return held(pool) < tarn_min(TARN_QUARANTINE, tarn_count(&pool->ceiling) / CEILING_PARTS);
}

// These three need the control lock. The queue runs from the newest to the oldest.
static void insert(tarn_pool *pool, size_t place, struct tarn_record *record)
{
    void **queue = pool->checks.quarantine;
    memmove(&queue[place + 1], &queue[place], (held(pool) - place) * sizeof *queue);
    queue[place] = record;
    atomic_fetch_add_explicit(&pool->checks.quarantined, 1, memory_order_relaxed);
}

static void **remove_oldest(tarn_pool *pool, size_t n)
{
    atomic_fetch_sub_explicit(&pool->checks.quarantined, n, memory_order_relaxed);
    return &pool->checks.quarantine[held(pool)];
}

static bool make_place(tarn_pool *pool)
{
    return has_room(pool) && tarn_credits_take(pool, NULL, 1);
}

struct tarn_record *tarn_quarantine_admit(tarn_pool *pool, struct tarn_record *record)
{
    struct tarn_record *leaving = NULL;
    tarn_lock();
    if (!make_place(pool))
        leaving = held(pool) ? *remove_oldest(pool, 1) : record;
    if (leaving != record)
        insert(pool, 0, record);
    tarn_unlock();
    return leaving;
}

struct tarn_record *tarn_quarantine_take(tarn_pool *pool)
{
    tarn_lock();
    struct tarn_record *record = held(pool) ? *remove_oldest(pool, 1) : NULL;
    tarn_unlock();
    tarn_credits_give(pool, record != NULL);
    return record;
}

// Fills it with new objects, as its oldest, and returns one more. All at once, since a pool that
// grew by one for each get would take many rounds to warm up.
static struct tarn_record *fill(tarn_pool *pool)
{
    int saved = errno;
    struct tarn_record *record;
    for (bool placed = true; placed && (record = tarn_object_create(pool));) {
        tarn_lock();
        placed = make_place(pool);
        if (placed)
            insert(pool, held(pool), record);
        tarn_unlock();
    }
    errno = saved;
    return record;
}

// A reserve is there so that gets do not create; and a pool that has been turning objects away
// would go on creating them for ever.
static bool may_grow(tarn_pool *pool)
{
    tarn_lock();
    bool reserved = pool->reserve != 0;
    tarn_unlock();
    return !reserved && !atomic_load_explicit(&pool->remembered, memory_order_relaxed);
}

struct tarn_record *tarn_quarantine_supply(tarn_pool *pool, bool may_create)
{
    if (!held(pool))
        return NULL;
    struct tarn_record *record = may_create && may_grow(pool) ? fill(pool) : NULL;
    return record ? record : tarn_quarantine_take(pool);
}

void tarn_quarantine_flush(tarn_pool *pool, struct tarn_shelf *shelf)
{
    for (size_t n; (n = tarn_min(held(pool), TARN_LARGE_LOAD));) {
        struct tarn_magazine *magazine =
            tarn_magazine_load(pool, &pool->checks.quarantine[held(pool) - n], n);
        if (!magazine)
            return;
        (void)remove_oldest(pool, n);
        tarn_shelf_pack(shelf, &pool->rack, magazine);
    }
}

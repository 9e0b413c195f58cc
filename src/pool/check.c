#include "pool/check.h"

#include "base/poison.h"
#include "base/report.h"
#include "pool/cache.h"
#include "pool/check_ledger.h"
#include "pool/check_quarantine.h"
#include "pool/object.h"
#include "pool/trim.h"

#include <tarn/inspect.h>

void tarn_check_configure(tarn_pool *pool, const tarn_settings *settings)
{
    struct tarn_checks *checks = &pool->checks;
    checks->on = settings->check;
    checks->unpooled = !settings->pooling;
    pool->diverted = checks->on || checks->unpooled;
    if (!checks->on)
        return;
    checks->arrays = tarn_arrays_own(&pool->options);
    checks->watched = !pool->options.create || checks->arrays || tarn_buffers_adopt(&pool->options);
    checks->poisoned = checks->watched && tarn_poison_works();
}

// A real-time handle has to keep its objects, and to give them back.
static bool is_real_time(const struct tarn_local *local)
{
    return local && local->real_time;
}

static bool keeps_nothing(const tarn_pool *pool, const struct tarn_local *local)
{
    return pool->checks.unpooled && !is_real_time(local);
}

// An *item* is what the tiers hold: a record if the pool is checked, and else the object.
static void *lend(const tarn_pool *pool, void *item)
{
    return item && pool->checks.on ? tarn_record_lend(item) : item;
}

// The item of an object that comes back. NULL if there is none, or this is a mistake.
static void *receive(tarn_pool *pool, void *object)
{
    return object && pool->checks.on ? tarn_ledger_receive(pool, object, 0) : object;
}

void *tarn_diverted_get(tarn_pool *pool, struct tarn_local *local, bool may_create)
{
    void *item = keeps_nothing(pool, local) ? NULL : tarn_tiers_take(pool, local);
    if (!item && pool->checks.poisoned)
        item = tarn_quarantine_supply(pool, may_create);
    if (!item && may_create)
        item = tarn_object_create(pool);
    return lend(pool, item);
}

void tarn_diverted_put(tarn_pool *pool, struct tarn_local *local, void *object)
{
    void *item = receive(pool, object);
    if (!item)
        return;
    if (!tarn_object_reset(pool, object) || keeps_nothing(pool, local)) {
        tarn_object_destroy(pool, item);
        return;
    }
    if (pool->checks.watched)
        tarn_record_seal(item);
    if (pool->checks.poisoned && !is_real_time(local)) {
        tarn_trim_note_put(pool);
        item = tarn_quarantine_admit(pool, item);
    }
    if (item && !tarn_tiers_keep(pool, local, item))
        tarn_object_turn_away(pool, item);
}

// It skips the quarantine, whose oldest object might have to be destroyed.
bool tarn_diverted_try_put(struct tarn_local *local, void *object)
{
    tarn_pool *pool = local->pool;
    void *item = receive(pool, object);
    if (!item)
        return true;
    if (tarn_object_reset(pool, object) && !keeps_nothing(pool, local)) {
        if (pool->checks.watched)
            tarn_record_seal(item);
        if (tarn_tiers_keep(pool, local, item))
            return true;
    }
    (void)lend(pool, item);
    return false;
}

void tarn_diverted_discard(tarn_pool *pool, void *object)
{
    void *item = receive(pool, object);
    if (item)
        tarn_object_destroy(pool, item);
}

static void report_left_out(const tarn_pool_info *info, void *ctx)
{
    (void)ctx;
    if (info->in_use)
        tarn_report_misuse(TARN_MISUSE_LEFT_OUT, info->name, "%zu still in use at shutdown",
                           info->in_use);
}

void tarn_check_report_left(void)
{
    if (!tarn_settings_get().check)
        return;
    tarn_pools_visit(report_left_out, NULL);
    report_left_out(
        &(tarn_pool_info){.name = "unpooled arrays and snapshots", .in_use = tarn_loans()}, NULL);
}

#include "pool/local.h"

#include "pool/ceiling.h"
#include "pool/object.h"
#include "pool/pin.h"
#include "pool/reclaim.h"
#include "pool/roster.h"
#include "pool/spares.h"

#include <string.h>

static struct tarn_local *make_local(tarn_pool *pool)
{
    struct tarn_local *local = TARN_NEW(struct tarn_local);
    if (!local)
        return NULL;
    local->cache.top = local->slots = tarn_magazine_array_new();
    tarn_local_set_floor(local, false);
    local->cache.reset = pool->options.reset;
    local->cache.ctx = pool->options.ctx;
    local->pool = pool;
    tarn_deque_init(&local->deque);
    tarn_list_init(&local->link);
    if (local->slots && tarn_roster_add(pool, local)) {
        tarn_spares_provide(pool, tarn_pool_live(pool));
        return local;
    }
    tarn_magazine_array_free(local->slots);
    TARN_DELETE(struct tarn_local, local);
    return NULL;
}

struct tarn_local *tarn_local_acquire(tarn_pool *pool)
{
    struct tarn_local *local = tarn_list_empty(&pool->vacant)
                                   ? make_local(pool)
                                   : TARN_CONTAINER(pool->vacant.next, struct tarn_local, link);
    if (local) {
        tarn_list_remove(&local->link);
        pool->owners++;
    }
    return local;
}

void tarn_local_release(struct tarn_local *local)
{
    tarn_pool *pool = local->pool;
    pool->owners--;
    if (pool->state == TARN_POOL_DYING)
        return;

    // No flag is needed: trims hold the control lock whenever they hold one. The deque stays as
    // it is, for thieves and the next owner.
    tarn_local_set_floor(local, false);
    tarn_local_set_limit(local, 0);
    tarn_reclaim_own(local, &pool->depot, 0);
    tarn_credits_give(pool, tarn_capacity_surrender(local));
    void *unkept[TARN_CACHE_SLOTS_];
    size_t n = tarn_local_top(local);
    memcpy(unkept, &local->slots[1], n * sizeof *unkept);
    tarn_local_set_top(local, 0);
    local->real_time = 0;
    tarn_list_append(&pool->vacant, &local->link);
    if (!n)
        return;

    struct tarn_pin pin;
    tarn_pin_and_unlock(&pin, pool);
    while (n)
        tarn_object_turn_away(pool, unkept[--n]);
    tarn_lock_and_unpin(&pin);
}

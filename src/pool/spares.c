#include "pool/spares.h"

#include "base/arith.h"
#include "pool/roster.h"

// From the rack, or else from any thread.
static struct tarn_magazine *find_shared(tarn_pool *pool, const struct tarn_local *asker,
                                         enum tarn_magazine_kind kind)
{
    struct tarn_magazine *magazine = tarn_magazine_pop(&pool->rack.empty[kind], &pool->rack);
    while (!magazine && kind == TARN_LARGE) {
        struct tarn_local *owner = tarn_roster_find(pool, TARN_OFFER_MAGAZINES, asker);
        if (!owner)
            break;
        magazine = tarn_magazine_pop(&owner->emptied, &pool->rack);
    }
    return magazine;
}

static inline struct tarn_magazine *find_own(struct tarn_local *local, enum tarn_magazine_kind kind)
{
    if (kind == TARN_LARGE)
        return tarn_magazine_pop(&local->emptied, &local->pool->rack);
    return local->spare_count ? local->spares[--local->spare_count] : NULL;
}

static inline struct tarn_magazine *find_empty(tarn_pool *pool, struct tarn_local *local,
                                               enum tarn_magazine_kind kind)
{
    struct tarn_magazine *magazine = local ? find_own(local, kind) : NULL;
    return magazine ? magazine : find_shared(pool, local, kind);
}

struct tarn_magazine *tarn_magazine_for(tarn_pool *pool, struct tarn_local *local, size_t n,
                                        bool may_allocate)
{
    enum tarn_magazine_kind kind = tarn_magazine_kind_for(n);
    struct tarn_magazine *magazine = find_empty(pool, local, kind);
    if (!magazine && kind == TARN_SMALL)
        magazine = find_empty(pool, local, TARN_LARGE);
    return magazine || !may_allocate ? magazine : tarn_magazine_make(&pool->rack, kind);
}

struct tarn_magazine *tarn_magazine_load(tarn_pool *pool, void *const *objects, size_t n)
{
    struct tarn_magazine *magazine = tarn_magazine_for(pool, NULL, n, true);
    if (magazine)
        tarn_magazine_top_up(magazine, objects, n);
    return magazine;
}

void tarn_spares_keep(struct tarn_local *local, struct tarn_magazine *magazine)
{
    struct tarn_rack *rack = &local->pool->rack;
    if (magazine->kind == TARN_LARGE) {
        tarn_stack_push(&local->emptied, &rack->table, magazine->entry);
        tarn_roster_offer(local, TARN_OFFER_MAGAZINES);
    } else if (local->spare_count < TARN_SPARES) {
        local->spares[local->spare_count++] = magazine;
    } else {
        tarn_rack_put(rack, magazine);
    }
}

void tarn_spares_return(struct tarn_local *local)
{
    while (local->spare_count)
        tarn_rack_put(&local->pool->rack, local->spares[--local->spare_count]);
}

void tarn_spares_provide(tarn_pool *pool, size_t live)
{
    tarn_rack_provide(&pool->rack, tarn_min(live, tarn_count(&pool->ceiling)),
                      pool->heavy ? 0 : tarn_excess(tarn_count(&pool->locals), 1));
}

size_t tarn_spares_shed(tarn_pool *pool, size_t most)
{
    size_t live = tarn_pool_live(pool);
    size_t freed = 0;
    for (enum tarn_magazine_kind kind = 0; kind < TARN_MAGAZINE_KINDS; kind++) {
        for (; freed < most && tarn_rack_has_surplus(&pool->rack, kind, live); freed++) {
            struct tarn_magazine *magazine = find_shared(pool, NULL, kind);
            if (!magazine)
                break;
            tarn_magazine_free(&pool->rack, magazine);
        }
    }
    return freed;
}

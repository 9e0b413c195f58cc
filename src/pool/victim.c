#include "pool/victim.h"

#include "pool/roster.h"

static struct tarn_shelf *shelf_of(tarn_pool *pool, struct tarn_local *owner)
{
    return owner ? &owner->victim : &pool->victim;
}

static void offer_aged(struct tarn_local *owner)
{
    if (owner)
        tarn_roster_offer(owner, TARN_OFFER_AGED);
}

void tarn_victim_add(tarn_pool *pool, struct tarn_local *owner, struct tarn_magazine *magazine)
{
    if (pool->heavy)
        owner = NULL;
    tarn_shelf_pack(shelf_of(pool, owner), &pool->rack, magazine);
    offer_aged(owner);
}

size_t tarn_victim_draw(tarn_pool *pool, struct tarn_local *owner, void **objects, size_t most)
{
    struct tarn_magazine *magazine = tarn_shelf_pop(shelf_of(pool, owner), &pool->rack);
    if (!magazine)
        return 0;
    size_t n = tarn_magazine_unload(magazine, objects, most);
    if (magazine->count) {
        tarn_shelf_push(shelf_of(pool, owner), &pool->rack, magazine);
        offer_aged(owner);
    } else {
        tarn_rack_put(&pool->rack, magazine);
    }
    return n;
}

size_t tarn_victim_draw_any(tarn_pool *pool, struct tarn_local *asker, void **objects, size_t most)
{
    size_t n = asker ? tarn_victim_draw(pool, asker, objects, most) : 0;
    if (!n)
        n = tarn_victim_draw(pool, NULL, objects, most);
    for (struct tarn_local *owner; !n && (owner = tarn_roster_find(pool, TARN_OFFER_AGED, asker));)
        n = tarn_victim_draw(pool, owner, objects, most);
    return n;
}

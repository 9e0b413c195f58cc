#include "pool/roster.h"

static struct tarn_local *local_at(struct tarn_bank *bank, unsigned place)
{
    return atomic_load_explicit(&bank->members[place], memory_order_acquire);
}

bool tarn_roster_add(tarn_pool *pool, struct tarn_local *local)
{
    local->place = tarn_count(&pool->locals) % TARN_BANK_SIZE;
    local->bank = local->place ? tarn_roster_newest(pool) : TARN_NEW(struct tarn_bank);
    if (!local->bank)
        return false;
    if (!local->place)
        local->bank->next = tarn_roster_newest(pool);
    // Release, twice: for threads that walk the roster without the lock.
    atomic_store_explicit(&local->bank->members[local->place], local, memory_order_release);
    atomic_store_explicit(&pool->banks, local->bank, memory_order_release);
    atomic_fetch_add_explicit(&pool->locals, 1, memory_order_relaxed);
    return true;
}

struct tarn_local *tarn_roster_next(tarn_pool *pool, const struct tarn_local *local)
{
    if (local && local->place + 1 < TARN_BANK_SIZE) {
        struct tarn_local *next = local_at(local->bank, local->place + 1);
        if (next)
            return next;
    }
    struct tarn_bank *bank = local ? local->bank->next : tarn_roster_newest(pool);
    return bank ? local_at(bank, 0) : NULL;
}

static bool has_offer(struct tarn_local *local, enum tarn_offer offer)
{
    if (offer == TARN_OFFER_OBJECTS)
        return !tarn_deque_empty(&local->deque);
    if (offer == TARN_OFFER_AGED)
        return !tarn_stack_empty(&local->victim.stack);
    if (offer == TARN_OFFER_MAGAZINES)
        return !tarn_stack_empty(&local->emptied);
    return atomic_load_explicit(&local->credits, memory_order_seq_cst) != 0;
}

struct tarn_local *tarn_bank_find(struct tarn_bank *bank, enum tarn_offer offer,
                                  const struct tarn_local *asker)
{
    uint64_t below_asker = asker ? ((uint64_t)1 << asker->place) - 1 : 0;
    uint64_t bits = tarn_bank_offers(bank, offer);
    while (bits) {
        unsigned place = TARN_TOP_BIT_(bits & below_asker ? bits & below_asker : bits);
        struct tarn_local *local = local_at(bank, place);
        if (has_offer(local, offer))
            return local;
        bits ^= (uint64_t)1 << place;
        atomic_fetch_and_explicit(&bank->offers[offer], ~((uint64_t)1 << place),
                                  memory_order_seq_cst);
        if (has_offer(local, offer)) {
            tarn_roster_offer(local, offer);
            return local;
        }
    }
    return NULL;
}

void tarn_roster_free(tarn_pool *pool)
{
    for (struct tarn_bank *bank = tarn_roster_newest(pool), *next; bank; bank = next) {
        next = bank->next;
        for (unsigned place = 0; place < TARN_BANK_SIZE && local_at(bank, place); place++) {
            struct tarn_local *local = local_at(bank, place);
            tarn_magazine_array_free(local->slots);
            tarn_deque_free(&local->deque);
            TARN_DELETE(struct tarn_local, local);
        }
        TARN_DELETE(struct tarn_bank, bank);
    }
}

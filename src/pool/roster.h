// All of a pool's locals, in banks of 64. A bank has a bit for each member that may have something
// to offer, so a miss reads one line for 64 threads and visits only those that are worth it.
//
// An owner makes its offer and then sets its bit, if that is clear. A taker that finds nothing
// clears the bit and then looks again. All four steps are sequentially consistent, so one of the
// two sees the other, and no offer stays hidden.
#ifndef TARN_POOL_ROSTER_H
#define TARN_POOL_ROSTER_H

#include "pool/pool.h"

enum { TARN_BANK_SIZE = 64 };

struct tarn_bank {
    _Alignas(TARN_LINE) _Atomic uint64_t offers[TARN_OFFERS];
    struct tarn_bank *next; // Older, and full. Set before the bank is published.
    struct tarn_local *_Atomic members[TARN_BANK_SIZE];
};

static inline struct tarn_bank *tarn_roster_newest(tarn_pool *pool)
{
    return atomic_load_explicit(&pool->banks, memory_order_acquire);
}

// Control lock held. False for lack of memory.
bool tarn_roster_add(tarn_pool *pool, struct tarn_local *local);

// The member after `local`, the first if that is NULL, or NULL at the end. Any thread.
struct tarn_local *tarn_roster_next(tarn_pool *pool, const struct tarn_local *local);

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot take parentheses.
#define TARN_EACH_LOCAL(local, pool)                                       \
    for (struct tarn_local *local = tarn_roster_next(pool, NULL); (local); \
         (local) = tarn_roster_next(pool, local))
// NOLINTEND(bugprone-macro-parentheses)

// Says that `local` has just made an offer.
static inline void tarn_roster_offer(struct tarn_local *local, enum tarn_offer offer)
{
    _Atomic uint64_t *offers = &local->bank->offers[offer];
    uint64_t bit = (uint64_t)1 << local->place;
    if (!(atomic_load_explicit(offers, memory_order_seq_cst) & bit))
        atomic_fetch_or_explicit(offers, bit, memory_order_seq_cst);
}

// A bit for each member that may have `offer`.
static inline uint64_t tarn_bank_offers(struct tarn_bank *bank, enum tarn_offer offer)
{
    return atomic_load_explicit(&bank->offers[offer], memory_order_seq_cst);
}

// Tries the members of `bank` whose bits are set, and clears those that have nothing.
struct tarn_local *tarn_bank_find(struct tarn_bank *bank, enum tarn_offer offer,
                                  const struct tarn_local *asker);

// A member that had such an offer a moment ago, or NULL. `asker` may be NULL; it spreads askers
// over different members.
static inline struct tarn_local *tarn_roster_find(tarn_pool *pool, enum tarn_offer offer,
                                                  const struct tarn_local *asker)
{
    struct tarn_local *local = NULL;
    for (struct tarn_bank *bank = tarn_roster_newest(pool); bank && !local; bank = bank->next)
        if (tarn_bank_offers(bank, offer))
            local = tarn_bank_find(bank, offer, asker);
    return local;
}

// Frees the banks and their members.
void tarn_roster_free(tarn_pool *pool);

#endif

// A short queue that poisoned objects pass through on their way to the other tiers, so that a use
// after put still meets poison after the next few gets. Each object in it has a credit, so the
// pool's bound holds.
#ifndef TARN_POOL_CHECK_QUARANTINE_H
#define TARN_POOL_CHECK_QUARANTINE_H

#include "pool/check_record.h"

// Takes a record in, and returns the one that has to move on instead, if any.
struct tarn_record *tarn_quarantine_admit(tarn_pool *pool, struct tarn_record *record);

// For a get that found the other tiers empty: a new record or the oldest. NULL if it is empty too.
struct tarn_record *tarn_quarantine_supply(tarn_pool *pool, bool may_create);

// The oldest record, or NULL.
struct tarn_record *tarn_quarantine_take(tarn_pool *pool);

// Moves them to `shelf`, as far as there are magazines. Control lock held, unlike the others.
void tarn_quarantine_flush(tarn_pool *pool, struct tarn_shelf *shelf);

#endif

// Every record, by its object's address. Each call takes the control lock, which also sees the
// ledger safely through a fork.
//
// An address may have several records: one pool's `create` may borrow from another pool.
#ifndef TARN_POOL_CHECK_LEDGER_H
#define TARN_POOL_CHECK_LEDGER_H

#include "pool/check_record.h"

// Neither can fail.
void tarn_ledger_add(struct tarn_record *record);
void tarn_ledger_remove(struct tarn_record *record);

// Takes back an object that `pool` lent, or with a NULL pool an unpooled array of `loan` bytes,
// and returns its record. Anything else it reports, and returns NULL.
struct tarn_record *tarn_ledger_receive(const tarn_pool *pool, void *object, size_t loan);

// Whether that call would succeed.
bool tarn_ledger_expects(const tarn_pool *pool, const void *object, size_t loan);

// Whether any record has this address.
bool tarn_ledger_knows(const void *object);

#endif

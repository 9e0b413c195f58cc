// What checked mode knows of one object. A record belongs to whoever holds its object, apart from
// the fields that the ledger reads.
#ifndef TARN_POOL_CHECK_RECORD_H
#define TARN_POOL_CHECK_RECORD_H

#include "pool/pool.h"

struct tarn_record {
    struct tarn_record *next; // In the ledger. Under the control lock.
    uintptr_t key;            // The object's address, disguised from leak checkers.
    tarn_pool *pool;          // NULL for an array too large to pool,
    size_t loan;              // which has this size. Otherwise 0.
    atomic_bool lent;         // Relaxed: the object's own hand-overs order the rest.

    void *object; // NULL while it is lent, so that losing it shows as a leak.
    bool sealed;
    uint64_t digest; // Of its bytes, while it is sealed.
    // Leak checkers do not look into poisoned memory, so they find what an idle object owns here.
    _Alignas(void *) unsigned char copy[];
};

// A record for an object yet to be made, or NULL for lack of memory.
struct tarn_record *tarn_record_new(tarn_pool *pool);

// Gives a new record its object, which is not lent yet, and returns it. If that is NULL, frees the
// record and returns NULL.
struct tarn_record *tarn_record_begin(struct tarn_record *record, void *object);

// Notes the bytes of an object that goes idle, and poisons them.
void tarn_record_seal(struct tarn_record *record);

// These two return the object, unsealed, and report it if it has changed. No lock or flag held.
void *tarn_record_lend(struct tarn_record *record);
void *tarn_record_end(struct tarn_record *record);

#endif

// Lenders: objects whose results go back to them if nobody receives them. A result has room only
// for a short name, and may outlive its lender, so the names are kept in a table.
#ifndef TARN_SYNC_LENDER_H
#define TARN_SYNC_LENDER_H

#include "sync/object.h"

// Called with the object's lock held. Either keeps `value`, or sets `*next` to a waiter that it has
// picked for it, or returns false to have it dropped.
typedef bool tarn_lender_take_back(void *object, tarn_value value, struct tarn_waiter **next);

struct tarn_lender {
    void *object;
    tarn_lender_take_back *take_back;
    void (*drop)(tarn_value value, void *ctx); // May be NULL. It outlasts the object.
    void *ctx;
};

// Returns the tag for its results; or 0, with errno.
uint32_t tarn_lender_open(struct tarn_lender lender);

// Once this returns, nothing more reaches the object. Returns what it was opened with. No lock
// held.
struct tarn_lender tarn_lender_close(uint32_t tag);

void tarn_lender_drop(const struct tarn_lender *lender, tarn_value value);

static inline tarn_result tarn_lent(uint32_t tag, tarn_value value)
{
    return (tarn_result){.tag_ = tag, .value = value};
}

// For the kinds of waiter that take_back picks.
extern const struct tarn_impl_ops tarn_borrower_ops;

#endif

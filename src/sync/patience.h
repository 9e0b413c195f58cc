// Whether to spend a moment watching another thread. That pays while the thread keeps answering,
// and otherwise only keeps this one from its work. So each watch in vain doubles the rest that
// follows.
#ifndef TARN_SYNC_PATIENCE_H
#define TARN_SYNC_PATIENCE_H

#include "base/arith.h"

// Even watches that succeed end in a rest, or a stream could keep its reader from its loop.
enum { TARN_MOST_WATCHES = 128 };

// All zeros is willing.
struct tarn_patience {
    uint8_t rest;    // The chances to pass up before it watches again.
    uint8_t penalty; // The length of its last rest, if a watch in vain caused that.
    uint8_t watches; // Since its last rest.
};

// Whether to take this chance.
static inline bool tarn_patience_allows(struct tarn_patience *patience)
{
    if (!patience->rest)
        return true;
    patience->rest--;
    return false;
}

static inline void tarn_patience_learn(struct tarn_patience *patience, bool answered)
{
    if (answered) {
        uint8_t watches = (uint8_t)((patience->watches + 1) % TARN_MOST_WATCHES);
        *patience = (struct tarn_patience){.rest = !watches, .watches = watches};
    } else {
        uint8_t penalty = (uint8_t)tarn_min(2U * patience->penalty + 1, UINT8_MAX);
        *patience = (struct tarn_patience){.rest = penalty, .penalty = penalty};
    }
}

#endif

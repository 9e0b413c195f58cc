// Whether to spend a moment watching another thread. That pays while the thread keeps answering,
// and otherwise only keeps this one from its work. So each watch in vain doubles the rest that
// follows.
#ifndef TARN_BASE_PATIENCE_H
#define TARN_BASE_PATIENCE_H

#include "base/arith.h"
#include "base/os.h"

// All zeros is willing.
struct tarn_patience {
    uint8_t rest;    // The chances to pass up before it watches again.
    uint8_t penalty; // The length of its last rest, if a watch in vain caused that.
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
    patience->rest = patience->penalty =
        answered ? 0 : (uint8_t)tarn_min(2U * patience->penalty + 1, UINT8_MAX);
}

// Passes `ns` on the processor, touching nothing that is shared.
static inline void tarn_pause(int64_t ns)
{
    for (int64_t end = tarn_os_now() + ns; tarn_os_now() < end;)
        tarn_os_relax();
}

// Waits until `position` has moved from `seen`, or `ns` have passed. Returns the time.
static inline int64_t tarn_watch(const _Atomic size_t *position, size_t seen, int64_t ns)
{
    int64_t now = tarn_os_now();
    // Reading the clock also spaces the looks. Relaxed: the caller looks again.
    for (int64_t stop = now + ns;
         now < stop && atomic_load_explicit(position, memory_order_relaxed) == seen;
         now = tarn_os_now())
        tarn_os_relax();
    return now;
}

#endif

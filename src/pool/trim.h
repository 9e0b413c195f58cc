// Trim checks, in steps small enough to spread over ticks.
#ifndef TARN_POOL_TRIM_H
#define TARN_POOL_TRIM_H

#include "pool/pool.h"

enum tarn_sweep_stage {
    TARN_SWEEP_JUDGE, // Each pool goes through the first three in turn.
    TARN_SWEEP_SHED,  // Destroys the condemned, and frees spare magazines.
    TARN_SWEEP_AGE,
    TARN_SWEEP_COLLECT, // After one barrier, all go through this.
    TARN_SWEEP_DONE,
};

// One check of every pool. All zeros is its start. It pins nothing between calls.
struct tarn_sweep {
    enum tarn_sweep_stage stage;
    size_t position;
    size_t destroyed;
};

// Goes on until the check is done, or tarn_os_now() passes `deadline`. No lock held.
void tarn_sweep_run(struct tarn_sweep *sweep, int64_t deadline);

// Whether some pool may have objects for checks to destroy. A sleeping loop wakes for no other.
bool tarn_trim_worthwhile(void);
// Makes that false.
void tarn_trim_forget(void);

// For a put that missed its cache. Once a check has emptied the caches, any that matters does.
void tarn_trim_note_put(tarn_pool *pool);

#endif

// Giving locals to owners, and taking them back. Control lock held.
#ifndef TARN_POOL_LOCAL_H
#define TARN_POOL_LOCAL_H

#include "pool/pool.h"

// An empty local, vacant or new, or NULL for lack of memory.
struct tarn_local *tarn_local_acquire(tarn_pool *pool);

// Ends the ownership of a local that is in no list, by its owner. Its objects go to the depot, and
// those that do not fit are destroyed, with the lock released meanwhile.
void tarn_local_release(struct tarn_local *local);

#endif

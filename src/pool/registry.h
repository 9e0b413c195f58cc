// Every pool, by position. Control lock held.
#ifndef TARN_POOL_REGISTRY_H
#define TARN_POOL_REGISTRY_H

#include "pool/pool.h"

// False for lack of memory.
bool tarn_registry_add(tarn_pool *pool);
void tarn_registry_remove(tarn_pool *pool);

// The first pool at `*position` or after it that is open, or NULL. Positions stay put, so a
// walk can let go of the lock, or rest between ticks.
tarn_pool *tarn_registry_seek(size_t *position);

// Frees the registry if it is empty. Returns the pools in it.
size_t tarn_registry_shutdown(void);

#endif

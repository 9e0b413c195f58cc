// Making and ending pools. No lock held.
#ifndef TARN_POOL_LIFETIME_H
#define TARN_POOL_LIFETIME_H

#include "pool/pool.h"

// A pool that is not in the registry yet, or NULL with an error.
tarn_pool *tarn_pool_build(const tarn_pool_options *given);

// Frees a pool that holds no objects, and is not in the registry.
void tarn_pool_free(tarn_pool *pool);

// Sets the error for a pool that there was no memory for, and returns NULL.
tarn_pool *tarn_pool_no_memory(const char *name);

#endif

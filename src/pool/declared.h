// Declared pools, for the library's own.
#ifndef TARN_POOL_DECLARED_H
#define TARN_POOL_DECLARED_H

#include <tarn/pool.h>

// Makes the pool of `declared` from `options`, unless another thread just has. `prepare`, which may
// be NULL, readies each object that the pool allocates, and may refuse it. NULL on failure.
tarn_pool *tarn_declared_make(struct tarn_impl_declared *declared, const tarn_pool_options *options,
                              bool (*prepare)(void *object, void *ctx));

#endif

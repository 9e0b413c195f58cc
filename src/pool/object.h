// Making and unmaking objects. These run callbacks, so no lock or flag may be held. In a checked
// pool, all but tarn_object_reset deal in records: see check.h.
#ifndef TARN_POOL_OBJECT_H
#define TARN_POOL_OBJECT_H

#include "pool/pool.h"

// NULL, with errno, on failure.
void *tarn_object_create(tarn_pool *pool);

void tarn_object_destroy(tarn_pool *pool, void *object);

// Destroys an object that the pool had no room for.
void tarn_object_turn_away(tarn_pool *pool, void *object);

// Destroys objects that were idle.
void tarn_objects_trim(tarn_pool *pool, void *const *objects, size_t n);
// The same with the control lock held, which it lets go of for the callbacks.
void tarn_objects_trim_pinned(tarn_pool *pool, void *const *objects, size_t n);

// Runs the pool's reset, if any. False if the object must not be reused.
bool tarn_object_reset(tarn_pool *pool, void *object);

#endif

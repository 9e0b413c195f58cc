// The shared library's exported functions, as another language calls them.
#include "tarn_created.h"

#define SUBJECT_ARRAYS

// Under other names, so that the header's inline bodies are not used.
void *subject_get(tarn_pool *pool) __asm__("tarn_pool_get");
void subject_put(tarn_pool *pool, void *object) __asm__("tarn_pool_put");
void *exported_rent(size_t bytes) __asm__("tarn_array_rent");
void exported_return(void *array, size_t bytes) __asm__("tarn_array_return");

#define subject_rent(local, bytes) exported_rent(bytes)
#define subject_return(local, array, bytes) exported_return(array, bytes)

#include "workloads.h"

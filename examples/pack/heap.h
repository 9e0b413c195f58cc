// malloc, counted. The jobs, zstd and tarn all allocate here, and release with free().
#ifndef PACK_HEAP_H
#define PACK_HEAP_H

#include <stdlib.h>
#include <tarn/config.h>

extern const tarn_allocator heap_for_tarn;

void *heap_allocate(size_t size);

// The allocations so far, on all threads.
uint64_t heap_count(void);

#endif

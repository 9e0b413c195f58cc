// malloc, counted, so that an example can show what it allocates. Blocks go back through free().
#ifndef EXAMPLES_HEAP_H
#define EXAMPLES_HEAP_H

#include <stdlib.h>
#include <tarn/config.h>

extern const tarn_allocator heap_for_tarn;

void *heap_allocate(size_t size);

// The allocations so far, on all threads.
uint64_t heap_count(void);

#endif

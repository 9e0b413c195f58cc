// Random choices, drawn ahead so that no loop pays for them. Every subject gets the same ones.
#ifndef BENCH_POOL_DRAWS_H
#define BENCH_POOL_DRAWS_H

#include <stddef.h>
#include <stdint.h>

enum { DRAWS = 1 << 14, SMALLEST_ARRAY = 64 };

typedef struct draw {
    uint32_t slot;  // Uniform, below `slots`.
    uint32_t bytes; // Log-uniform, from SMALLEST_ARRAY to `most_bytes`.
} draw;

// DRAWS of them.
const draw *draws_create(size_t slots, size_t most_bytes);

// The numbers below `n`, shuffled.
const uint32_t *draws_order(size_t n);

#endif

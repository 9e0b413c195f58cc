#include "draws.h"

#include "harness.h"

#include <math.h>

// From 0 up to 1. Knuth's 64-bit congruential generator, which Go can repeat exactly.
static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

const draw *draws_create(size_t slots, size_t most_bytes)
{
    draw *draws = bench_allocate(DRAWS, sizeof *draws);
    double range = (double)most_bytes / SMALLEST_ARRAY;
    uint64_t state = 1;
    for (size_t i = 0; i < DRAWS; i++) {
        draws[i].slot = (uint32_t)(uniform(&state) * (double)slots);
        draws[i].bytes = (uint32_t)(SMALLEST_ARRAY * pow(range, uniform(&state)));
    }
    return draws;
}

const uint32_t *draws_order(size_t n)
{
    uint32_t *order = bench_allocate(n, sizeof *order);
    uint64_t state = 1;
    for (size_t i = 0; i < n; i++) {
        size_t other = (size_t)(uniform(&state) * (double)(i + 1));
        order[i] = order[other];
        order[other] = (uint32_t)i;
    }
    return order;
}

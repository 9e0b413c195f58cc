// Seeded random numbers, the same on every platform.
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

// From 0 to `bound` - 1. `state` starts as any seed.
static inline size_t random_below(uint64_t *state, size_t bound)
{
    // Knuth's 64-bit congruential generator, whose high bits are the good ones.
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*state >> 33) % bound;
}

#endif

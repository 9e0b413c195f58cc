// Seeded random numbers. A seed gives the same game every time.
#ifndef GAME_RANDOM_H
#define GAME_RANDOM_H

#include <stdint.h>

// Scatters the bits of `n`, as SplitMix64 does.
static inline uint64_t scramble(uint64_t n)
{
    n = (n ^ n >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    n = (n ^ n >> 27) * UINT64_C(0x94d049bb133111eb);
    return n ^ n >> 31;
}

// From 0 up to 1, and the same for the same `n`.
static inline float fraction_of(uint64_t n)
{
    return (float)(scramble(n) >> 40) / (1 << 24);
}

// From `low` up to `high`. `state` starts as any seed.
static inline float random_between(uint64_t *state, float low, float high)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    return low + (high - low) * fraction_of(*state);
}

#endif

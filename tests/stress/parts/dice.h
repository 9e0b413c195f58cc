// Each thread's own random numbers.
#ifndef TESTS_STRESS_DICE_H
#define TESTS_STRESS_DICE_H

#include "support/random.h"
#include <stdbool.h>

extern _Thread_local uint64_t dice;

static inline size_t roll(size_t sides)
{
    return random_below(&dice, sides);
}

static inline bool one_in(size_t n)
{
    return roll(n) == 0;
}

#define ANY_OF(array) ((array)[roll(sizeof(array) / sizeof((array)[0]))])

#endif

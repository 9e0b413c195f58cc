// Waiting without sleeping, to bring threads to the same place at the same moment.
#ifndef TESTS_SUPPORT_SPIN_H
#define TESTS_SUPPORT_SPIN_H

#include <sched.h>
#include <stddef.h>

#define SPIN_UNTIL(test)                         \
    for (size_t spins_ = 0; !(test); spins_++) { \
        if (spins_ > 2000)                       \
            sched_yield();                       \
    }

// Lets a few nanoseconds pass for each turn.
static inline void dawdle(size_t turns)
{
    for (volatile size_t i = 0; i < turns; i++)
        ;
}

#endif

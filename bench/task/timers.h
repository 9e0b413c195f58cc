// The timer workload's draws: which timer is replaced, and by how long a one.
#ifndef BENCH_TASK_TIMERS_H
#define BENCH_TASK_TIMERS_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_TIMERS = 20000000, HOUR_MS = 3600000 };

static inline uint64_t draw_below(uint64_t bound)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (state >> 32) * bound >> 32;
}

static inline size_t draw_timer(size_t count)
{
    return (size_t)draw_below(count);
}

// Long enough that none fires.
static inline uint64_t draw_delay_ms(void)
{
    return HOUR_MS + draw_below(HOUR_MS);
}

#endif

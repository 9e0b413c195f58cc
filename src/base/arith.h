// Small arithmetic that never wraps.
#ifndef TARN_BASE_ARITH_H
#define TARN_BASE_ARITH_H

#include <tarn/time.h>

// 2^64 over the golden ratio. A product with it, which does wrap, is a hash in its upper bits.
#define TARN_SCATTER UINT64_C(0x9E3779B97F4A7C15)

static inline size_t tarn_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t tarn_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

// a - b, or 0.
static inline size_t tarn_excess(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

static inline size_t tarn_times(size_t a, size_t factor)
{
    return a > SIZE_MAX / factor ? SIZE_MAX : a * factor;
}

// For the reserved words of options.
static inline bool tarn_all_zero(const size_t *words, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        if (words[i])
            return false;
    return true;
}

// The time `ns` after `time`.
static inline int64_t tarn_later(int64_t time, int64_t ns)
{
    if (ns >= 0)
        return time > INT64_MAX - ns ? INT64_MAX : time + ns;
    return time < INT64_MIN - ns ? INT64_MIN : time + ns;
}

// The time from `from` to `to`.
static inline int64_t tarn_between(int64_t from, int64_t to)
{
    return from == INT64_MIN ? tarn_later(tarn_later(to, INT64_MAX), 1) : tarn_later(to, -from);
}

static inline int64_t tarn_sooner(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

#endif

// A count that threads share. It is relaxed, so that a test's own bookkeeping cannot supply an
// ordering that the library lacks, and hide the race from ThreadSanitizer.
#ifndef TESTS_SUPPORT_COUNTER_H
#define TESTS_SUPPORT_COUNTER_H

#include <stdatomic.h>
#include <stddef.h>

typedef atomic_size_t counter;

static inline size_t counter_read(counter *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

// These return the value before.

static inline size_t counter_set(counter *count, size_t value)
{
    return atomic_exchange_explicit(count, value, memory_order_relaxed);
}

static inline size_t counter_add(counter *count, size_t n)
{
    return atomic_fetch_add_explicit(count, n, memory_order_relaxed);
}

static inline size_t counter_subtract(counter *count, size_t n)
{
    return atomic_fetch_sub_explicit(count, n, memory_order_relaxed);
}

#endif

// The pools of a random program. Whoever holds an object stamps it, so a second owner fails.
#ifndef TESTS_STRESS_OBJECTS_H
#define TESTS_STRESS_OBJECTS_H

#include "support/pools.h"

typedef struct {
    tarn_pool *pool;
    census seen;
    _Atomic(void *) in_transit[8]; // Objects change threads through these.
} stock;

void stock_open(stock *self); // With random options.
void stock_close(stock *self);

// A few random calls on this pool, or on a declared one, arrays or buffers. Any thread.
void stock_use(stock *self);

// A random trim, clear or reserve. Any thread.
void stock_trim(stock *self);

// After a shutdown: each object of the declared pool was destroyed once.
void check_declared_objects(void);

#endif

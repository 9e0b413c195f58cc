// How tarn's costs grow, and its worst moments. These have no peers.
#ifndef BENCH_SCALE_H
#define BENCH_SCALE_H

#include "harness.h"

#include <tarn/tarn.h>

enum { MOST = 100000000 };

// A pool of 64-byte objects, or the end of the program.
tarn_pool *scale_pool(tarn_trim_policy trim, size_t max_idle);

// Gets `n` objects into `held`, and puts them back.
void scale_burst(tarn_pool *pool, void **held, size_t n);

// The value at `share` of the way through `figures`, which it sorts.
double scale_quantile(int64_t *figures, size_t n, double share);

void scale_hitch(void);
void scale_residue(void);
void scale_tail(void);

void scale_miss(void);
void scale_check(void);
void scale_first_use(void);

void scale_try_get(void);
void scale_discard(void);
void scale_reserve(void);

void scale_objects(void);
void scale_pools(void);
void scale_timers(void);
void scale_tasks(void);

#endif

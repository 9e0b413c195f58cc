// What a pool subject defines before it includes workloads.h, which compiles the loops around it:
//
//     void *subject_start(const pool_shape *);  once; returns what the threads share
//     void *subject_get(void *local);
//     void subject_put(void *local, void *object);
//
// With SUBJECT_PER_THREAD, each thread's `local` comes from these; otherwise it is the shared one.
//
//     void *subject_enter(void *shared);
//     void subject_leave(void *local);
//
// With SUBJECT_BULK, these replace get and put, and only the workloads with batches are offered.
//
//     void subject_get_many(void *local, void **objects, size_t n);
//     void subject_put_many(void *local, void **objects, size_t n);
//
// With SUBJECT_ARRAYS, the arrays workload is offered too.
//
//     void *subject_rent(void *local, size_t bytes);
//     void subject_return(void *local, void *array, size_t bytes);
//
// With SUBJECT_KINDS, so is the one with several pools. `kind` is a constant, below KINDS.
//
//     void *subject_get_kind(size_t kind);
//     void subject_put_kind(size_t kind, void *object);
#ifndef BENCH_POOL_SUBJECT_H
#define BENCH_POOL_SUBJECT_H

#include "harness.h"

#include <stdbool.h>

enum { KINDS = 4 };

typedef struct pool_shape {
    size_t size; // Of an object, or of the largest array.
    size_t threads;
    size_t held;     // The most objects that one thread has out.
    size_t max_idle; // The fixed ceiling of tarn's pool, or 0.
    bool crossing;   // Whether objects change threads.
    bool arrays;     // Whether they are arrays.
} pool_shape;

#endif

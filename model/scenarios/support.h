// What the scenarios share. Objects and values are blocks of the checker's heap, so one that is
// destroyed twice or never is a fault, as is any use that is not ordered after the last.
#ifndef MODEL_SUPPORT_H
#define MODEL_SUPPORT_H

#include "model.h"

#include <stdatomic.h>
#include <tarn/tarn.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The scenario's pool.
extern tarn_pool *tested;
void pool_open(size_t max_idle, tarn_trim_policy trim);
void pool_open_with(tarn_pool_options options);

// Get and put, which fail if an object ever has two owners.
void *borrow(void);
void *try_borrow(void);
void give_back(void *object);
// The marks that those make and remove, for other ways in and out. Both return `object`.
void *own(void *object);
void *disown(void *object);
// Borrows `n` objects, and then gives them all back.
void cycle(size_t n);

// Requires all objects to be back, the bound to hold, and every credit to be somewhere. Then
// destroys the pool.
void pool_close(void);

// A success that owns a block, numbered `id`.
tarn_result parcel(int id);
// Receives one, and returns its number.
int unwrap(tarn_result result);
// The same as an item of a channel.
int unwrap_item(tarn_value item);

// Gives each of the first `threads` its loop, and a cache in the pools that `use` draws on, so
// that the search is not spent on first uses. It also starts counting unobserved failures.
void warm_up(unsigned threads, void (*use)(void));
extern int unobserved;
// A `use`: makes a promise, and completes and takes it.
void use_promise(void);

#endif

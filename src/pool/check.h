// Checked mode, and pools that keep nothing. Such a pool is *diverted*: its caches never open, so
// every get and put misses and comes here, and other pools' hits pay nothing.
//
// The tiers of a checked pool hold records (check_record.h) in place of objects. They work as ever,
// and the stale pointers that they leave behind hide no lost object from a leak checker.
#ifndef TARN_POOL_CHECK_H
#define TARN_POOL_CHECK_H

#include "pool/pool.h"

// Sets up a new pool, whose options are final, as the settings ask.
void tarn_check_configure(tarn_pool *pool, const tarn_settings *settings);

// The calls of cache.c, for a diverted pool.
TARN_COLD void *tarn_diverted_get(tarn_pool *pool, struct tarn_local *local, bool may_create);
TARN_COLD void tarn_diverted_put(tarn_pool *pool, struct tarn_local *local, void *object);
TARN_COLD bool tarn_diverted_try_put(struct tarn_local *local, void *object);
TARN_COLD void tarn_diverted_discard(tarn_pool *pool, void *object);

// In checked mode, reports each pool that has objects out. No lock held.
void tarn_check_report_left(void);

// The built-in pools have a `create`, yet their memory is the library's to watch. Each of these
// says whether `options` are its own, and the second adapts them to checked mode.
bool tarn_arrays_own(const tarn_pool_options *options);
bool tarn_buffers_adopt(tarn_pool_options *options);

#endif

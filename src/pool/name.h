// Pools' names, which may outlive them. Control lock held.
#ifndef TARN_POOL_NAME_H
#define TARN_POOL_NAME_H

#include "pool/pool.h"

// Drops one use of a name.
void tarn_name_release(struct tarn_name *name);
// NULL for lack of memory. Needs no lock.
struct tarn_name *tarn_name_copy(const char *text);

#endif

// Keeping a large pool's objects in something like the order of their addresses.
#ifndef TARN_POOL_ORDER_H
#define TARN_POOL_ORDER_H

#include <stddef.h>

// Readies the `n` objects of a refill, which are used from the last to the first. It may reorder
// them.
void tarn_order_refill(void **objects, size_t n);

#endif

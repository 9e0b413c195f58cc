// Arrays too large to pool. Checked mode keeps a record of these too.
#ifndef TARN_POOL_CHECK_LOAN_H
#define TARN_POOL_CHECK_LOAN_H

#include <stdbool.h>
#include <stddef.h>

// NULL for lack of memory, without an error.
void *tarn_loan_make(size_t bytes);

// Frees the array, or reports a mistake. Ignores NULL.
void tarn_loan_end(void *array, size_t bytes);

// Whether it would report one.
bool tarn_loan_mistaken(const void *array, size_t bytes);

#endif

// Telling AddressSanitizer or Valgrind's Memcheck which memory is out of bounds for now. Both are
// found at run time, so the library needs no special build. Without them these do nothing.
#ifndef TARN_BASE_POISON_H
#define TARN_BASE_POISON_H

#include <stdbool.h>
#include <stddef.h>

// Whether the process runs under either.
bool tarn_poison_works(void);

void tarn_poison(void *bytes, size_t size);

// Also makes the bytes count as initialised.
void tarn_unpoison(void *bytes, size_t size);

// Makes usable bytes count as never written.
void tarn_mark_undefined(void *bytes, size_t size);

#endif

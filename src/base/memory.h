// All memory comes through here, from the user's allocator or malloc.
#ifndef TARN_BASE_MEMORY_H
#define TARN_BASE_MEMORY_H

#include "base/os.h"

#include <tarn/config.h>

// Fields that different threads write stay this far apart: processors fetch lines in pairs.
#define TARN_LINE 128

#define TARN_MAX_ALIGN _Alignof(max_align_t)

// NULL on failure, without an error: callers know whether it is one.
void *tarn_allocate(size_t size, size_t align);
void *tarn_allocate_zeroed(size_t size, size_t align);
// Ignores NULL.
void tarn_release(void *block, size_t size, size_t align);
// Lets the system have a block's pages, if it can. They stay mapped, and may become zeros.
void tarn_discard_pages(void *block, size_t size);

#define TARN_NEW(type) ((type *)tarn_allocate_zeroed(sizeof(type), _Alignof(type)))
#define TARN_DELETE(type, block) tarn_release(block, sizeof(type), _Alignof(type))

// Callers see to it that the size cannot overflow.
#define TARN_NEW_ARRAY(type, n) ((type *)tarn_allocate_zeroed((n) * sizeof(type), _Alignof(type)))
#define TARN_DELETE_ARRAY(type, block, n) tarn_release(block, (n) * sizeof(type), _Alignof(type))

// Everything has been released, so the allocator may change.
void tarn_memory_forget(void);

// For blocks that go to the user without a pool to count them. Shutdown reports those still out.
void *tarn_lend(size_t size, size_t align);
void tarn_take_back(void *block, size_t size, size_t align);
size_t tarn_loans(void);

#endif

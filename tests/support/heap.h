// An allocator for the library that counts, fails on request, and ends the program if a block
// comes back with the wrong size or alignment. It adds no ordering between threads.
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include <tarn/config.h>

TARN_EXTERN_C_BEGIN

// Makes it the library's allocator, with no failures planned. Fails as tarn_set_allocator() does.
bool heap_install(void);

size_t heap_blocks(void);      // Held now.
size_t heap_bytes(void);       // Held now.
size_t heap_allocations(void); // Ever asked for, refusals included.
size_t heap_releases(void);    // Ever given back.

// Grants the next `granted` requests, and refuses the `refused` after those (SIZE_MAX: all).
void heap_fail(size_t granted, size_t refused);

// Ends that plan. Returns whether it refused anything.
bool heap_recover(void);

// Shows `watch` each block before it is freed; NULL stops. Set it while no other thread runs.
void heap_on_release(void (*watch)(const void *block, size_t size));

TARN_EXTERN_C_END

#endif

// AddressSanitizer's functions, which are NULL unless the program links it. Only ELF leaves that
// question to the loader, so elsewhere they always are.
#ifndef TARN_BASE_OS_ASAN_H
#define TARN_BASE_OS_ASAN_H

#include <stddef.h>

typedef void tarn_os_asan_call(const volatile void *bytes, size_t size);

#ifdef __ELF__
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names.
__attribute__((weak)) tarn_os_asan_call __asan_poison_memory_region, __asan_unpoison_memory_region;
// NOLINTEND(bugprone-reserved-identifier)
#define tarn_os_asan_poison __asan_poison_memory_region
#define tarn_os_asan_unpoison __asan_unpoison_memory_region
#else
static tarn_os_asan_call *const tarn_os_asan_poison = NULL, *const tarn_os_asan_unpoison = NULL;
#endif

#endif

#include "base/poison.h"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_NOACCESS(bytes, size) 0
#define VALGRIND_MAKE_MEM_DEFINED(bytes, size) ((void)(bytes), 0)
#define VALGRIND_MAKE_MEM_UNDEFINED(bytes, size) ((void)(bytes), (void)(size), 0)
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names. NULL unless it is linked.
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *bytes, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *bytes, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

bool tarn_poison_works(void)
{
    // Only Memcheck answers this request, so Valgrind's profilers see the usual code.
    char probe = 0;
    return __asan_poison_memory_region || VALGRIND_MAKE_MEM_DEFINED(&probe, 1);
}

void tarn_poison(void *bytes, size_t size)
{
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(bytes, size);
    (void)VALGRIND_MAKE_MEM_NOACCESS(bytes, size);
}

void tarn_unpoison(void *bytes, size_t size)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(bytes, size);
    (void)VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}

void tarn_mark_undefined(void *bytes, size_t size)
{
    (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
}

#include "base/poison.h"

#include "base/os_asan.h"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_NOACCESS(bytes, size) 0
#define VALGRIND_MAKE_MEM_DEFINED(bytes, size) ((void)(bytes), 0)
#define VALGRIND_MAKE_MEM_UNDEFINED(bytes, size) ((void)(bytes), (void)(size), 0)
#endif

bool tarn_poison_works(void)
{
    // Only Memcheck answers this request, so Valgrind's profilers see the usual code.
    char probe = 0;
    return tarn_os_asan_poison || VALGRIND_MAKE_MEM_DEFINED(&probe, 1);
}

void tarn_poison(void *bytes, size_t size)
{
    if (tarn_os_asan_poison)
        tarn_os_asan_poison(bytes, size);
    (void)VALGRIND_MAKE_MEM_NOACCESS(bytes, size);
}

void tarn_unpoison(void *bytes, size_t size)
{
    if (tarn_os_asan_unpoison)
        tarn_os_asan_unpoison(bytes, size);
    (void)VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}

void tarn_mark_undefined(void *bytes, size_t size)
{
    (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
}

// What the public headers need from each compiler. Names that end in an underscore or begin with
// tarn_impl_, and the constants in this folder, are private: they change between releases.
#ifndef TARN_DETAIL_COMPILER_H
#define TARN_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TARN_EXTERN_C_BEGIN extern "C" {
#define TARN_EXTERN_C_END }
#define TARN_ALIGNOF_(type) alignof(type)
#define TARN_NULL_ nullptr
#define TARN_CAST_LIKE_(model, pointer) static_cast<decltype(model)>(pointer)
#define TARN_REQUIRE_PLAIN_(type, what) \
    static_assert(__is_trivially_copyable(type), what " must be trivially copyable");
#else
#define TARN_EXTERN_C_BEGIN
#define TARN_EXTERN_C_END
#define TARN_ALIGNOF_(type) _Alignof(type)
#define TARN_NULL_ NULL
#define TARN_CAST_LIKE_(model, pointer) (pointer)
#define TARN_REQUIRE_PLAIN_(type, what)
#endif

#define TARN_PRAGMA_(text) _Pragma(#text)

// Linking. On Windows, the DLL is built with TARN_BUILDING_DLL, and its users with TARN_DLL.
#ifndef _WIN32
#define TARN_API __attribute__((visibility("default")))
#define TARN_INLINE_API_ TARN_API
#else
#if defined(TARN_BUILDING_DLL)
#define TARN_API __declspec(dllexport)
#elif defined(TARN_DLL)
#define TARN_API __declspec(dllimport)
#define TARN_IMPORTED_
#else
#define TARN_API
#endif
#define TARN_INLINE_API_
#endif

// Inlined into callers, and exported too, for other languages.
#define TARN_INLINE TARN_INLINE_API_ TARN_FORCE_INLINE_
#define TARN_EXPORTED_INLINE_ TARN_API extern TARN_FORCE_INLINE_

#if defined(__GNUC__) || defined(__clang__)

#define TARN_FORCE_INLINE_ __attribute__((always_inline)) inline
#define TARN_ALWAYS_INLINE_ __attribute__((always_inline, unused)) static inline

// For code that is given the address of an extern thread-local. gcc tests it by the flags of
// an `add` that the GNU linker turns into a `lea`, so UBSan can take it for NULL.
#define TARN_NO_UBSAN_ __attribute__((no_sanitize("undefined")))
#define TARN_NO_ASAN_ __attribute__((no_sanitize_address))

#define TARN_COLD __attribute__((cold, noinline))
#define TARN_NOINLINE_ __attribute__((noinline))
#ifdef __x86_64__ // There the builtin fetches only to read, unless it is told which processor.
#define TARN_PREFETCH_(address) __asm__("{prefetchw (%0)|prefetchw [%0]}" : : "r"(address))
#else
#define TARN_PREFETCH_(address) __builtin_prefetch(address, 1)
#endif
// Hides where a value came from, so that the compiler keeps it instead of working it out again.
#define TARN_OPAQUE_(value) __asm__("" : "+r"(value))
#define TARN_NODISCARD __attribute__((warn_unused_result))
#if defined(__MINGW32__) && !defined(__clang__) // There, "printf" means one without %zu.
#define TARN_PRINTF_(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define TARN_PRINTF_(string, first) __attribute__((format(printf, string, first)))
#endif
#define TARN_LIKELY_(test) __builtin_expect(!!(test), 1)
#define TARN_UNLIKELY_(test) __builtin_expect(!!(test), 0)
#define TARN_ASSUME_(test) ((test) ? (void)0 : __builtin_unreachable())
#define TARN_TOP_BIT_(word) (63 ^ (unsigned)__builtin_clzll(word))

// Atomic access to plain fields, since C++ and C cannot share <stdatomic.h>.
#define TARN_LOAD_RELAXED_(field) __atomic_load_n(field, __ATOMIC_RELAXED)
#define TARN_LOAD_ACQUIRE_(field) __atomic_load_n(field, __ATOMIC_ACQUIRE)
#define TARN_STORE_RELAXED_(field, value) __atomic_store_n(field, value, __ATOMIC_RELAXED)
#define TARN_STORE_RELEASE_(field, value) __atomic_store_n(field, value, __ATOMIC_RELEASE)
#define TARN_COMPILER_BARRIER_() __atomic_signal_fence(__ATOMIC_SEQ_CST)

// A word that is compared and swapped, weakly. On 32-bit targets that needs more than its usual
// alignment.
typedef uint64_t tarn_impl_word __attribute__((aligned(8)));
#define TARN_SWAP_ACQ_REL_(word, seen, next) \
    __atomic_compare_exchange_n(word, seen, next, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

#define TARN_WARNINGS_PUSH_ TARN_PRAGMA_(GCC diagnostic push)
#define TARN_WARNINGS_POP_ TARN_PRAGMA_(GCC diagnostic pop)
#define TARN_ALLOW_OMITTED_FIELDS_ \
    TARN_PRAGMA_(GCC diagnostic ignored "-Wmissing-field-initializers")

#define TARN_ALIGNOF_OBJECT_(object) __alignof__(object)
#define TARN_KNOWN_(value) __builtin_constant_p(value)
#define TARN_ALLOW_SHADOWS_ TARN_PRAGMA_(GCC diagnostic ignored "-Wshadow")
#define TARN_UNUSED_LABEL_(label) \
    label:                        \
    __attribute__((unused));

// An async function's body is inlined into its first call, where most of it folds away.
#ifdef __OPTIMIZE__
#define TARN_BODY_INLINE_ __attribute__((always_inline)) static inline
#else
#define TARN_BODY_INLINE_ static
#endif

// The mistakes in such a body that each compiler can see. They are turned on ahead of the
// function, where clang decides which analyses to run.
#define TARN_ERROR_ON_(warning) TARN_PRAGMA_(GCC diagnostic error warning)
#if defined(__clang__)
#define TARN_BODY_ERRORS_ TARN_ERROR_ON_("-Wreturn-type") TARN_ERROR_ON_("-Wuninitialized")
#elif defined(__cplusplus)
#define TARN_BODY_ERRORS_
#else
#define TARN_BODY_ERRORS_ TARN_ERROR_ON_("-Wreturn-type") TARN_ERROR_ON_("-Wjump-misses-init")
#endif

#elif defined(_MSC_VER) // The same names, in the same order.

#if _MSC_VER < 1939 || !(defined(_M_X64) || defined(_M_ARM64))
#error "tarn needs Visual Studio 2022 17.9 or later, for x64 or Arm64"
#elif !defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL
#error "tarn's macros need /Zc:preprocessor"
#endif

#include <intrin.h>

#define TARN_FORCE_INLINE_ __forceinline
#define TARN_ALWAYS_INLINE_ static __forceinline
#define TARN_NO_UBSAN_
#define TARN_NO_ASAN_ __declspec(no_sanitize_address)
#define TARN_COLD __declspec(noinline)
#define TARN_NOINLINE_ __declspec(noinline)
#define TARN_PREFETCH_(address) ((void)(address))
#define TARN_OPAQUE_(value) ((void)0)
#define TARN_NODISCARD
#define TARN_PRINTF_(string, first)
#define TARN_LIKELY_(test) (!!(test))
#define TARN_UNLIKELY_(test) (!!(test))
#define TARN_ASSUME_(test) __assume(test)
#define TARN_TOP_BIT_(word) tarn_impl_top_bit(word)

__forceinline unsigned tarn_impl_top_bit(uint64_t word)
{
    unsigned long bit;
    _BitScanReverse64(&bit, word);
    return (unsigned)bit;
}

#ifdef __cplusplus
template <class T> T tarn_impl_pointee(T *);
#define TARN_POINTEE_(pointer) decltype(tarn_impl_pointee(pointer))
#else
#define TARN_POINTEE_(pointer) __typeof__(*(pointer))
#endif

// Enough for an acquire after a load, or a release before a store.
#if defined(_M_ARM64) || defined(_M_ARM64EC)
#define TARN_FENCE_() __dmb(_ARM64_BARRIER_ISH)
#else
#define TARN_FENCE_() _ReadWriteBarrier()
#endif

__forceinline uint64_t tarn_impl_fence_after(uint64_t loaded)
{
    TARN_FENCE_();
    return loaded;
}

#define TARN_LOAD_RELAXED_(field) (*(TARN_POINTEE_(field) volatile *)(field))
#define TARN_LOAD_ACQUIRE_(field) \
    ((TARN_POINTEE_(field))tarn_impl_fence_after((uint64_t)TARN_LOAD_RELAXED_(field)))
#define TARN_STORE_RELAXED_(field, value) (*(TARN_POINTEE_(field) volatile *)(field) = (value))
#define TARN_STORE_RELEASE_(field, value) (TARN_FENCE_(), TARN_STORE_RELAXED_(field, value))
#define TARN_COMPILER_BARRIER_() _ReadWriteBarrier()

typedef uint64_t tarn_impl_word;
#define TARN_SWAP_ACQ_REL_(word, seen, next) tarn_impl_swap(word, seen, next)

__forceinline bool tarn_impl_swap(tarn_impl_word *word, uint64_t *seen, uint64_t next)
{
    uint64_t expected = *seen;
    *seen = (uint64_t)_InterlockedCompareExchange64((volatile __int64 *)word, (__int64)next,
                                                    (__int64)expected);
    return *seen == expected;
}

#define TARN_WARNINGS_PUSH_ __pragma(warning(push))
#define TARN_WARNINGS_POP_ __pragma(warning(pop))
#define TARN_ALLOW_OMITTED_FIELDS_
#define TARN_ALIGNOF_OBJECT_(object) __alignof(TARN_POINTEE_(&(object)))
#define TARN_KNOWN_(value) 0
#define TARN_ALLOW_SHADOWS_ __pragma(warning(disable : 4456))
#define TARN_UNUSED_LABEL_(label) __pragma(warning(suppress : 4102)) label:;
#define TARN_BODY_INLINE_ static __forceinline
#define TARN_BODY_ERRORS_ __pragma(warning(error : 4033 4700 4715))

#else
#error "tarn needs gcc, clang or MSVC"
#endif

// Declare a thread-local as `TARN_PER_THREAD_ int count_`, and reach it only as TARN_MY_(count_).
#if defined(__MINGW32__) && !defined(__clang__)

// gcc emulates __thread here: each access is a call, and a thread's copies are freed before any
// hook can learn that it is ending. So use the loader's own, as other compilers do: it gives each
// thread a copy of the module's .tls section.
#define TARN_PER_THREAD_ __attribute__((section(".tls$")))
#define TARN_MY_(name) (*(__typeof__(&(name)))tarn_impl_my_copy(&(name)))

TARN_EXTERN_C_BEGIN
extern char *_tls_start;
extern unsigned long _tls_index;

__attribute__((always_inline, gnu_inline)) extern inline void *tarn_impl_my_copy(void *original)
{
    char **copies; // By module.
#ifdef _WIN64
    __asm__("{movq %%gs:0x58, %0|mov %0, gs:0x58}" : "=r"(copies));
#else
    __asm__("{movl %%fs:0x2c, %0|mov %0, fs:0x2c}" : "=r"(copies));
#endif
    TARN_OPAQUE_(original);
    return copies[_tls_index] + ((uintptr_t)original - (uintptr_t)&_tls_start);
}
TARN_EXTERN_C_END

#else

// Not thread_local: C++ would guard each access to an extern one with a call.
#ifdef _MSC_VER
#define TARN_PER_THREAD_ __declspec(thread)
#else
#define TARN_PER_THREAD_ __thread
#endif
#define TARN_MY_(name) (name)

#endif

// A thread-local that other modules may use: TARN_SHARE_ follows its definition, and TARN_SHARED_
// reaches it from anywhere. Windows cannot export one, so there a function gives its address.
// NOLINTBEGIN(bugprone-macro-parentheses): types and attributes cannot take parentheses.
#ifdef _WIN32
#define TARN_DECLARE_SHARED_(api, type, name) \
    api type *name##address(void);            \
    extern TARN_PER_THREAD_ type name
#define TARN_SHARE_(type, name) \
    type *name##address(void)   \
    {                           \
        return &TARN_MY_(name); \
    }                           \
    struct tarn_impl_semicolon
#define TARN_SHARED_(name) (*name##address())
#else
#define TARN_DECLARE_SHARED_(api, type, name) api extern TARN_PER_THREAD_ type name
#define TARN_SHARE_(type, name) struct tarn_impl_semicolon
#define TARN_SHARED_(name) TARN_MY_(name)
#endif
// NOLINTEND(bugprone-macro-parentheses)

// For the address of a thread-local of the module's own, which only a shared object has to look up.
#if defined(__PIC__) && !defined(__PIE__)
#define TARN_OPAQUE_IF_SHARED_(address) TARN_OPAQUE_(address)
#else
#define TARN_OPAQUE_IF_SHARED_(address) ((void)0)
#endif

// TARN_LIBRARYS_ reaches the library's own shared thread-locals, with a call only across a DLL.
// The address of a DLL's data is no constant either: an initialiser gets NULL from TARN_EARLY_,
// and TARN_LATE_ is that thread-local, filled in.
#ifdef TARN_IMPORTED_
#define TARN_LIBRARYS_(name) TARN_SHARED_(name)
#define TARN_EARLY_(address) TARN_NULL_
#define TARN_LATE_(variable, address) \
    (*(TARN_LIKELY_(variable) ? &(variable) : ((variable) = (address), &(variable))))
#else
#define TARN_LIBRARYS_(name) TARN_MY_(name)
#define TARN_EARLY_(address) (address)
#define TARN_LATE_(variable, address) (variable)
#endif

#endif

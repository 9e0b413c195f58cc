// What the public headers need from each compiler. Names that end in an underscore, and all that
// begin with tarn_impl_, are private: they change between releases.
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

#define TARN_API __attribute__((visibility("default")))

// Inlined into callers, and exported too, for other languages.
#define TARN_INLINE TARN_API __attribute__((always_inline)) inline
#define TARN_EXPORTED_INLINE_ TARN_API __attribute__((always_inline)) extern inline

#define TARN_ALWAYS_INLINE_ __attribute__((always_inline, unused)) static inline

// For code that is given the address of an extern thread-local. gcc tests it by the flags of
// an `add` that the GNU linker turns into a `lea`, so UBSan can take it for NULL.
#define TARN_NO_UBSAN_ __attribute__((no_sanitize("undefined")))

#define TARN_COLD __attribute__((cold, noinline))
#define TARN_NOINLINE_ __attribute__((noinline))
#define TARN_PREFETCH_(address) __builtin_prefetch(address, 1)
// Hides where a value came from, so that the compiler keeps it instead of working it out again.
#define TARN_OPAQUE_(value) __asm__("" : "+r"(value))
#define TARN_NODISCARD __attribute__((warn_unused_result))
#define TARN_PRINTF_(string, first) __attribute__((format(printf, string, first)))
#define TARN_LIKELY_(test) __builtin_expect(!!(test), 1)
#define TARN_UNLIKELY_(test) __builtin_expect(!!(test), 0)
#define TARN_ASSUME_(test) ((test) ? (void)0 : __builtin_unreachable())
#define TARN_TOP_BIT_(word) (63 ^ (unsigned)__builtin_clzll(word))

// Not thread_local: C++ would guard each access to an extern one with a call.
#define TARN_THREAD_LOCAL __thread

// Atomic access to plain fields, since C++ and C cannot share <stdatomic.h>.
#define TARN_LOAD_RELAXED_(field) __atomic_load_n(field, __ATOMIC_RELAXED)
#define TARN_LOAD_ACQUIRE_(field) __atomic_load_n(field, __ATOMIC_ACQUIRE)
#define TARN_STORE_RELAXED_(field, value) __atomic_store_n(field, value, __ATOMIC_RELAXED)
#define TARN_STORE_RELEASE_(field, value) __atomic_store_n(field, value, __ATOMIC_RELEASE)
#define TARN_COMPILER_BARRIER_() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define TARN_PRAGMA_(text) _Pragma(#text)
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

#endif

// What TARN_POOL and its kin expand to. Private: see <tarn/pool.h>.
#ifndef TARN_DETAIL_DECLARED_H
#define TARN_DETAIL_DECLARED_H

#include <tarn/detail/cache.h>

TARN_EXTERN_C_BEGIN

struct tarn_pool;
struct tarn_pool_options;

// A pool declared at file scope. Its first use makes it.
struct tarn_impl_declared {
    struct tarn_pool *pool; // Written under the control lock; read by anyone.
    const struct tarn_pool_options *options;
    const char *name;   // The identifier.
    size_t size, align; // Of the type, or 0 if that is incomplete.
    bool built_in;      // The library's own, whose module is held already.
};

// `slot` is the calling thread's own pointer to its cache, which these bind.
TARN_API void *tarn_impl_declared_get(struct tarn_impl_declared *declared,
                                      struct tarn_cache **slot);
TARN_API void tarn_impl_declared_put(struct tarn_impl_declared *declared, struct tarn_cache **slot,
                                     void *object);
TARN_API struct tarn_pool *tarn_impl_declared_pool(struct tarn_impl_declared *declared);

TARN_EXTERN_C_END

// The public macros append this to the options, so that the list is never empty.
#define TARN_LAST_OPTION_ .reserved_ = {0}

// NOLINTBEGIN(bugprone-macro-parentheses): types and storage classes cannot take parentheses.
#define TARN_POOL_DATA_(storage, id, label, size, align, ...)                      \
    TARN_WARNINGS_PUSH_                                                            \
    TARN_ALLOW_OMITTED_FIELDS_                                                     \
    storage const struct tarn_pool_options id##_tarn_options_ = {__VA_ARGS__};     \
    TARN_WARNINGS_POP_                                                             \
    storage TARN_PER_THREAD_ struct tarn_cache *id##_tarn_cache_ = TARN_NO_CACHE_; \
    storage struct tarn_impl_declared id##_tarn_declared_ = {                      \
        TARN_NULL_, &id##_tarn_options_, label, size, align, false}

// Whether the compiler can tell that a pool is heavy. If it cannot, such gets hit out of line.
#define TARN_KNOWN_HEAVY_(options, type_size) \
    ((type_size) > TARN_HEAVY_ || (TARN_KNOWN_((options).size) && (options).size > TARN_HEAVY_))

#define TARN_POOL_CALLS_(id, type, size, cache)                                                  \
    TARN_ALWAYS_INLINE_ type *id##_get(void)                                                     \
    {                                                                                            \
        void *tarn_object_ = TARN_KNOWN_HEAVY_(id##_tarn_options_, size)                         \
                                 ? tarn_impl_pop_wary(TARN_CACHE_IN_(cache))                     \
                                 : tarn_impl_pop(TARN_CACHE_IN_(cache));                         \
        if (TARN_UNLIKELY_(!tarn_object_))                                                       \
            tarn_object_ = tarn_impl_declared_get(&id##_tarn_declared_, &TARN_CACHE_IN_(cache)); \
        return (type *)tarn_object_;                                                             \
    }                                                                                            \
    TARN_ALWAYS_INLINE_ void id##_put(type *tarn_object_)                                        \
    {                                                                                            \
        if (TARN_UNLIKELY_(!tarn_impl_offer(TARN_CACHE_IN_(cache), tarn_object_,                 \
                                            id##_tarn_options_.reset, &id##_tarn_options_.ctx))) \
            tarn_impl_declared_put(&id##_tarn_declared_, &TARN_CACHE_IN_(cache), tarn_object_);  \
    }                                                                                            \
    TARN_ALWAYS_INLINE_ struct tarn_pool *id##_pool(void)                                        \
    {                                                                                            \
        return tarn_impl_declared_pool(&id##_tarn_declared_);                                    \
    }                                                                                            \
    struct id##_tarn_end_ /* takes the semicolon */

#define TARN_POOL_SIZED_(id, type, ...)                                               \
    TARN_POOL_DATA_(static, id, #id, sizeof(type), TARN_ALIGNOF_(type), __VA_ARGS__); \
    TARN_POOL_CALLS_(id, type, sizeof(type), TARN_MY_(id##_tarn_cache_))

#define TARN_POOL_OPAQUE_(id, type, ...)                 \
    TARN_POOL_DATA_(static, id, #id, 0, 0, __VA_ARGS__); \
    TARN_POOL_CALLS_(id, type, 0, TARN_MY_(id##_tarn_cache_))

#define TARN_POOL_SHARED_(id, size, align, ...)           \
    TARN_POOL_DATA_(, id, #id, size, align, __VA_ARGS__); \
    TARN_SHARE_(struct tarn_cache *, id##_tarn_cache_)

#define TARN_POOL_DEFINE_(id, type, ...) \
    TARN_POOL_SHARED_(id, sizeof(type), TARN_ALIGNOF_(type), __VA_ARGS__)

#define TARN_POOL_DECLARE_(id, type)                               \
    TARN_EXTERN_C_BEGIN                                            \
    extern const struct tarn_pool_options id##_tarn_options_;      \
    TARN_DECLARE_SHARED_(, struct tarn_cache *, id##_tarn_cache_); \
    extern struct tarn_impl_declared id##_tarn_declared_;          \
    TARN_EXTERN_C_END                                              \
    TARN_POOL_CALLS_(id, type, 0, TARN_SHARED_(id##_tarn_cache_))
// NOLINTEND(bugprone-macro-parentheses)

#endif

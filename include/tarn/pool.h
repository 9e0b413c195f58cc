/// @file
/// Lock-free object pools.
///
/// **Threads.** Any thread may call anything here, at the same time as any other call, unless a
/// comment says otherwise. Get and put take no lock and never wait for another thread, apart from
/// a thread's first use of a pool, the allocator and the callbacks. A put happens before the get
/// that returns that object. Pools work in the child of a `fork`, and in thread-exit destructors;
/// but a thread's first use of the library must not fall in the last round of those (the fourth,
/// which only destructors that set their keys again bring about), or nothing tells the library of
/// its exit. Nothing here may be called from a signal handler.
///
/// **Order.** None is promised. A recycled object's bytes are as they were left.
///
/// **Bound.** Idle objects never exceed the pool's ceiling plus one for each thread (two, where a
/// put overlapped a trim check); a put past that destroys its object. An adaptive ceiling starts
/// at 256 objects, or as many as fit in 8 MiB but at least 1. It rises for a reserve or a real-time
/// handle; and, never past four times the objects in use, when the pool has to create an object
/// after turning one away. Trimming lowers it. So one spike leaves 256 objects behind, and a burst
/// that recurs stops allocating by its third round (where objects change threads, once those
/// threads' caches have filled). It rises in one more case, so that threads which take turns all
/// have a cache: once one of several has both got and put 4,096 objects past its cache between two
/// trim checks, to four times that cache for each busy thread, and at most 512 each. Objects over
/// 64 KiB, and threads that only get or only put, never cause that.
///
/// **Errors.** A call that fails sets errno, and tarn_last_error() says why.
#ifndef TARN_POOL_H
#define TARN_POOL_H

#include <tarn/config.h>
#include <tarn/detail/declared.h>

TARN_EXTERN_C_BEGIN

/// A pool of interchangeable objects.
typedef struct tarn_pool tarn_pool;

/// What a trim check does with the objects that sat unused since the previous check. It reaches
/// the caches of sleeping threads too. Each thread keeps its newest object, unless `size` is over
/// 64 KiB.
typedef enum tarn_trim_policy {
    /// Waits until they are over half of the live objects at 2 checks running. While that holds,
    /// each check destroys a quarter of the idle objects beyond 8 (beyond 0, where `size` is over
    /// 64 KiB), rounded up. tarn_settings holds these numbers.
    TARN_TRIM_GRADUAL,
    /// Destroys them all: an idle object survives one check, and is gone after the second; or the
    /// third, if its put overlapped a check of a full pool.
    TARN_TRIM_GENERATIONAL,
    /// Keeps them.
    TARN_TRIM_NEVER
} tarn_trim_policy;

/// How a pool makes and keeps its objects. Zero means the default. Callbacks run on any thread,
/// outside every lock, and may call any pool but not destroy their own.
typedef struct tarn_pool_options {
    /// For reports and inspection. Copied.
    const char *name;
    /// The bytes of an object. With `create` it is only a hint of the weight, and may be 0.
    size_t size;
    /// A power of two. Objects are aligned for `max_align_t` at least.
    size_t align;
    /// Makes an object, or returns NULL. Needs `destroy`. Without it, objects are zeroed memory.
    void *(*create)(void *ctx);
    /// Runs in every put. Returning false destroys the object: it grew too large, or broke.
    bool (*reset)(void *object, void *ctx);
    /// Runs once for each object let go. It frees the object only if `create` made it.
    void (*destroy)(void *object, void *ctx);
    /// Passed to the callbacks.
    void *ctx;
    /// Fixes the ceiling. 0 takes tarn_settings::max_idle, by default an adaptive ceiling.
    size_t max_idle;
    /// See tarn_trim_policy.
    tarn_trim_policy trim;
    /// Room to grow. Must be zero.
    size_t reserved_[4];
} tarn_pool_options;

/// @name Declared pools
/// The usual form, and the fastest. A declared pool is made by its first use, and is never
/// destroyed but by tarn_module_release() or tarn_shutdown(). Invalid options are misuse.
/// @{

/// `TARN_POOL(name, type, options...)`, at file scope, defines for this file:
///
///     type *name_get(void);       // as tarn_pool_get
///     void name_put(type *);      // as tarn_pool_put
///     tarn_pool *name_pool(void); // NULL only if there was no memory to make the pool
///
/// The options are designated initialisers of tarn_pool_options, and may be left out. The name
/// defaults to the identifier, and size and alignment to those of `type`.
#define TARN_POOL(name, ...) TARN_POOL_SIZED_(name, __VA_ARGS__, TARN_LAST_OPTION_)

/// TARN_POOL for an incomplete type, such as `ZSTD_CCtx`. The options need `create` or `size`.
#define TARN_POOL_OPAQUE(name, ...) TARN_POOL_OPAQUE_(name, __VA_ARGS__, TARN_LAST_OPTION_)

/// In a header: declares the three functions of a pool that several files share.
#define TARN_POOL_DECLARE(name, type) TARN_POOL_DECLARE_(name, type)

/// In one file, after TARN_POOL_DECLARE: defines that pool, with the arguments of TARN_POOL.
#define TARN_POOL_DEFINE(name, ...) TARN_POOL_DEFINE_(name, __VA_ARGS__, TARN_LAST_OPTION_)

/// TARN_POOL_DEFINE for an incomplete type.
#define TARN_POOL_DEFINE_OPAQUE(name, type, ...) \
    TARN_POOL_SHARED_(name, 0, 0, __VA_ARGS__, TARN_LAST_OPTION_)

/// Lets a plugin unload. A shared object stays loaded, whatever `dlclose` is called, from the first
/// use of a pool or async function that it declares. This destroys the declared pools of the one
/// that holds `address`, which is any of its functions or variables, so that the next `dlclose`
/// unloads it. Its async functions' pools are among them.
///
/// Other threads must have stopped calling those pools. The plugin may call it itself only while
/// its host still holds it open. Returns the objects still out; unless that is 0, their pools stay
/// usable and the plugin stays loaded.
TARN_API size_t tarn_module_release(const void *address);

/// @}

/// Makes a pool. NULL with errno `EINVAL` for bad options, `EOVERFLOW` for a size past
/// `PTRDIFF_MAX` once aligned, or `ENOMEM`.
TARN_API tarn_pool *tarn_pool_create(const tarn_pool_options *options);

/// Destroys a pool, its idle objects and its cache handles. Returns the objects still out; unless
/// that is 0, nothing changes and the pool stays usable. NULL is ignored.
///
/// Other threads must have stopped calling this pool; they may live on, or be exiting. It waits
/// for callbacks that a trim or an exiting thread is running, and none runs afterwards.
TARN_API size_t tarn_pool_destroy(tarn_pool *pool);

/// @cond
TARN_API void *tarn_impl_pool_get(tarn_pool *pool, bool may_create);
TARN_API void tarn_impl_pool_put(tarn_pool *pool, void *object);
#define TARN_POOL_CACHE_(pool) \
    tarn_impl_seated((const struct tarn_impl_seats *)(const void *)(pool))
/// @endcond

/// Lends the caller an idle object, or else a new one. NULL if creating fails, with errno as
/// `create` left it, or else `ENOMEM`.
TARN_INLINE void *tarn_pool_get(tarn_pool *pool)
{
    void *object = tarn_impl_pop(TARN_POOL_CACHE_(pool));
    return TARN_LIKELY_(object) ? object : tarn_impl_pool_get(pool, true);
}

/// Lends an idle object, or returns NULL. It never creates one, and may miss those that other
/// threads have cached or are moving.
TARN_INLINE void *tarn_pool_try_get(tarn_pool *pool)
{
    void *object = tarn_impl_pop(TARN_POOL_CACHE_(pool));
    return TARN_LIKELY_(object) ? object : tarn_impl_pool_get(pool, false);
}

/// Gives back an object that this pool lent, to any thread. NULL is ignored. It cannot fail: what
/// the pool cannot keep, it destroys. Putting the object that is still the newest in this thread's
/// cache is reported as misuse, in every build.
TARN_INLINE void tarn_pool_put(tarn_pool *pool, void *object)
{
    if (TARN_UNLIKELY_(!tarn_impl_give(TARN_POOL_CACHE_(pool), object)))
        tarn_impl_pool_put(pool, object);
}

/// Destroys a borrowed object instead of giving it back. NULL is ignored.
TARN_API void tarn_pool_discard(tarn_pool *pool, void *object);

/// Gets `n` objects. Returns how many it stored: fewer only if creating fails.
TARN_API size_t tarn_pool_get_many(tarn_pool *pool, void **objects, size_t n);

/// Puts `n` objects. NULLs are ignored.
TARN_API void tarn_pool_put_many(tarn_pool *pool, void *const *objects, size_t n);

/// Creates objects until `n` are idle (at most `max_idle`), and has trimming keep that many. It
/// replaces any earlier reserve, so 0 ends one. Returns the idle count, which falls short if
/// creating fails. Takes a lock.
TARN_API size_t tarn_pool_reserve(tarn_pool *pool, size_t n);

/// Runs one trim check, and returns the objects that it destroyed. Takes a lock, but never waits
/// for another thread's callback.
TARN_API size_t tarn_pool_trim(tarn_pool *pool);

/// Destroys the idle objects now, a reserve included, but for each other thread's newest and those
/// that cache handles keep. Returns how many. Locks as tarn_pool_trim() does.
TARN_API size_t tarn_pool_clear(tarn_pool *pool);

/// Runs one trim check of every pool, and returns the objects that it destroyed.
TARN_API size_t tarn_trim_all(void);

/// Starts a thread that calls tarn_trim_all() every `interval` ns, for programs without a loop;
/// 0 follows tarn_settings::trim_interval. If it is running, this only changes the interval. The
/// child of a `fork` starts without it. False, with errno, if `interval` is negative or the thread
/// cannot start.
TARN_API bool tarn_trimmer_start(int64_t interval);

/// Stops that thread, if any, and waits for it to finish its check.
TARN_API void tarn_trimmer_stop(void);

/// @name Cache handles
/// A handle is a cache of the caller's own, found without thread-local storage. It makes a
/// run-time pool as fast as a declared one. One thread at a time may use it, and it may move
/// between threads, so it is the safe form for a fiber: a compiler may keep a thread-local address
/// across a fiber switch, which the other inline calls would then share with another thread. A
/// handle counts as a thread in the pool's bound.
/// @{

/// A private cache of one pool.
typedef struct tarn_cache tarn_cache;

/// The most objects that a handle can keep.
#define TARN_CACHE_KEEP_MAX TARN_CACHE_SLOTS_

/// Opens a handle. With `keep` 0, it grows and is trimmed like a thread's cache.
///
/// Otherwise it is for a real-time thread: it starts with `keep` objects, has room for exactly
/// that many, and is never trimmed. tarn_cache_try_get() and tarn_cache_try_put() on it never
/// lock, allocate or make a system call, and run no callback but `reset`.
///
/// NULL with errno `EINVAL` if `keep` is over TARN_CACHE_KEEP_MAX, `ENOSPC` if the handles would
/// keep more than a fixed ceiling between them, or as for tarn_pool_get(). It takes the room from
/// other caches, and so may wait. It gives up, with `ENOSPC`, after about a second. That can happen
/// beside a slow tarn_pool_reserve(), in the child of a `fork` that interrupted a get or put, and
/// where there is no barrier, since idle threads and handles can then hold half of the ceiling.
TARN_API tarn_cache *tarn_cache_open(tarn_pool *pool, size_t keep);

/// Gives the handle's objects back to its pool, and ends it. NULL is ignored.
TARN_API void tarn_cache_close(tarn_cache *cache);

/// @cond
TARN_API void *tarn_impl_cache_get(tarn_cache *cache, bool may_create);
TARN_API void tarn_impl_cache_put(tarn_cache *cache, void *object);
/// @endcond

/// tarn_pool_get(), through a handle.
TARN_INLINE void *tarn_cache_get(tarn_cache *cache)
{
    void *object = tarn_impl_pop(cache);
    return TARN_LIKELY_(object) ? object : tarn_impl_cache_get(cache, true);
}

/// tarn_pool_try_get(), through a handle.
TARN_INLINE void *tarn_cache_try_get(tarn_cache *cache)
{
    void *object = tarn_impl_pop(cache);
    return TARN_LIKELY_(object) ? object : tarn_impl_cache_get(cache, false);
}

/// tarn_pool_put(), through a handle. The object may have come from its pool by any route.
TARN_INLINE void tarn_cache_put(tarn_cache *cache, void *object)
{
    if (TARN_UNLIKELY_(!tarn_impl_give(cache, object)))
        tarn_impl_cache_put(cache, object);
}

/// A put that never destroys. If `reset` refuses the object or the pool has no room, it returns
/// false, and the object is still the caller's.
TARN_API TARN_NODISCARD bool tarn_cache_try_put(tarn_cache *cache, void *object);

/// @}

TARN_EXTERN_C_END

#endif

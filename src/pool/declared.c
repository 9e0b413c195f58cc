// Declared pools, which their first use makes.
#include "pool/declared.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "base/report.h"
#include "pool/cache.h"
#include "pool/lifetime.h"
#include "pool/registry.h"
#include "pool/seat.h"

#include <errno.h>

static tarn_pool *build_declared(const struct tarn_impl_declared *declared,
                                 tarn_pool_options options)
{
    if (!options.name)
        options.name = declared->name;
    if (!options.size)
        options.size = declared->size;
    if (!(options.align & (options.align - 1)))
        options.align = tarn_max(options.align, declared->align);

    tarn_pool *pool = NULL;
    if (!options.create && options.size < declared->size)
        tarn_error(EINVAL, "its size is less than that of its type");
    else
        pool = tarn_pool_build(&options);
    if (!pool && errno != ENOMEM) {
        int error = errno;
        tarn_report_misuse(TARN_MISUSE_BAD_OPTIONS, options.name, "%s", tarn_last_error());
        errno = error;
    }
    return pool;
}

tarn_pool *tarn_declared_make(struct tarn_impl_declared *declared, const tarn_pool_options *options,
                              bool (*prepare)(void *object, void *ctx))
{
    tarn_pool *built = build_declared(declared, *options);
    if (!built)
        return NULL;
    built->prepare = prepare;
    built->declared = declared;
    // Built-in pools may be made under a channel's lock, which must not wait for the loader's.
    if (!declared->built_in) {
        built->module = tarn_os_module_of(declared);
        built->module_hold = tarn_os_module_hold(declared);
    }

    tarn_lock();
    tarn_pool *pool = TARN_LOAD_RELAXED_(&declared->pool);
    if (!pool && tarn_registry_add(built)) {
        pool = built;
        TARN_STORE_RELEASE_(&declared->pool, pool);
    }
    tarn_unlock();
    if (pool != built)
        tarn_pool_free(built);
    return pool ? pool : tarn_pool_no_memory(declared->name);
}

tarn_pool *tarn_impl_declared_pool(struct tarn_impl_declared *declared)
{
    tarn_pool *pool = TARN_LOAD_ACQUIRE_(&declared->pool);
    return TARN_LIKELY_(pool) ? pool : tarn_declared_make(declared, declared->options, NULL);
}

void *tarn_impl_declared_get(struct tarn_impl_declared *declared, struct tarn_cache **slot)
{
    tarn_pool *pool = tarn_impl_declared_pool(declared);
    return pool ? tarn_get_slow(pool, tarn_seat_local(pool, *slot, slot), true) : NULL;
}

void tarn_impl_declared_put(struct tarn_impl_declared *declared, struct tarn_cache **slot,
                            void *object)
{
    if (!object)
        return;
    tarn_pool *pool = TARN_LOAD_ACQUIRE_(&declared->pool);
    // A checked pool can say where the object belongs.
    if (!pool && tarn_settings_get().check)
        pool = tarn_impl_declared_pool(declared);
    if (pool)
        tarn_put_slow(pool, tarn_seat_local(pool, *slot, slot), object);
    else
        tarn_report_misuse(TARN_MISUSE_BAD_CALL, declared->name,
                           "%p was put, but the pool has never lent an object", object);
}

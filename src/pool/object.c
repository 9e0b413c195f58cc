#include "pool/object.h"

#include "base/lifecycle.h"
#include "base/report.h"
#include "base/text.h"
#include "pool/ceiling.h"
#include "pool/check_record.h"
#include "pool/pin.h"
#include "pool/spares.h"

#include <errno.h>

static void begin_callback(tarn_pool *pool)
{
    tarn_callback_begin();
    atomic_fetch_add_explicit(&pool->calling_back, 1, memory_order_relaxed);
}

static void end_callback(tarn_pool *pool)
{
    atomic_fetch_sub_explicit(&pool->calling_back, 1, memory_order_relaxed);
    tarn_callback_end();
}

static void *construct(tarn_pool *pool)
{
    const tarn_pool_options *options = &pool->options;
    int before = errno;
    errno = 0;
    void *object;
    if (options->create) {
        begin_callback(pool);
        object = options->create(options->ctx);
        end_callback(pool);
    } else {
        object = tarn_allocate_zeroed(options->size, options->align);
    }
    if (object && pool->prepare && !pool->prepare(object, options->ctx)) {
        tarn_release(object, options->size, options->align);
        object = NULL;
    }
    if (object)
        errno = before;
    else
        tarn_error(options->create && errno ? errno : ENOMEM, "pool \"%s\" could not %s an object",
                   TARN_PRINTABLE(options->name), options->create ? "create" : "allocate");
    return object;
}

TARN_COLD static struct tarn_record *construct_checked(tarn_pool *pool)
{
    struct tarn_record *record = tarn_record_new(pool);
    if (record)
        return tarn_record_begin(record, construct(pool));
    tarn_error(ENOMEM, "pool \"%s\" could not allocate an object's record",
               TARN_PRINTABLE(pool->options.name));
    return NULL;
}

void *tarn_object_create(tarn_pool *pool)
{
    void *object = pool->checks.on ? construct_checked(pool) : construct(pool);
    if (!object)
        return NULL;
    uint64_t created = atomic_fetch_add_explicit(&pool->created, 1, memory_order_relaxed) + 1;
    size_t live = tarn_pool_live(pool);
    size_t peak = tarn_count(&pool->peak);
    while (peak < live && !atomic_compare_exchange_weak_explicit(
                              &pool->peak, &peak, live, memory_order_relaxed, memory_order_relaxed))
        ;
    tarn_ceiling_note_create(pool, created);
    tarn_spares_provide(pool, live);
    return object;
}

static void dispose(tarn_pool *pool, void *object)
{
    const tarn_pool_options *options = &pool->options;
    // A put on an error path must not lose the caller's errno.
    int saved = errno;
    if (pool->checks.on)
        object = tarn_record_end(object);
    if (options->destroy) {
        begin_callback(pool);
        options->destroy(object, options->ctx);
        end_callback(pool);
    }
    if (!options->create)
        tarn_release(object, options->size, options->align);
    errno = saved;
}

static void count_destroyed(tarn_pool *pool, size_t n)
{
    // Release: see tarn_pool_live.
    atomic_fetch_add_explicit(&pool->destroyed, n, memory_order_release);
}

void tarn_object_destroy(tarn_pool *pool, void *object)
{
    dispose(pool, object);
    count_destroyed(pool, 1);
}

void tarn_object_turn_away(tarn_pool *pool, void *object)
{
    tarn_ceiling_note_turn_away(pool);
    tarn_object_destroy(pool, object);
}

void tarn_objects_trim(tarn_pool *pool, void *const *objects, size_t n)
{
    atomic_fetch_add_explicit(&pool->trimmed, n, memory_order_relaxed);
    for (size_t i = 0; i < n; i++)
        tarn_object_destroy(pool, objects[i]);
}

void tarn_objects_trim_pinned(tarn_pool *pool, void *const *objects, size_t n)
{
    // Counted under the lock, or the child of a fork would take them for lent objects for ever.
    atomic_fetch_add_explicit(&pool->trimmed, n, memory_order_relaxed);
    count_destroyed(pool, n);
    struct tarn_pin pin;
    tarn_pin_and_unlock(&pin, pool);
    for (size_t i = 0; i < n; i++)
        dispose(pool, objects[i]);
    tarn_lock_and_unpin(&pin);
}

bool tarn_object_reset(tarn_pool *pool, void *object)
{
    return !pool->options.reset || pool->options.reset(object, pool->options.ctx);
}

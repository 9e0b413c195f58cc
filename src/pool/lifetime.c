#include "pool/lifetime.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "base/report.h"
#include "base/settings.h"
#include "base/text.h"
#include "pool/census.h"
#include "pool/check.h"
#include "pool/check_quarantine.h"
#include "pool/name.h"
#include "pool/object.h"
#include "pool/pin.h"
#include "pool/registry.h"
#include "pool/roster.h"
#include "pool/seat.h"
#include "pool/stock.h"
#include "pool/trim.h"

#include <errno.h>

// An adaptive ceiling starts no higher than this many bytes of objects.
#define START_BYTES ((size_t)8 << 20)

static const char *options_fault(const tarn_pool_options *options)
{
    if (!tarn_all_zero(options->reserved_, sizeof options->reserved_))
        return "the reserved fields must be zero";
    if (!options->create && !options->size)
        return "it needs a size or a create";
    if (options->create && !options->destroy)
        return "create needs a destroy";
    if (options->align & (options->align - 1))
        return "align must be a power of two";
    if ((unsigned)options->trim > TARN_TRIM_NEVER)
        return "trim is not a tarn_trim_policy";
    return NULL;
}

static bool check_options(const tarn_pool_options *options)
{
    const char *name = TARN_PRINTABLE(options->name);
    const char *fault = options_fault(options);
    if (fault)
        return tarn_error(EINVAL, "pool \"%s\": %s", name, fault);
    if (options->align > PTRDIFF_MAX || options->size > PTRDIFF_MAX - (options->align - 1))
        return tarn_error(EOVERFLOW, "pool \"%s\": its size overflows once aligned", name);
    return true;
}

tarn_pool *tarn_pool_no_memory(const char *name)
{
    tarn_error(ENOMEM, "no memory for pool \"%s\"", TARN_PRINTABLE(name));
    return NULL;
}

static size_t shut_down_pools(void);

static void pools_after_fork(void)
{
    tarn_pins_after_fork();
    tarn_seats_after_fork();
    tarn_pool *pool;
    for (size_t position = 0; (pool = tarn_registry_seek(&position)); position++)
        atomic_store_explicit(&pool->calling_back, 0, memory_order_relaxed);
}

static const struct tarn_layer pool_layer = {
    .id = TARN_LAYER_POOL,
    .thread_exit = tarn_seat_thread_exit,
    .fork_child = pools_after_fork,
    .shutdown = shut_down_pools,
};

tarn_pool *tarn_pool_build(const tarn_pool_options *given)
{
    tarn_settings settings = tarn_settings_get();
    tarn_pool_options options = *given;
    if (!options.name)
        options.name = "unnamed";
    if (!options.max_idle)
        options.max_idle = settings.max_idle;
    if (!(options.align & (options.align - 1)))
        options.align = tarn_max(options.align, TARN_MAX_ALIGN);
    if (!check_options(&options))
        return NULL;

    tarn_layer_start(&pool_layer);
    bool barrier = tarn_barrier_prepare();

    tarn_pool *pool = TARN_NEW(tarn_pool);
    if (pool)
        pool->name = tarn_name_copy(options.name);
    if (!pool || !pool->name) {
        TARN_DELETE(tarn_pool, pool);
        return tarn_pool_no_memory(options.name);
    }
    pool->options = options;
    pool->options.name = pool->name->text;
    tarn_check_configure(pool, &settings);
    tarn_seats_init(pool);
    pool->heavy = options.size > TARN_HEAVY_;
    pool->hitless = pool->heavy && !barrier;
    size_t fit = tarn_max(START_BYTES / tarn_max(options.size, 1), 1);
    pool->start_ceiling =
        options.max_idle ? options.max_idle : tarn_min(settings.start_ceiling, fit);
    atomic_init(&pool->ceiling, pool->start_ceiling);
    atomic_init(&pool->room, pool->start_ceiling);
    tarn_list_init(&pool->vacant);
    return pool;
}

void tarn_pool_free(tarn_pool *pool)
{
    tarn_lock();
    tarn_name_release(pool->name);
    tarn_unlock();
    tarn_roster_free(pool);
    tarn_rack_free(&pool->rack);
    tarn_os_module_drop(pool->module_hold);
    TARN_DELETE(tarn_pool, pool);
}

tarn_pool *tarn_pool_create(const tarn_pool_options *options)
{
    if (!options) {
        tarn_error(EINVAL, "a pool needs options");
        return NULL;
    }
    tarn_pool *pool = tarn_pool_build(options);
    if (!pool)
        return NULL;
    tarn_lock();
    bool added = tarn_registry_add(pool);
    tarn_unlock();
    if (added)
        return pool;
    tarn_pool_free(pool);
    return tarn_pool_no_memory(options->name ? options->name : "unnamed");
}

// Destroys idle objects of a dying pool, which no other thread touches. False if there were none.
static bool destroy_some(tarn_pool *pool)
{
    bool any = false;
    TARN_EACH_LOCAL (local, pool) {
        // One at a time, since a callback may use this very cache.
        while (tarn_cached_in(local)) {
            size_t top = tarn_local_top(local);
            tarn_local_set_top(local, top - 1);
            tarn_object_destroy(pool, local->slots[top]);
            any = true;
        }
    }
    for (struct tarn_record *record; (record = tarn_quarantine_take(pool)); any = true)
        tarn_object_destroy(pool, record);
    void *objects[TARN_LARGE_LOAD];
    for (size_t n; (n = tarn_stock_take(pool, NULL, objects, TARN_LARGE_LOAD));) {
        tarn_objects_trim(pool, objects, n);
        any = true;
    }
    return any;
}

static size_t objects_out(tarn_pool *pool)
{
    return tarn_excess(tarn_pool_live(pool), tarn_census(pool).idle);
}

// Ends a pool unless objects are out, and returns those. Called with the control lock held, which
// it releases.
static size_t end_pool(tarn_pool *pool)
{
    enum tarn_pool_state before = pool->state;
    pool->state = TARN_POOL_CLOSING;
    // Other threads have stopped calling, and then their pins are gone: what still runs is ours.
    bool own_callback = !tarn_pins_wait(pool) ||
                        (tarn_callback_depth &&
                         atomic_load_explicit(&pool->calling_back, memory_order_relaxed) > 0);
    size_t out = objects_out(pool);
    pool->state = out || own_callback ? before : TARN_POOL_DYING;
    tarn_unlock();
    if (own_callback) {
        tarn_report_misuse(TARN_MISUSE_BAD_CALL, pool->options.name,
                           "a pool cannot be destroyed by its own callback");
        return tarn_max(out, 1);
    }
    if (out)
        return out;

    while (destroy_some(pool))
        ;
    tarn_lock();
    tarn_seats_clear(pool);
    tarn_registry_remove(pool);
    if (pool->declared)
        TARN_STORE_RELAXED_(&pool->declared->pool, NULL);
    tarn_unlock();
    tarn_pool_free(pool);
    return 0;
}

size_t tarn_pool_destroy(tarn_pool *pool)
{
    if (!pool)
        return 0;
    if (pool->declared) {
        tarn_report_misuse(TARN_MISUSE_BAD_CALL, pool->options.name,
                           "a declared pool cannot be destroyed");
        return tarn_max(objects_out(pool), 1);
    }
    tarn_lock();
    return end_pool(pool);
}

// Ends the declared pools of `module`, or all if that is NULL. Returns the objects still out.
static size_t end_declared(const void *module)
{
    // One pool's idle objects may hold another's, so go round until nothing more ends.
    size_t out;
    bool ended;
    do {
        out = 0;
        ended = false;
        tarn_pool *pool;
        tarn_lock();
        for (size_t position = 0; (pool = tarn_registry_seek(&position)); position++) {
            if (!pool->declared || (module && pool->module != module))
                continue;
            size_t left = end_pool(pool);
            out += left;
            ended |= !left;
            tarn_lock();
        }
        tarn_unlock();
    } while (ended);
    return out;
}

size_t tarn_module_release(const void *address)
{
    const void *module = tarn_os_module_of(address);
    return module ? end_declared(module) : 0;
}

static size_t shut_down_pools(void)
{
    size_t left = end_declared(NULL);
    tarn_check_report_left();
    tarn_pool *pool;
    tarn_lock();
    for (size_t position = 0; (pool = tarn_registry_seek(&position)); position++)
        left += pool->declared ? 0 : 1 + objects_out(pool);
    if (!tarn_registry_shutdown()) {
        tarn_seats_shutdown();
        tarn_trim_forget();
    }
    tarn_unlock();
    return left;
}

#define CHECK_NO_MAIN
#include "support/pools.h"
#include "check.h"

void *item_create(void *ctx)
{
    census *seen = ctx;
    size_t limit = counter_read(&seen->limit);
    if (limit != 0 && counter_read(&seen->created) >= limit) {
        errno = EMFILE;
        return NULL;
    }
    item *object = calloc(1, sizeof *object);
    CHECK(object);
    counter_add(&seen->created, 1);
    return object;
}

bool item_reset(void *object, void *ctx)
{
    counter_add(&((census *)ctx)->resets, 1);
    return !((item *)object)->broken;
}

void item_destroy(void *object, void *ctx)
{
    item_claim(object, SIZE_MAX);
    counter_add(&((census *)ctx)->destroyed, 1);
    free(object);
}

void item_claim(item *object, size_t owner)
{
    CHECK(object);
    CHECK_EQ(counter_set(&object->owner, owner), 0);
    object->uses++;
}

void item_unclaim(item *object, size_t owner)
{
    object->uses++;
    CHECK_EQ(counter_set(&object->owner, 0), owner);
}

tarn_pool *item_pool(census *seen, tarn_pool_options options)
{
    options.create = item_create;
    options.destroy = options.destroy ? options.destroy : item_destroy;
    options.ctx = seen;
    tarn_pool *pool = tarn_pool_create(&options);
    CHECK(pool);
    return pool;
}

void item_pool_end(tarn_pool *pool, census *seen)
{
    tarn_pool_info info = tarn_pool_inspect(pool);
    CHECK_EQ(info.created, counter_read(&seen->created));
    CHECK_EQ(info.destroyed, counter_read(&seen->destroyed));
    CHECK_EQ(info.idle, info.created - info.destroyed);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(counter_read(&seen->destroyed), counter_read(&seen->created));
}

tarn_pool *plain_pool(size_t size, tarn_trim_policy trim)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = size, .trim = trim});
    CHECK(pool);
    return pool;
}

void burst(tarn_pool *pool, size_t n)
{
    void **objects = calloc(n + 1, sizeof *objects);
    CHECK(objects);
    for (size_t i = 0; i < n; i++) {
        objects[i] = tarn_pool_get(pool);
        CHECK(objects[i]);
    }
    for (size_t i = 0; i < n; i++)
        tarn_pool_put(pool, objects[i]);
    free(objects);
}

typedef struct {
    tarn_pool *pool;
    size_t n;
} burst_order;

static void run_burst(void *ctx)
{
    burst_order *order = ctx;
    burst(order->pool, order->n);
}

void burst_on(actor *thread, tarn_pool *pool, size_t n)
{
    actor_run(thread, run_burst, &(burst_order){pool, n});
}

void small_burst(void *pool)
{
    burst(pool, 20);
}

size_t trim_times(tarn_pool *pool, int checks)
{
    size_t destroyed = 0;
    for (int i = 0; i < checks; i++)
        destroyed += tarn_pool_trim(pool);
    return destroyed;
}

size_t idle_in(tarn_pool *pool)
{
    return tarn_pool_inspect(pool).idle;
}

typedef struct {
    const char *name;
    pool_totals totals;
} tally;

static void add_pool(const tarn_pool_info *info, void *ctx)
{
    tally *sum = ctx;
    if (sum->name && strcmp(sum->name, info->name) != 0)
        return;
    sum->totals.pools++;
    sum->totals.in_use += info->in_use;
    sum->totals.bytes += info->bytes;
    sum->totals.created += info->created;
}

pool_totals totals_of(const char *name)
{
    tally sum = {.name = name};
    tarn_pools_visit(add_pool, &sum);
    return sum.totals;
}

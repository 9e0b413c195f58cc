#define CHECK_NO_MAIN
#include "objects.h"
#include "check.h"
#include "dice.h"

enum { HAND = 300 };

static census declared_seen;

TARN_POOL(declared, item, .create = item_create, .destroy = item_destroy, .ctx = &declared_seen,
          .trim = TARN_TRIM_GENERATIONAL);

void stock_open(stock *self)
{
    static const size_t ceilings[] = {0, 0, 1, 7, 100};
    tarn_pool_options options = {.name = "stock"};
    options.size = one_in(5) ? LARGE_SIZE : 0;
    options.reset = one_in(2) ? item_reset : NULL;
    options.max_idle = ANY_OF(ceilings);
    options.trim = (tarn_trim_policy)roll(3);
    *self = (stock){0};
    self->pool = item_pool(&self->seen, options);
}

void stock_close(stock *self)
{
    for (size_t i = 0; i < COUNT_OF(self->in_transit); i++)
        tarn_pool_put(self->pool, atomic_load_explicit(&self->in_transit[i], memory_order_acquire));
    tarn_pool_info info = tarn_pool_inspect(self->pool);
    CHECK_LE(info.idle, info.ceiling + 2 * info.caches);
    CHECK_EQ(tarn_pool_destroy(self->pool), 0);
    CHECK_EQ(counter_read(&self->seen.destroyed), counter_read(&self->seen.created));
}

static size_t handful(void)
{
    return 1 + roll(one_in(8) ? HAND : 12);
}

static void stamp(void **hand, size_t n)
{
    size_t me = (size_t)&dice;
    for (size_t i = 0; i < n; i++)
        item_claim(hand[i], me);
    for (size_t i = 0; i < n; i++)
        item_unclaim(hand[i], me);
}

static size_t take(tarn_pool *pool, tarn_cache *cache, void **hand)
{
    size_t n = handful();
    if (one_in(4))
        return tarn_pool_get_many(pool, hand, n);
    size_t taken = 0;
    for (size_t i = 0; i < n; i++) {
        if (cache && one_in(2))
            hand[taken] = (one_in(3) ? tarn_cache_try_get : tarn_cache_get)(cache);
        else
            hand[taken] = (one_in(8) ? tarn_pool_try_get : tarn_pool_get)(pool);
        taken += hand[taken] != NULL;
    }
    return taken;
}

static void give(tarn_pool *pool, tarn_cache *cache, item *object)
{
    if (object && one_in(64))
        object->broken = true;
    if (one_in(64))
        tarn_pool_discard(pool, object);
    else if (!cache || one_in(2))
        tarn_pool_put(pool, object);
    else if (!object || one_in(2) || !tarn_cache_try_put(cache, object))
        tarn_cache_put(cache, object);
}

static void use_pool(stock *self)
{
    // A fixed ceiling may have no room for a handle that keeps objects.
    tarn_cache *cache = one_in(8) ? tarn_cache_open(self->pool, roll(3)) : NULL;
    void *hand[HAND];
    size_t n = take(self->pool, cache, hand);
    stamp(hand, n);
    if (n != 0)
        hand[0] =
            atomic_exchange_explicit(&ANY_OF(self->in_transit), hand[0], memory_order_acq_rel);
    if (one_in(4))
        tarn_pool_put_many(self->pool, hand, n);
    else
        for (size_t i = 0; i < n; i++)
            give(self->pool, cache, hand[i]);
    tarn_cache_close(cache);
}

static void use_declared_pool(void)
{
    void *hand[HAND];
    size_t n = handful();
    for (size_t i = 0; i < n; i++)
        hand[i] = declared_get();
    stamp(hand, n);
    for (size_t i = 0; i < n; i++)
        declared_put(hand[i]);
}

static void use_bytes(void)
{
    size_t size = 1 + roll((size_t)1 << roll(18));
    char *array = tarn_array_rent(size);
    tarn_buffer *buffer = one_in(4) ? tarn_buffer_get_secret() : tarn_buffer_get();
    CHECK(array && buffer && buffer->size == 0);
    memset(array, (int)roll(256), size);
    CHECK(tarn_buffer_append(buffer, array, size) && tarn_buffer_printf(buffer, "%zu", size));
    CHECK(memcmp(buffer->data, array, size) == 0);
    (one_in(4) ? tarn_array_return_wiped : tarn_array_return)(array, size);
    tarn_buffer_put(buffer);
}

// Its end races the trims of all pools, and the next one gets its place.
static void use_passing_pool(void)
{
    // Not on the stack: the child of a fork goes on trimming it, and reuses this thread's stack.
    stock *passing = malloc(sizeof *passing);
    CHECK(passing);
    stock_open(passing);
    use_pool(passing);
    stock_close(passing);
    free(passing);
}

void stock_use(stock *self)
{
    if (one_in(2))
        use_pool(self);
    else if (one_in(2))
        use_declared_pool();
    else if (one_in(4))
        use_passing_pool();
    else
        use_bytes();
}

void stock_trim(stock *self)
{
    if (one_in(4))
        tarn_trim_all();
    else if (one_in(4))
        tarn_pool_reserve(self->pool, roll(20));
    else
        (one_in(3) ? tarn_pool_clear : tarn_pool_trim)(self->pool);
}

void check_declared_objects(void)
{
    CHECK_EQ(counter_read(&declared_seen.destroyed), counter_read(&declared_seen.created));
}

// The exported copies of get and put, which find a thread's cache by a route of their own.
#include "check.h"
#include "support/actor.h"

// Volatile, so that the inline bodies are not used.
static void *(*volatile get)(tarn_pool *);
static void (*volatile put)(tarn_pool *, void *);

static void put_a_new_one(void *pool)
{
    CHECK(!tarn_pool_try_get(pool));
    void *object = tarn_pool_get(pool);
    put(pool, object);
    CHECK(tarn_pool_try_get(pool) == object);
    tarn_pool_put(pool, object);
    CHECK(get(pool) == object);
    put(pool, object);
}

static void discard_own(void *pool)
{
    tarn_pool_discard(pool, get(pool));
}

TEST(they_share_each_threads_cache_with_the_inline_forms)
{
    get = tarn_pool_get;
    put = tarn_pool_put;
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 8});
    put_a_new_one(pool);
    // A later thread usually gets an earlier one's thread pointer, and here the other's seat.
    for (int round = 0; round < 4; round++) {
        actor *pair[] = {actor_start(), actor_start()};
        actor_run(pair[round % 2], put_a_new_one, pool);
        actor_run(pair[1 - round % 2], put_a_new_one, pool);
        for (size_t i = 0; i < COUNT_OF(pair); i++) {
            actor_run(pair[i], discard_own, pool);
            actor_stop(pair[i]);
        }
    }
    CHECK_EQ(tarn_pool_inspect(pool).created, 9);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

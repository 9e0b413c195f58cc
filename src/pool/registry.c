#include "pool/registry.h"

static struct tarn_table pools;
static struct tarn_stack free_positions;
static size_t pool_count;
static uint64_t last_pool_id;

bool tarn_registry_add(tarn_pool *pool)
{
    uint32_t position = tarn_stack_pop(&free_positions, &pools);
    if (!position)
        position = tarn_table_add(&pools);
    if (!position)
        return false;
    tarn_table_at(&pools, position)->item = pool;
    pool->position = position;
    pool->id = ++last_pool_id;
    pool_count++;
    return true;
}

void tarn_registry_remove(tarn_pool *pool)
{
    tarn_table_at(&pools, pool->position)->item = NULL;
    tarn_stack_push(&free_positions, &pools, pool->position);
    pool_count--;
}

tarn_pool *tarn_registry_seek(size_t *position)
{
    size_t last = atomic_load_explicit(&pools.last, memory_order_relaxed);
    for (*position += !*position; *position <= last; ++*position) {
        tarn_pool *pool = tarn_table_at(&pools, (uint32_t)*position)->item;
        if (pool && pool->state == TARN_POOL_OPEN)
            return pool;
    }
    return NULL;
}

size_t tarn_registry_shutdown(void)
{
    if (!pool_count) {
        tarn_table_free(&pools);
        atomic_store_explicit(&free_positions.head, 0, memory_order_relaxed);
    }
    return pool_count;
}

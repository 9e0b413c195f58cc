// Shutdown, and the allocator that can be changed only then. The harness adds, after every case
// of every test, that shutdown frees each block with the size and alignment that it was given.
#include "check.h"
#include "support/pools.h"

TARN_POOL(numbers, int);

TEST(shutdown_counts_what_it_leaves_and_that_stays_valid)
{
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    void *object = tarn_pool_get(pool);
    int *number = numbers_get();
    void *array = tarn_array_rent(5000);
    CHECK_EQ(tarn_shutdown(), 4);
    *number = 7;
    numbers_put(number);
    tarn_array_return(array, 5000);
    tarn_pool_put(pool, object);
    CHECK_EQ(tarn_shutdown(), 1);
    burst(pool, 100);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(a_buffer_outlives_a_shutdown)
{
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_printf(buffer, "%1000d", 1));
    CHECK_GE(tarn_shutdown(), 1);
    CHECK(tarn_buffer_printf(buffer, "%9000d", 2));
    CHECK_EQ(strlen(buffer->data), 10000);
    tarn_buffer_put(buffer);
}

static void use_built_ins(void *ctx)
{
    (void)ctx;
    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_printf(buffer, "%5000d", 1));
    tarn_buffer_put(buffer);
    numbers_put(numbers_get());
    tarn_pool *pool = plain_pool(8, TARN_TRIM_GRADUAL);
    small_burst(pool);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(threads_live_on_and_the_library_works_again)
{
    actor *survivor = actor_start();
    for (int round = 0; round < 1100; round++) { // More than there are thread-specific keys.
        actor_run(survivor, use_built_ins, NULL);
        use_built_ins(NULL);
        CHECK(round % 100 != 0 || tarn_trimmer_start(TARN_MS(1)));
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_EQ(heap_blocks(), 0);
    }
    actor_stop(survivor);
}

static void put_number(void *object, void *ctx)
{
    (void)ctx;
    numbers_put(*(int **)object);
}

typedef int *holder;
TARN_POOL(holders, holder, .destroy = put_number);

TEST(idle_objects_may_hold_others_whichever_pool_is_older)
{
    for (int older = 0; older < 2; older++) {
        CHECK(older ? holders_pool() : numbers_pool());
        holder *outer = holders_get();
        *outer = numbers_get();
        holders_put(outer);
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_EQ(heap_blocks(), 0);
    }
}

static int refusals;

static void expect_refusal(void)
{
    errno = 0;
    CHECK_EQ(tarn_shutdown(), SIZE_MAX);
    CHECK_EQ(errno, EBUSY);
    refusals++;
}

static void *create_and_shut_down(void *ctx)
{
    expect_refusal();
    return item_create(ctx);
}

static void destroy_and_shut_down(void *object, void *ctx)
{
    expect_refusal();
    item_destroy(object, ctx);
}

static void visit_and_shut_down(const tarn_pool_info *info, void *ctx)
{
    (void)info, (void)ctx;
    expect_refusal();
}

TEST(shutdown_from_a_callback_is_refused)
{
    census seen = {0};
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){
        .create = create_and_shut_down, .destroy = destroy_and_shut_down, .ctx = &seen});
    refusals = 0;
    burst(pool, 1);
    tarn_pool_clear(pool);
    burst(pool, 1);
    tarn_pools_visit(visit_and_shut_down, NULL);
    item_pool_end(pool, &seen);
    CHECK_EQ(refusals, 5);
}

static bool reset_and_shut_down(void *object, void *left)
{
    (void)object;
    *(size_t *)left = tarn_shutdown();
    return true;
}

static size_t left_by_reset;
TARN_POOL(closers, int, .reset = reset_and_shut_down, .ctx = &left_by_reset);

TEST(shutdown_from_a_reset_leaves_the_object_that_is_being_put)
{
    for (int round = 0; round < 3; round++) { // Misses and hits.
        int *closer = closers_get();
        numbers_put(numbers_get());
        left_by_reset = 0;
        closers_put(closer);
        CHECK_EQ(left_by_reset, 1);
        CHECK_EQ(totals_of("numbers").pools, 0);
        CHECK_EQ(totals_of("closers").in_use, 0);
    }
}

static void *allocate_nothing(size_t size, size_t align, void *ctx)
{
    (void)size, (void)align, (void)ctx;
    return NULL;
}

TEST(the_allocator_changes_only_while_nothing_is_allocated)
{
    CHECK_FAILS(tarn_set_allocator(&(tarn_allocator){.allocate = allocate_nothing}), EINVAL);
    int *number = numbers_get();
    CHECK_FAILS(tarn_set_allocator(NULL), EBUSY);
    CHECK_EQ(tarn_shutdown(), 1);
    CHECK_FAILS(tarn_set_allocator(NULL), EBUSY);
    numbers_put(number);
    CHECK_EQ(tarn_shutdown(), 0);

    CHECK(tarn_set_allocator(NULL));
    size_t allocations = heap_allocations();
    use_built_ins(NULL);
    for (size_t align = 1; align <= 8192; align *= 2) {
        tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 3, .align = align});
        void *object = tarn_pool_get(pool);
        CHECK(object && (uintptr_t)object % align == 0 && memcmp(object, "\0\0", 3) == 0);
        tarn_pool_put(pool, object);
        CHECK_EQ(tarn_pool_destroy(pool), 0);
    }
    CHECK_EQ(heap_allocations(), allocations);
}

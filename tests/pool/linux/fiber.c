// A fiber that carries its cache handle from thread to thread.
#include "check.h"
#include "support/pools.h"
#include "support/sanitizer.h"
#include <ucontext.h>
#if UNDER_TSAN
#include <sanitizer/tsan_interface.h>
#endif

enum { HOPS = 300, HELD = 10 };

typedef struct {
    ucontext_t registers;
    void *tsan;
} context;

static context fiber, host;
static tarn_pool *pool;
static int moves;

static void switch_context(context *from, context *to)
{
#if UNDER_TSAN
    from->tsan = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->tsan, 0);
#endif
    CHECK_EQ(swapcontext(&from->registers, &to->registers), 0);
}

static void fiber_main(void)
{
    tarn_cache *cache = tarn_cache_open(pool, 0);
    for (int hop = 0; hop < HOPS; hop++) {
        void *held[HELD];
        for (size_t i = 0; i < HELD; i++)
            item_claim(held[i] = tarn_cache_get(cache), 1);
        switch_context(&fiber, &host);
        moves++;
        for (size_t i = 0; i < HELD; i++) {
            item_unclaim(held[i], 1);
            tarn_cache_put(cache, held[i]);
        }
    }
    tarn_cache_close(cache);
    switch_context(&fiber, &host);
}

static void resume_fiber(void *ctx)
{
    (void)ctx;
    switch_context(&host, &fiber);
}

// What the fiber's last thread does meanwhile, with its own cache.
static void other_work(void *ctx)
{
    (void)ctx;
    for (int i = 0; i < 500; i++) {
        item *object = tarn_pool_get(pool);
        item_claim(object, 2);
        item_unclaim(object, 2);
        tarn_pool_put(pool, object);
    }
    tarn_pool_trim(pool);
}

TEST(a_handle_moves_with_its_fiber)
{
    static char stack[1 << 20];
    census seen = {0};
    pool = item_pool(&seen, (tarn_pool_options){0});
    CHECK_EQ(getcontext(&fiber.registers), 0);
    fiber.registers.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber.registers, fiber_main, 0);
#if UNDER_TSAN
    fiber.tsan = __tsan_create_fiber(0);
#endif

    actor *threads[2] = {actor_start(), actor_start()};
    for (int hop = 0; hop <= HOPS; hop++) {
        actor **thread = &threads[hop % 2];
        actor_run(*thread, resume_fiber, NULL);
        if (hop % 7 == 0) {
            actor_stop(*thread);
            *thread = actor_start();
        }
        actor_begin(*thread, other_work, NULL);
    }
    actor_stop(threads[0]);
    actor_stop(threads[1]);
#if UNDER_TSAN
    __tsan_destroy_fiber(fiber.tsan);
#endif
    CHECK_EQ(moves, HOPS);
    item_pool_end(pool, &seen);
}

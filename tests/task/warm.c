// Once warm, a steady load of tasks allocates nothing, though the loop goes on trimming.
#include "check.h"
#include "support/sanitizer.h"
#include "support/tasks.h"

enum {
    SMALL = UNDER_ASAN || UNDER_TSAN || UNDER_EMULATION,
    TICKS = SMALL ? 1000 : 10000,
    TASKS = SMALL ? 500 : 10000, // Async functions each tick, besides what they await.
    KINDS = 100,                 // One in this many awaits each of the dearer things.
    WARM_UP = 20
};

static tarn_promise promises[TASKS];
static size_t promised, ended;

static tarn_task promise_task(void)
{
    promises[promised] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    return tarn_promise_task(promises[promised++]);
}

static tarn_result job(void *arg)
{
    return tarn_ok_ptr(arg);
}

// It holds its job until the tick, so that the load is the same however fast the workers are.
static TARN_ASYNC(gives_job)
{
    TARN_BEGIN(tarn_task job;);
    self->job = tarn_run(job, NULL);
    TARN_AWAIT(tarn_next_frame());
    TARN_TRY(self->job);
    TARN_END;
}

static TARN_ASYNC(actor_turn, (size_t, kind))
{
    TARN_BEGIN(tarn_result results[3];);
    if (kind == 0) {
        TARN_TRY(tarn_when_all((tarn_task[]){promise_task(), tarn_delay(1), tarn_yield()}, 3,
                               self->results));
    } else if (kind == 1) {
        TARN_TRY(tarn_race((tarn_task[]){tarn_delay(TARN_SECONDS(1)), promise_task()}, 2, NULL));
    } else if (kind == 2) {
        TARN_TRY(tarn_when_any((tarn_task[]){tarn_next_frame(), promise_task()}, 2, NULL));
    } else if (kind == 3) {
        TARN_TRY(tarn_timeout(tarn_shield(promise_task()), TARN_SECONDS(1)));
    } else if (kind < 8) {
        TARN_TRY(kind % 2 ? tarn_delay(1) : tarn_delay_game(1));
    } else if (kind < 30) {
        TARN_TRY(promise_task());
    } else {
        TARN_TRY(tarn_next_frame());
    }
    ended++;
    TARN_END;
}

static void run_tick(void)
{
    tarn_task jobs[4];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = gives_job();
    promised = ended = 0;
    for (size_t i = 0; i < TASKS; i++)
        tarn_forget(actor_turn(i % KINDS));
    for (size_t i = 0; i < promised; i++)
        CHECK(tarn_promise_complete(promises[i], tarn_ok()));
    tick_after(TARN_MS(16));
    CHECK_EQ(ended, TASKS);
    CHECK_EQ(tarn_wait(tarn_when_all(jobs, COUNT_OF(jobs), NULL)).error, 0);
}

TASK_TEST(warm_ticks_allocate_nothing)
{
    for (int i = 0; i < WARM_UP; i++)
        run_tick();
    size_t allocations = heap_allocations();
    for (int i = 0; i < TICKS; i++)
        run_tick();
    CHECK_EQ(heap_allocations() - allocations, 0);
}

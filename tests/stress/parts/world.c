#define CHECK_NO_MAIN
#include "world.h"
#include "check.h"
#include "dice.h"

shared_world *world;
_Thread_local bool careless;
_Thread_local uint64_t dice;

tarn_result any_outcome(void)
{
    if (one_in(4))
        return ledger_failure(TOKEN_FAILURE);
    return one_in(3) ? tarn_ok() : ledger_value(TOKEN_VALUE);
}

void receive_somehow(tarn_result result)
{
    ledger_receive(result, one_in(2));
}

void close_group(tarn_group *group)
{
    tarn_group_close(group, token_settle, token_issue(TOKEN_CALL));
}

tarn_task pigeonhole_swap(pigeonhole *hole, tarn_task task)
{
    CHECK_EQ(pthread_mutex_lock(&hole->lock), 0);
    tarn_task before = hole->task;
    hole->task = task;
    CHECK_EQ(pthread_mutex_unlock(&hole->lock), 0);
    return before;
}

static void complete(tarn_promise promise)
{
    if (tarn_done(tarn_promise_task(promise)) && !one_in(64))
        return;
    tarn_result outcome = any_outcome();
    bool won = (one_in(3) ? tarn_promise_post : tarn_promise_complete)(promise, outcome);
    if (!won && outcome.error)
        receive_somehow(outcome);
}

void world_expect(tarn_promise promise)
{
    complete(atomic_exchange_explicit(&ANY_OF(world->promises), promise, memory_order_acq_rel));
}

// Runs the job that `job` displaces.
static int submit(tarn_job *job, void *ctx)
{
    (void)ctx;
    job = atomic_exchange_explicit(&ANY_OF(world->jobs), job, memory_order_acq_rel);
    if (job)
        tarn_job_run(job);
    return 0;
}

static void stir_channel(tarn_channel *channel)
{
    tarn_result sent = tarn_channel_try_receive(channel);
    if (sent.error != TARN_PENDING)
        ledger_receive(sent, true);
    else
        CHECK(tarn_channel_try_send(channel, (tarn_value){0}) != TARN_NO_MEMORY);
}

void world_stir(void)
{
    for (int i = 0; i < 4; i++)
        complete(atomic_load_explicit(&ANY_OF(world->promises), memory_order_acquire));
    submit(NULL, NULL);
    stir_channel(ANY_OF(world->channels));
    tarn_event_fire(world->event, (tarn_value){0});
}

static void drop_item(tarn_value sent, void *ctx)
{
    (void)ctx;
    if (sent.ptr)
        token_settle(sent.ptr);
}

static void open_pigeonholes(pigeonhole *holes, size_t n)
{
    for (size_t i = 0; i < n; i++)
        CHECK_EQ(pthread_mutex_init(&holes[i].lock, NULL), 0);
}

static size_t live_tasks(void)
{
    tarn_snapshot *snapshot = tarn_snapshot_take();
    CHECK(snapshot);
    size_t tasks = snapshot->task_count;
    tarn_snapshot_free(snapshot);
    return tasks;
}

void world_open(shared_world *storage)
{
    world = memset(storage, 0, sizeof *storage);
    world->inherited = live_tasks();
    for (size_t i = 0; i < COUNT_OF(world->stocks); i++)
        stock_open(&world->stocks[i]);
    for (size_t i = 0; i < COUNT_OF(world->channels); i++)
        CHECK(world->channels[i] = tarn_channel_create(
                  &(tarn_channel_options){.capacity = i * (1 + roll(3)), .drop = drop_item}));
    CHECK(world->semaphore = tarn_semaphore_create(PERMITS));
    CHECK(world->event = tarn_event_create());
    CHECK(world->group = tarn_group_create(&(tarn_group_options){.keep_outcomes = one_in(2)}));
    open_pigeonholes(world->unconsumed, COUNT_OF(world->unconsumed));
    open_pigeonholes(world->copies, COUNT_OF(world->copies));
    tarn_set_executor(one_in(4) ? submit : NULL, NULL);
}

void world_close(void)
{
    for (size_t i = 0; i < COUNT_OF(world->unconsumed); i++)
        tarn_forget(world->unconsumed[i].task);
    close_group(world->group);
    while (live_tasks() > world->inherited || tarn_loop_pending() ||
           tarn_semaphore_available(world->semaphore) < PERMITS) {
        for (int i = 0; i < 100; i++)
            world_stir();
        tarn_poll();
        sleep_ms(0);
    }
    CHECK_EQ(tarn_semaphore_available(world->semaphore), PERMITS);
    // Cancelled jobs leave their tickets behind.
    for (size_t i = 0; i < COUNT_OF(world->jobs); i++) {
        tarn_job *job = atomic_load_explicit(&world->jobs[i], memory_order_acquire);
        if (job)
            tarn_job_run(job);
    }
    tarn_semaphore_destroy(world->semaphore);
    tarn_event_destroy(world->event);
    for (size_t i = 0; i < COUNT_OF(world->channels); i++)
        tarn_channel_destroy(world->channels[i]);
    for (size_t i = 0; i < COUNT_OF(world->stocks); i++)
        stock_close(&world->stocks[i]);
}

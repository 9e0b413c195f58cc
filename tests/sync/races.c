// Threads at odds over jobs, groups, channels, semaphores and events.
#include "common.h"
#include "support/random.h"

#include <sched.h>

enum { THREADS = 4, ROUNDS = UNDER_EMULATION ? 1000 : UNDER_TSAN ? 5000 : 20000 };

static void on_all_threads(actor_step *step, void *ctx)
{
    actor *threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        threads[i] = actor_start();
        actor_begin(threads[i], step, ctx);
    }
    for (size_t i = 0; i < THREADS; i++)
        actor_stop(threads[i]);
}

// Waits for the task; or else cancels it, forgets it, or lets it lose a race, and then fails.
static tarn_result consume_fickly(tarn_task task, uint64_t *seed)
{
    size_t whim = random_below(seed, 6);
    if (!random_below(seed, 8))
        sched_yield();
    if (whim == 0) {
        tarn_forget(task);
        return tarn_fail(TARN_CANCELLED);
    }
    if (whim == 1)
        task = tarn_race((tarn_task[]){tarn_ready(tarn_fail(TARN_CANCELLED)), task}, 2, NULL);
    else if (whim == 2)
        tarn_cancel(task);
    return tarn_wait(task);
}

typedef struct {
    tarn_channel *channel;
    counter threads, senders_done;
    unsigned char states[THREADS / 2 * ROUNDS]; // Plain: 1 once sent, and 2 once received.
} traffic;

static void send_all(traffic *self, size_t sender)
{
    for (size_t i = sender * ROUNDS; i < (sender + 1) * ROUNDS; i++) {
        self->states[i] = 1;
        for (bool fickle = i % 3 == 0;; fickle = false) {
            tarn_task send = tarn_channel_send(self->channel, number((int64_t)i));
            if (fickle)
                tarn_cancel(send);
            if (!tarn_wait(send).error)
                break;
        }
    }
    if (counter_add(&self->senders_done, 1) == THREADS / 2 - 1)
        tarn_channel_close(self->channel);
}

static void receive_all(traffic *self, uint64_t seed)
{
    for (tarn_result got = {0}; got.error != TARN_CLOSED;) {
        tarn_task task = tarn_channel_receive(self->channel);
        got = tarn_status(task) == TARN_TASK_FAILED ? tarn_take(task) : consume_fickly(task, &seed);
        if (!got.error)
            CHECK_EQ(self->states[got.value.i]++, 1);
    }
}

static void send_or_receive(void *ctx)
{
    traffic *self = ctx;
    size_t thread = counter_add(&self->threads, 1);
    if (thread < THREADS / 2)
        send_all(self, thread);
    else
        receive_all(self, thread);
}

TASK_TEST(each_item_arrives_exactly_once)
{
    static const size_t capacities[] = {1, 200, 0};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        traffic self = {.channel = channel_of(capacities[i], NULL)};
        on_all_threads(send_or_receive, &self);
        receive_all(&self, 0);
        for (size_t n = 0; n < COUNT_OF(self.states); n++)
            CHECK_EQ(self.states[n], 2);
        tarn_channel_destroy(self.channel);
        // The close fails receives that had been forgotten.
        report_log reports = reports_take();
        CHECK(!reports.count || reports.error == TARN_CLOSED);
    }
}

typedef struct {
    tarn_semaphore *lock;
    counter threads, turns;
    size_t guarded;
} contest;

static void contend(void *ctx)
{
    contest *self = ctx;
    uint64_t seed = counter_add(&self->threads, 1);
    for (int i = 0; i < ROUNDS; i++) {
        tarn_result permit = consume_fickly(tarn_semaphore_acquire(self->lock), &seed);
        if (permit.error)
            continue;
        CHECK_EQ(self->guarded++, counter_add(&self->turns, 1));
        if (i % 2)
            tarn_semaphore_release(self->lock);
        else
            tarn_result_drop(&permit);
    }
}

TASK_TEST(permits_are_conserved)
{
    contest self = {.lock = tarn_semaphore_create(1)};
    on_all_threads(contend, &self);
    CHECK(tarn_semaphore_available(self.lock) == 1 && self.guarded > ROUNDS);
    tarn_semaphore_destroy(self.lock);
}

typedef struct {
    tarn_event *event;
    counter fired, woken;
} chorus;

static void wait_and_fire(void *ctx)
{
    chorus *self = ctx;
    for (int i = 0; i < ROUNDS; i++) {
        tarn_task task = tarn_event_wait(self->event);
        if (i % 2)
            tarn_cancel(task);
        counter_add(&self->fired, tarn_event_fire(self->event, number(1)));
        counter_add(&self->woken, !tarn_wait(task).error);
    }
}

TASK_TEST(a_firing_counts_exactly_those_that_it_wakes)
{
    chorus self = {.event = tarn_event_create()};
    on_all_threads(wait_and_fire, &self);
    CHECK_EQ(counter_read(&self.fired), counter_read(&self.woken));
    tarn_event_destroy(self.event);
}

enum { HELD_ITEMS = 64 };

static void drop_all(void *results)
{
    for (size_t i = 0; i < HELD_ITEMS; i++)
        tarn_result_drop((tarn_result *)results + i);
}

TASK_TEST(items_that_come_back_during_a_destroy_are_dropped_once)
{
    actor *other = actor_start();
    for (int round = 0; round < ROUNDS / 20; round++) {
        counter dropped = 0;
        tarn_result results[HELD_ITEMS];
        tarn_channel *channel = channel_of(0, &dropped);
        for (size_t i = 0; i < HELD_ITEMS; i++) {
            CHECK_SENDS(channel, 1);
            results[i] = tarn_channel_try_receive(channel);
        }
        actor_begin(other, drop_all, results);
        while (round % 2 && !tarn_channel_size(channel))
            sched_yield();
        tarn_channel_destroy(channel);
        actor_wait(other);
        CHECK_EQ(counter_read(&dropped), HELD_ITEMS);
    }
    actor_stop(other);
}

static tarn_result mark(void *runs)
{
    ++*(int *)runs;
    return tarn_ok();
}

enum { BURST = 200 };

static void submit_and_cancel(void *threads)
{
    uint64_t seed = counter_add(threads, 1);
    for (int round = 0; round < ROUNDS / 50; round++) {
        tarn_task tasks[BURST];
        int runs[BURST] = {0};
        size_t n = 1 + random_below(&seed, round % 2 ? BURST : 2);
        for (size_t i = 0; i < n; i++)
            tasks[i] = tarn_run(mark, &runs[i]);
        for (size_t i = 0; i < n / 2; i++)
            tarn_cancel(tasks[random_below(&seed, n)]);
        for (size_t i = 0; i < n; i++) {
            int error = tarn_wait(tasks[i]).error;
            CHECK_EQ(runs[i], error != TARN_CANCELLED);
        }
    }
}

TASK_TEST(a_job_runs_once_or_is_cancelled_and_no_wake_up_is_lost)
{
    counter threads = 0;
    use_workers(3);
    on_all_threads(submit_and_cancel, &threads);
    submit_and_cancel(&threads);
}

typedef struct {
    counter runs, drops;
    tarn_promise ended;
} workload;

static void slow_drop(void *ctx)
{
    sched_yield();
    counter_add(&((workload *)ctx)->drops, 1);
}

static tarn_result produce_owned(void *ctx)
{
    counter_add(&((workload *)ctx)->runs, 1);
    return tarn_ok_owned(ctx, slow_drop);
}

static void all_dropped(void *ctx)
{
    workload *self = ctx;
    CHECK_EQ(counter_read(&self->drops), counter_read(&self->runs));
    CHECK(tarn_promise_complete(self->ended, tarn_ok()));
}

typedef struct {
    tarn_group *group;
    counter offers;
} offering;

static void offer_stale_tasks(void *ctx)
{
    offering *self = ctx;
    pledge stale = pledge_make();
    pledge_keep(stale, 0);
    tarn_forget(stale.task);
    for (int i = 0; i < 100; i++) {
        for (int j = 0; j < ROUNDS; j++)
            CHECK_EQ(tarn_group_add(self->group, stale.task, NULL), TARN_STALE);
        counter_add(&self->offers, 1);
    }
}

TASK_TEST(a_task_that_is_refused_is_never_seen_as_a_member)
{
    offering self = {.group = tarn_group_create(NULL)};
    actor *offerer = actor_start();
    actor_begin(offerer, offer_stale_tasks, &self);
    while (counter_read(&self.offers) < 100)
        CHECK_EQ(tarn_group_size(self.group), 0);
    actor_stop(offerer);
    tarn_group_close(self.group, NULL, NULL);
}

TASK_TEST(a_group_ends_once_and_last_while_workers_finish_its_members)
{
    use_workers(3);
    for (int round = 0; round < ROUNDS / 10; round++) {
        pledge ended = pledge_make();
        workload self = {.ended = ended.promise};
        tarn_group *group = tarn_group_create(&(tarn_group_options){.keep_outcomes = round % 2});
        // Of more than 64, some end without the lock.
        for (int i = 0; i < (round % 4 ? 50 : 200); i++)
            CHECK_EQ(tarn_group_add(group, tarn_run(produce_owned, &self), NULL), 0);
        while (round % 3 && !counter_read(&self.runs))
            sched_yield();
        tarn_group_close(group, all_dropped, &self);
        CHECK_WAIT(ended.task, 0);
    }
}

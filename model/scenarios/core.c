// The completion core, through promises.
#include "support.h"

static tarn_promise promise;
static tarn_task task;
static tarn_result received;
static int wins, winner, deliveries;
static bool cancel_accepted;

static void create(tarn_cancel_mode mode, unsigned threads)
{
    warm_up(threads, use_promise);
    promise = tarn_promise_create(mode);
    task = tarn_promise_task(promise);
}

static void setup(void)
{
    create(TARN_CANCEL_AT_ONCE, MODEL_THREADS);
}

static void complete(void)
{
    int id = (int)model_thread();
    if (tarn_promise_complete(promise, parcel(id))) {
        model_add(&wins, 1);
        model_add(&winner, id);
    }
}

static void cancel(void)
{
    cancel_accepted = tarn_cancel(task);
}

static void wait_for_it(void)
{
    received = tarn_wait(task);
}

// Either one completer won and its value arrived, or none did and the cancel ended the task.
static void check_outcome(void)
{
    if (received.error)
        ALWAYS(received.error == TARN_CANCELLED && cancel_accepted && !wins);
    else
        ALWAYS(wins == 1 && unwrap(received) == winner);
    ALWAYS(tarn_status(task) == TARN_TASK_STALE);
}

// A waiter, two completers and a cancel.

static void check_race(void)
{
    SOMETIMES(received.error);
    SOMETIMES(winner == 2 && cancel_accepted);
    SOMETIMES(model_sleeps());
    SOMETIMES(model_ran("tarn_core_collect_held"));
    check_outcome();
}

SCENARIO(core_race) = {setup, {wait_for_it, complete, complete, cancel}, check_race, 2, 3};

// The waiter starts another task in the same slot, while others still use the first one's handle.

static tarn_promise successor;

static void wait_and_reuse(void)
{
    wait_for_it();
    successor = tarn_promise_create(TARN_CANCEL_AT_ONCE);
}

static void check_stale(void)
{
    SOMETIMES((uint32_t)successor.id_ == (uint32_t)promise.id_ && model_lost_swaps());
    SOMETIMES(model_ran_on(2, "tarn_let_go") && model_ran_on(2, "tarn_impl_recycle"));
    ALWAYS(tarn_take(task).error == TARN_STALE);
    ALWAYS(tarn_promise_complete(successor, parcel(9)));
    ALWAYS(unwrap(tarn_take(tarn_promise_task(successor))) == 9);
    check_outcome();
}

static void cancel_and_complete(void)
{
    cancel();
    complete();
}

static void complete_twice(void)
{
    complete();
    complete();
}

SCENARIO(core_stale) = {
    setup, {wait_and_reuse, complete_twice, cancel_and_complete}, check_stale, 2, 4};

// Three consumers by three routes: one gets the failure, or it is reported.

enum { FAILURE = 7 };

static void receive(tarn_result result, void *ctx)
{
    (void)ctx;
    ALWAYS(result.error == FAILURE);
    model_add(&deliveries, 1);
}

static void fail(void)
{
    ALWAYS(tarn_promise_complete(promise, tarn_fail(FAILURE)));
}

static int take_status, then_status;

static void take(void)
{
    tarn_result result = tarn_take(task);
    take_status = result.error;
    if (result.error == FAILURE)
        receive(result, NULL);
}

static void then(void)
{
    then_status = tarn_then_inline(task, receive, NULL);
}

static void forget(void)
{
    tarn_forget(task);
}

static void check_consumers(void)
{
    SOMETIMES(take_status == FAILURE);
    SOMETIMES(take_status == TARN_STALE && !then_status);
    SOMETIMES(then_status == TARN_BUSY && unobserved);
    ALWAYS(deliveries + unobserved == 1);
}

SCENARIO(core_consumers) = {setup, {fail, take, then, forget}, check_consumers, 2, 3};

// A cancel hook is set and run while the promise is completed. Its context goes with the task.

static int *hook_calls;
static int calls_seen;
static bool hooked;

static void hook(void *calls)
{
    ALWAYS(model_thread() == 0);
    ALWAYS(!tarn_done(task));
    ++*(int *)calls;
}

static void end_hook(tarn_result result, void *ctx)
{
    (void)ctx;
    received = result;
    model_add(&deliveries, 1);
    calls_seen = *hook_calls;
    model_release(hook_calls);
}

static void create_hooked(tarn_cancel_mode mode)
{
    create(mode, 2);
    hook_calls = model_allocate(sizeof *hook_calls, _Alignof(int));
    *hook_calls = 0;
    ALWAYS(!tarn_then_inline(task, end_hook, NULL));
}

static void setup_at_once(void)
{
    create_hooked(TARN_CANCEL_AT_ONCE);
}

static void setup_by_producer(void)
{
    create_hooked(TARN_CANCEL_BY_PRODUCER);
}

static void poll_once(void)
{
    tarn_poll();
}

static void set_hook(void)
{
    hooked = tarn_promise_on_cancel(promise, hook, hook_calls);
    poll_once();
}

static void check_hook(void)
{
    model_as(0, poll_once);
    SOMETIMES(!hooked);
    SOMETIMES(calls_seen && model_ran("tarn_loop_post"));
    SOMETIMES(calls_seen && !model_ran("tarn_loop_post")); // The cancel came first.
    SOMETIMES(wins && model_ran_on(0, "end_hook"));        // The guard held the completion back.
    ALWAYS(deliveries == 1 && calls_seen <= 1);
    if (hooked && received.error)
        ALWAYS(calls_seen == 1);
    check_outcome();
}

SCENARIO(core_hook_at_once) = {setup_at_once, {set_hook, complete, cancel}, check_hook, 2, 4};
SCENARIO(core_hook_by_producer) = {
    setup_by_producer, {set_hook, complete, cancel}, check_hook, 2, 4};

// The hook's thread exits while a cancel is on its way there. The cancel must still end the task.

static void set_hook_and_exit(void)
{
    set_hook();
    model_thread_exit();
}

// A new thread may take over the loop, and never polls it.
static void arrive(void)
{
    (void)tarn_loop_current();
}

static void check_orphan(void)
{
    SOMETIMES(calls_seen);
    SOMETIMES(hooked && !calls_seen && model_ran_on(1, "tarn_inbox_close"));
    SOMETIMES(!model_ran("new_loop"));
    ALWAYS(deliveries == 1 && calls_seen <= 1);
    check_outcome();
}

SCENARIO(core_hook_orphan) = {
    setup_at_once, {set_hook_and_exit, cancel, arrive}, check_orphan, 2, 3};

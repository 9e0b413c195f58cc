// The inbox of thread 0, while it sleeps, changes its wake hook, or exits.
#include "support.h"

static tarn_promise promises[2];
static int resumed, finallies;

static void setup(void)
{
    warm_up(3, use_promise);
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        promises[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
}

static tarn_task task_of(size_t i)
{
    return tarn_promise_task(promises[i]);
}

// Threads 1 and 2 each have a promise.
static void complete(void)
{
    tarn_promise_complete(promises[model_thread() - 1], parcel((int)model_thread()));
}

static void receive(tarn_result result, void *ctx)
{
    (void)ctx;
    ALWAYS(model_thread() == 0);
    unwrap(result);
    resumed++;
}

static void subscribe(void)
{
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        ALWAYS(!tarn_then(task_of(i), receive, NULL));
}

// Two posters, and an owner that sleeps until the second has posted. A lost wake-up is a deadlock.

static void wait_for_second(void)
{
    ALWAYS(!tarn_then(task_of(0), receive, NULL));
    receive(tarn_wait(task_of(1)), NULL);
}

static void poll_once(void)
{
    tarn_poll();
}

static void check_sleep(void)
{
    SOMETIMES(model_sleeps() == 2);
    SOMETIMES(model_ran("tarn_inbox_sleep") && !model_ran("tarn_os_wait"));
    SOMETIMES(model_ran("tarn_os_wait") && !model_sleeps());
    model_as(0, poll_once);
    ALWAYS(resumed == 2);
}

SCENARIO(inbox_sleep) = {setup, {wait_for_second, complete, complete}, check_sleep, 2, 4};

// A host sleeps on a bell that the hook rings. It frees the bell once it has cleared the hook.

static void ring_bell(void *bell)
{
    atomic_fetch_add_explicit((_Atomic uint32_t *)bell, 1, memory_order_release);
    model_wake(bell, 1);
}

static void host(void)
{
    _Atomic uint32_t *bell = model_allocate(sizeof *bell, sizeof *bell);
    atomic_init(bell, 0);
    ALWAYS(!tarn_set_wake(ring_bell, bell));
    while (!resumed) {
        while (!atomic_exchange_explicit(bell, 0, memory_order_acquire))
            model_sleep(bell, 0);
        tarn_poll();
    }
    ALWAYS(!tarn_set_wake(NULL, NULL));
    model_release(bell);
}

static void setup_hook(void)
{
    setup();
    model_as(0, subscribe);
}

static void check_hook(void)
{
    SOMETIMES(model_ran_on(0, "ring_bell")); // A message was there before the hook.
    SOMETIMES(model_ran_on(1, "ring_bell") && model_ran_on(2, "ring_bell"));
    SOMETIMES(model_ran_on(0, "tarn_os_wait")); // Clearing it waited for a call in flight.
    model_as(0, poll_once);
    ALWAYS(resumed == 2);
}

SCENARIO(inbox_hook) = {setup_hook, {host, complete, complete}, check_hook, 2, 4};

// The owner exits with a function and a callback waiting. Posters adopt its loop, and a new
// thread may take it over.

static TARN_ASYNC(await_first)
{
    TARN_BEGIN();
    TARN_TRY(task_of(0));
    receive(TARN_RESULT, NULL);
    TARN_FINALLY;
    ALWAYS(model_thread() == 0);
    finallies++;
    TARN_END;
}

static tarn_task function;

static void start_function(void)
{
    function = await_first();
}

static void start_both(void)
{
    start_function();
    ALWAYS(!tarn_then(task_of(1), receive, NULL));
}

static void setup_close(void)
{
    setup();
    model_as(0, start_both);
}

static void arrive(void)
{
    tarn_poll();
    use_promise();
}

static void check_close(void)
{
    SOMETIMES(model_ran_on(0, "deliver_to_nobody"));
    SOMETIMES(model_ran_on(1, "deliver_to_nobody") && model_ran_on(2, "deliver_to_nobody"));
    SOMETIMES(model_ran_on(2, "tarn_frame_abandon")); // It adopted the other poster's message.
    SOMETIMES(!model_ran("new_loop"));
    ALWAYS(!resumed && !finallies && !unobserved);
    ALWAYS(tarn_take(function).error == TARN_CLOSED);
}

SCENARIO(inbox_close) = {
    setup_close, {model_thread_exit, complete, complete, arrive}, check_close, 1, 2};

// Another thread cancels a function, and waits for it, while what it awaits is completed.

static tarn_result outcome;

static void setup_cancel(void)
{
    setup();
    tarn_forget(task_of(1));
    ALWAYS(tarn_promise_complete(promises[1], tarn_ok()));
    model_as(0, start_function);
}

static void cancel_and_wait(void)
{
    tarn_cancel(function);
    outcome = tarn_wait(function);
}

static void poll_and_exit(void)
{
    tarn_poll();
    model_thread_exit();
}

static void check_cancel(void)
{
    SOMETIMES(outcome.error == TARN_CANCELLED);
    SOMETIMES(outcome.error == TARN_CLOSED && model_ran_on(2, "cancel_frame"));
    SOMETIMES(!outcome.error && model_ran("cancel_frame"));
    ALWAYS(resumed == !outcome.error);
    ALWAYS(finallies == (outcome.error != TARN_CLOSED));
}

SCENARIO(inbox_cancel) = {
    setup_cancel, {poll_and_exit, complete, cancel_and_wait}, check_cancel, 2, 3};

// A call, or a wait for one of its ticks, is on its way as the owner exits and a new thread, which
// never polls, takes the loop over. Either must end.

static tarn_loop_id target;
static tarn_task tick;

static void name_loop(void)
{
    target = tarn_loop_current();
    tick = tarn_next_frame();
}

static tarn_task called(void *arg)
{
    (void)arg;
    ALWAYS(model_thread() == 0);
    resumed++;
    return tarn_ready(tarn_ok());
}

static void use_requests(void)
{
    tarn_task call = tarn_run_on(tarn_loop_current(), called, NULL);
    tarn_task timer = tarn_delay(1);
    tarn_cancel(call);
    tarn_forget(call);
    tarn_forget(timer);
    tarn_poll();
}

static void setup_target(void)
{
    warm_up(2, use_requests);
    model_as(0, name_loop);
}

static void take_loop(void)
{
    (void)tarn_loop_current();
}

static void call(void)
{
    outcome = tarn_wait(tarn_run_on(target, called, NULL));
}

static void wait_for_tick(void)
{
    outcome = tarn_wait(tick);
}

static void check_target(void)
{
    SOMETIMES(model_ran_on(1, "tarn_inbox_close"));
    SOMETIMES(model_ran("tarn_loop_post_to") && !model_ran("tarn_loop_post") &&
              !model_ran("new_loop"));
    ALWAYS(outcome.error == (resumed ? 0 : TARN_CLOSED));
}

SCENARIO(inbox_call) = {setup_target, {poll_and_exit, call, take_loop}, check_target, 2, 3};
SCENARIO(inbox_moment) = {
    setup_target, {poll_and_exit, wait_for_tick, take_loop}, check_target, 2, 3};

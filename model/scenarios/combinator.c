// Thread 0 combines two promises while threads 1 and 2 complete them.
#include "support.h"

#include <string.h>

enum { INPUTS = 2 };

static tarn_promise promises[INPUTS];
static tarn_task inputs[INPUTS + 1]; // The last is all zeros, and so has succeeded.
static bool won[INPUTS];
static tarn_task combined;
static tarn_result outcome;
static int deliveries;

// Lent to the combinator, and so released as soon as it finishes.
static struct loan {
    tarn_result results[INPUTS + 1];
    size_t winner;
} * loan, returned;

static void use_combinator(void)
{
    tarn_promise promise = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    tarn_forget(tarn_shield(tarn_promise_task(promise)));
    tarn_promise_complete(promise, tarn_ok());
}

static void setup(void)
{
    warm_up(MODEL_THREADS, use_combinator);
    for (size_t i = 0; i < INPUTS; i++) {
        promises[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        inputs[i] = tarn_promise_task(promises[i]);
    }
    loan = model_allocate(sizeof *loan, _Alignof(struct loan));
}

static void complete(void)
{
    unsigned i = model_thread() - 1;
    won[i] = tarn_promise_complete(promises[i], parcel((int)i));
}

static void receive(tarn_result result, void *ctx)
{
    (void)ctx;
    outcome = result;
    returned = *loan;
    model_release(loan);
    model_add(&deliveries, 1);
}

static void observe(tarn_task task)
{
    combined = task;
    ALWAYS(!tarn_then_inline(task, receive, NULL));
}

static void cancel(void)
{
    tarn_cancel(combined);
}

static void check_ended(void)
{
    ALWAYS(deliveries == 1 && !unobserved);
    for (size_t i = 0; i < INPUTS; i++)
        ALWAYS(tarn_status(inputs[i]) == TARN_TASK_STALE);
}

static void when_all(void)
{
    observe(tarn_when_all(inputs, INPUTS, loan->results));
}

static void check_results(void)
{
    check_ended();
    for (int i = 0; i < INPUTS; i++)
        ALWAYS(won[i] ? unwrap(returned.results[i]) == i
                      : returned.results[i].error == TARN_CANCELLED);
    ALWAYS(outcome.error == (won[0] && won[1] ? 0 : TARN_CANCELLED));
}

static void check_all(void)
{
    SOMETIMES(model_ran_on(0, "finish_all"));
    SOMETIMES(model_ran_on(1, "finish_all") && model_ran_on(0, "receive"));
    SOMETIMES(!model_ran("launch"));
    check_results();
}

SCENARIO(combine_all) = {setup, {when_all, complete, complete}, check_all, 2, 3};

// A cancel reads the inputs while the last arrival would collect them.

static void setup_cancel(void)
{
    setup();
    when_all();
}

static void check_cancel(void)
{
    SOMETIMES(won[0] != won[1]);
    SOMETIMES(model_ran("cancel_combinator") && model_ran_on(0, "tarn_impl_recycle"));
    check_results();
}

SCENARIO(combine_cancel) = {setup_cancel, {cancel, complete, complete}, check_cancel, 2, 3};

// Likewise with three, which are in an array that the last arrival gives back.

static void reuse_array(tarn_result result, void *ctx)
{
    tarn_array_return(memset(tarn_array_rent(sizeof inputs), 0, sizeof inputs), sizeof inputs);
    receive(result, ctx);
}

static void use_array(void)
{
    tarn_array_return(tarn_array_rent(sizeof inputs), sizeof inputs);
}

static void setup_many(void)
{
    setup();
    warm_up(MODEL_THREADS, use_array);
    combined = tarn_when_all(inputs, INPUTS + 1, loan->results);
    ALWAYS(!tarn_then_inline(combined, reuse_array, NULL));
}

static void check_many(void)
{
    SOMETIMES(won[0] && won[1] && model_ran_on(0, "finish_all"));
    SOMETIMES(model_ran("pin_inputs") && !model_ran_on(0, "count_down"));
    check_cancel();
}

SCENARIO(combine_many) = {setup_many, {cancel, complete, complete}, check_many, 2, 3};

// A winner arrives at any point of the subscribing. The loser's value is dropped.

static void race(void)
{
    observe(tarn_race(inputs, INPUTS, &loan->winner));
}

static void when_any(void)
{
    observe(tarn_when_any(inputs, INPUTS, &loan->winner));
}

static void check_first(void)
{
    SOMETIMES(returned.winner == 1 && won[0]);
    SOMETIMES(model_ran("notify_combinator") && model_ran_on(0, "tarn_combinator_settle"));
    SOMETIMES(model_ran_on(1, "tarn_combinator_settle") && model_ran_on(2, "finish_first"));
    check_ended();
    ALWAYS(unwrap(outcome) == (int)returned.winner);
}

static void check_race(void)
{
    SOMETIMES(!won[1]);
    check_first();
}

static void check_any(void)
{
    SOMETIMES(model_ran_on(2, "tell_nobody"));
    ALWAYS(won[0] && won[1]);
    check_first();
}

SCENARIO(combine_race) = {setup, {race, complete, complete}, check_race, 2, 3};
SCENARIO(combine_any) = {setup, {when_any, complete, complete}, check_any, 2, 3};

// The deadline, the completion and a cancel come together.

static void start_timeout(void)
{
    observe(tarn_timeout(inputs[0], TARN_MS(1)));
}

static void setup_timeout(void)
{
    setup();
    tarn_forget(inputs[1]);
    tarn_cancel(inputs[1]);
    model_as(0, start_timeout);
    model_nap(TARN_MS(1));
}

static void poll_once(void)
{
    tarn_poll();
}

static void check_timeout(void)
{
    SOMETIMES(outcome.error == TARN_TIMED_OUT);
    SOMETIMES(outcome.error == TARN_CANCELLED);
    SOMETIMES(won[0] && model_ran_on(0, "tarn_combinator_settle"));
    SOMETIMES(won[0] && model_ran_on(1, "tarn_timer_discard"));
    check_ended();
    ALWAYS(won[0] ? unwrap(outcome) == 0
                  : outcome.error == TARN_TIMED_OUT || outcome.error == TARN_CANCELLED);
}

SCENARIO(combine_timeout) = {setup_timeout, {poll_once, complete, cancel}, check_timeout, 2, 3};

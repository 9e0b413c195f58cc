// Waiters, completers, cancels and stale handles, racing on several threads.
//
// Each case is a round played over many lanes at once. Every thread visits all lanes in order, and
// they meet at every few lanes, so that they keep touching the same task at the same moment.
#include "check.h"
#include "support/random.h"
#include "support/sanitizer.h"
#include "support/spin.h"
#include "support/tasks.h"

enum {
    LANES = 256,
    ROUNDS = UNDER_TSAN || UNDER_EMULATION ? 25
             : UNDER_ASAN                  ? 60
                                           : 300,
    STRIDE = 8
};

typedef struct {
    pledge made[3];
    tarn_task task;
    tarn_shared *shared;
    tarn_result results[5];
    size_t winner;
    int payload[2]; // Plain, so that ThreadSanitizer checks that a result orders it.
    counter offered, drops, wins, received, cancelled, hooks;
} lane;

static lane lanes[LANES];

static _Thread_local uint64_t seed;

static size_t pick(size_t bound)
{
    return random_below(&seed, bound);
}

typedef void move(lane *at);

typedef struct {
    move *prepare, *moves[3], *judge; // The first move is made by the thread that prepares.
} game;

static const game *playing;
static counter arrivals, seats;
static size_t round_number;

static void play_lanes(void *ctx)
{
    size_t seat = ctx ? 0 : 1 + counter_add(&seats, 1);
    seed = round_number * 3 + seat;
    for (size_t i = 0; i < LANES; i++) {
        if (i % STRIDE == 0) {
            counter_add(&arrivals, 1);
            // Two of three are enough, so that two processors can run in step.
            SPIN_UNTIL(counter_read(&arrivals) >= (i / STRIDE) * 2 + 2);
        }
        dawdle(pick(200));
        playing->moves[seat](&lanes[i]);
    }
}

static void play(game rules)
{
    actor *others[] = {actor_start(), actor_start()};
    playing = &rules;
    for (round_number = 0; round_number < ROUNDS; round_number++) {
        memset(lanes, 0, sizeof lanes);
        for (size_t i = 0; i < LANES; i++)
            rules.prepare(&lanes[i]);
        counter_set(&arrivals, 0);
        counter_set(&seats, 0);
        for (size_t i = 0; i < 2; i++)
            actor_begin(others[i], play_lanes, NULL);
        play_lanes(&rules);
        for (int settling = 0; settling < 6; settling++) { // Messages may cause others.
            actor_run(others[settling % 2], poll_step, NULL);
            tarn_poll();
        }
        for (size_t i = 0; i < LANES; i++) {
            rules.judge(&lanes[i]);
            CHECK_EQ(counter_read(&lanes[i].drops), counter_read(&lanes[i].offered));
        }
        CHECK_EQ(tasks_in_use(), 0);
    }
    playing = NULL;
    actor_stop(others[0]);
    actor_stop(others[1]);
}

static void offer(lane *at, size_t index)
{
    counter_add(&at->offered, 1);
    bool won = (pick(4) ? tarn_promise_complete : tarn_promise_post)(at->made[index].promise,
                                                                     owned(&at->drops));
    counter_add(&at->wins, won);
}

static void collect(tarn_result result, void *ctx)
{
    lane *at = ctx;
    CHECK(result.error == TARN_CANCELLED || result.error == TARN_TIMED_OUT || !result.error);
    counter_add(result.error ? &at->cancelled : &at->received, 1);
    tarn_result_drop(&result);
}

static void make_carried(lane *at)
{
    at->made[0] = pledge_make();
    at->task = carry(pick(CARRIERS), at->made[0].task);
}

// Tries to become the waiter, by a random route. Another may have been first.
static void subscribe(lane *at)
{
    size_t route = pick(3);
    if (route == 0) {
        tarn_result result = tarn_take(at->task);
        if (result.error == TARN_STALE || result.error == TARN_BUSY)
            return;
        if (result.error != TARN_PENDING) {
            collect(result, at);
            return;
        }
    }
    int refusal = (route == 1 ? tarn_then : tarn_then_inline)(at->task, collect, at);
    CHECK(refusal == 0 || refusal == TARN_STALE || refusal == TARN_BUSY);
    if (pick(8) == 0)
        tarn_poll();
}

static void complete(lane *at)
{
    offer(at, 0);
}

static void cancel(lane *at)
{
    tarn_cancel(at->task);
}

static void one_outcome(lane *at)
{
    CHECK_EQ(counter_read(&at->received) + counter_read(&at->cancelled), 1);
    CHECK_EQ(counter_read(&at->received), counter_read(&at->wins));
}

TASK_TEST(a_waiter_races_two_completers)
{
    play((game){make_carried, {subscribe, complete, complete}, one_outcome});
}

TASK_TEST(two_waiters_race_a_completer)
{
    play((game){make_carried, {complete, subscribe, subscribe}, one_outcome});
    play((game){make_carried, {subscribe, complete, subscribe}, one_outcome});
}

TASK_TEST(a_cancel_races_a_waiter_and_a_completer)
{
    play((game){make_carried, {subscribe, complete, cancel}, one_outcome});
    play((game){make_carried, {complete, cancel, subscribe}, one_outcome});
    play((game){make_carried, {cancel, subscribe, complete}, one_outcome});
}

// Consumes, and at once makes the object's next task, which no stale handle may touch.
static void take_and_reuse(lane *at)
{
    complete(at);
    subscribe(at);
    pledge next = pledge_make();
    tarn_task task = carry(pick(CARRIERS), next.task);
    if (pick(64) == 0)
        tarn_trim_all();
    tarn_poll();
    pledge_keep(next, 11);
    CHECK_VALUE(task, 11);
}

static void pester(lane *at)
{
    for (int i = 0; i < 3; i++) {
        cancel(at);
        complete(at);
        subscribe(at);
    }
}

TASK_TEST(stale_handles_race_the_object_s_next_user)
{
    play((game){make_carried, {take_and_reuse, pester, pester}, one_outcome});
}

static void hook(void *ctx)
{
    lane *at = ctx;
    CHECK(!tarn_done(at->made[0].task));
    at->payload[0]++;
    CHECK_EQ(counter_add(&at->hooks, 1), 0);
}

static void collect_after_hook(tarn_result result, void *ctx)
{
    ((lane *)ctx)->payload[0]++;
    collect(result, ctx);
}

static void make_watched(lane *at)
{
    at->made[0] = pick(2) ? pledge_make() : pledge_stubborn();
    at->task = at->made[0].task;
    CHECK_EQ(tarn_then_inline(at->task, collect_after_hook, at), 0);
}

static void hook_and_poll(lane *at)
{
    tarn_promise_on_cancel(at->made[0].promise, hook, at);
    if (pick(2))
        cancel(at);
    tarn_poll();
}

TASK_TEST(a_cancel_hook_races_the_cancel_and_the_completer)
{
    play((game){make_watched, {hook_and_poll, cancel, complete}, one_outcome});
}

static void make_inputs(lane *at)
{
    for (size_t i = 0; i < 3; i++)
        at->made[i] = pick(2) ? pledge_make() : pledge_stubborn();
}

static void collect_all(tarn_result result, void *ctx)
{
    lane *at = ctx;
    for (size_t i = 0; i < 3; i++) {
        if (i < 2 && !at->results[i].error)
            CHECK_EQ(at->payload[i], 1);
        tarn_result_drop(&at->results[i]);
    }
    collect(result, ctx);
}

static void collect_first(tarn_result result, void *ctx)
{
    lane *at = ctx;
    CHECK(result.error || at->winner == 2 || at->payload[at->winner] == 1);
    collect(result, ctx);
}

static void combine(lane *at)
{
    // Five inputs are kept in an array, and three in the combinator itself.
    size_t n = pick(2) ? 3 : 5;
    pledge extra[5];
    tarn_task tasks[5] = {at->made[0].task, at->made[1].task, at->made[2].task};
    for (size_t i = 3; i < n; i++)
        tasks[i] = (extra[i] = pledge_stubborn()).task;
    size_t kind = pick(3);
    tarn_task task = kind == 0 ? tarn_when_all(tasks, n, at->results)
                               : (kind == 1 ? tarn_race : tarn_when_any)(tasks, n, &at->winner);
    CHECK_EQ(tarn_then_inline(task, kind ? collect_first : collect_all, at), 0);
    if (pick(3) == 0)
        tarn_cancel(task);
    offer(at, 2);
    for (size_t i = 3; i < n; i++)
        pledge_break(extra[i], TARN_CANCELLED);
}

static void complete_first(lane *at)
{
    at->payload[0] = 1;
    offer(at, 0);
}

static void complete_second(lane *at)
{
    at->payload[1] = 1;
    offer(at, 1);
}

static void one_call(lane *at)
{
    CHECK_EQ(counter_read(&at->received) + counter_read(&at->cancelled), 1);
}

TASK_TEST(inputs_finish_while_a_combinator_is_subscribing)
{
    play((game){make_inputs, {combine, complete_first, complete_second}, one_call});
}

static void make_promise(lane *at)
{
    at->made[0] = pledge_make();
    at->task = at->made[0].task;
}

static void time_out(lane *at)
{
    CHECK_EQ(tarn_then_inline(tarn_timeout(at->task, (int64_t)pick(2)), collect, at), 0);
    poll_after(1);
}

TASK_TEST(a_deadline_races_the_completer_and_a_cancel)
{
    play((game){make_promise, {time_out, complete, cancel}, one_outcome});
}

static void make_shared(lane *at)
{
    make_carried(at);
    at->shared = tarn_shared_retain(tarn_share(at->task));
}

static void borrow(tarn_result result, void *ctx)
{
    lane *at = ctx;
    CHECK(result.error || !counter_read(&at->drops));
    collect(result, at);
    tarn_shared_release(at->shared);
}

static void wait_on_shared(lane *at)
{
    tarn_task waiter = tarn_shared_task(at->shared);
    CHECK_EQ((pick(2) ? tarn_then : tarn_then_inline)(waiter, borrow, at), 0);
    if (pick(2))
        tarn_cancel(waiter);
}

static void two_calls(lane *at)
{
    CHECK_EQ(counter_read(&at->received) + counter_read(&at->cancelled), 2);
}

TASK_TEST(shared_waiters_race_the_source_and_the_last_release)
{
    play((game){make_shared, {wait_on_shared, complete, wait_on_shared}, two_calls});
}

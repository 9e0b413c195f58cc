// when_all, race, when_any, timeout and shield.
#include "check.h"
#include "support/random.h"
#include "support/tasks.h"

typedef tarn_task chooser(const tarn_task *tasks, size_t n, size_t *winner);
static chooser *const choosers[] = {tarn_race, tarn_when_any};

TASK_TEST(no_inputs)
{
    CHECK_ERROR(tarn_when_all(NULL, 0, NULL), 0);
    CHECK_ERROR(tarn_race(NULL, 0, NULL), TARN_INVALID);
    CHECK_ERROR(tarn_when_any(NULL, 0, NULL), TARN_INVALID);
}

enum { MOST = 70 };

// Inputs of random outcomes, each finished inline, finished in a pool, or still pending.
typedef struct {
    size_t n, pending;
    tarn_task tasks[MOST];
    int errors[MOST];
    pledge made[MOST];
    size_t order[MOST]; // The pending ones, shuffled.
    size_t first;       // To finish.
    size_t failures, successes;
    counter drops;
} inputs;

static tarn_result outcome_of(inputs *in, size_t i)
{
    return in->errors[i] ? tarn_fail(in->errors[i]) : owned(&in->drops);
}

static void inputs_make(inputs *in, uint64_t *seed)
{
    memset(in, 0, sizeof *in);
    in->n = 1 + random_below(seed, random_below(seed, 4) ? 4 : MOST);
    in->first = SIZE_MAX;
    bool all_pending = random_below(seed, 2);
    for (size_t i = 0; i < in->n; i++) {
        size_t outcome = random_below(seed, 5), form = all_pending ? 2 : random_below(seed, 3);
        in->errors[i] = outcome == 0 ? 100 + (int)i : outcome == 1 ? TARN_CANCELLED : 0;
        in->failures += outcome == 0;
        in->successes += outcome > 1;
        if (form < 2) {
            in->tasks[i] = form ? finished(outcome_of(in, i)) : tarn_ready(outcome_of(in, i));
            in->first = i < in->first ? i : in->first;
            continue;
        }
        in->made[i] = pledge_stubborn();
        in->tasks[i] = carry(random_below(seed, CARRIERS), in->made[i].task);
        size_t place = random_below(seed, ++in->pending);
        in->order[in->pending - 1] = in->order[place];
        in->order[place] = i;
    }
    if (in->first == SIZE_MAX)
        in->first = in->order[0];
}

// Finishes them one by one. The combinator must end with the one numbered `last`, from 1.
static void inputs_finish(inputs *in, tarn_task combinator, size_t last)
{
    memset(in->tasks, 0xFF, sizeof in->tasks); // It has its own copy.
    for (size_t k = 0; k < in->pending; k++) {
        CHECK_EQ(tarn_done(combinator), k >= last);
        CHECK(tarn_promise_complete(in->made[in->order[k]].promise, outcome_of(in, in->order[k])));
    }
}

static int error_of_all(const inputs *in)
{
    int error = 0;
    for (size_t i = 0; i < in->n && error <= 0; i++)
        error = in->errors[i] ? in->errors[i] : error;
    return error;
}

TASK_TEST(when_all_agrees_with_its_rules_on_random_inputs)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        inputs in;
        inputs_make(&in, &seed);
        tarn_result results[MOST];
        bool keep = round % 2;
        tarn_task all = tarn_when_all(in.tasks, in.n, keep ? results : NULL);
        inputs_finish(&in, all, in.pending);
        CHECK_ERROR(all, error_of_all(&in));
        CHECK_EQ(reports_take().count, keep || !in.failures ? 0 : in.failures - 1);
        CHECK_EQ(counter_read(&in.drops), keep ? 0 : in.successes);
        for (size_t i = 0; keep && i < in.n; i++) {
            CHECK_EQ(results[i].error, in.errors[i]);
            tarn_result_drop(&results[i]);
        }
        CHECK_EQ(counter_read(&in.drops), in.successes);
    }
}

TASK_TEST(race_and_when_any_agree_with_their_rules_on_random_inputs)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < 4000; round++) {
        inputs in;
        inputs_make(&in, &seed);
        size_t winner = SIZE_MAX;
        tarn_task first = choosers[round % 2](in.tasks, in.n, &winner);
        inputs_finish(&in, first, round % 2 ? in.pending == in.n : in.pending);
        tarn_result result = tarn_take(first);
        CHECK_EQ(winner, in.first);
        CHECK_EQ(result.error, in.errors[winner]);
        CHECK_EQ(reports_take().count, in.failures - (result.error > 0));
        CHECK_EQ(counter_read(&in.drops), in.successes - (result.error == 0));
    }
}

TASK_TEST(race_cancels_its_losers_and_when_any_lets_them_run)
{
    for (size_t i = 0; i < 4; i++) {
        bool race = i % 2 == 0, early = i / 2;
        pledge loser = pledge_make(), best = pledge_make();
        if (early)
            pledge_keep(best, 5);
        tarn_task first = choosers[i % 2]((tarn_task[]){loser.task, best.task}, 2, NULL);
        if (!early)
            pledge_keep(best, 5);
        CHECK_VALUE(first, 5);
        CHECK(!tarn_cancel(first));
        CHECK_EQ(tarn_promise_complete(loser.promise, tarn_ok()), !race);
    }
}

TASK_TEST(when_any_has_done_with_winner_once_it_has_finished)
{
    pledge made[2] = {pledge_make(), pledge_make()};
    size_t winner = 9;
    tarn_task any = tarn_when_any((tarn_task[]){made[0].task, made[1].task}, 2, &winner);
    pledge_keep(made[1], 1);
    CHECK_VALUE(any, 1);
    CHECK_EQ(winner, 1);
    winner = 9;
    pledge_keep(made[0], 0);
    CHECK_EQ(winner, 9);
}

TASK_TEST(a_cancel_reaches_every_input_of_every_kind)
{
    for (size_t kind = 0; kind < 3; kind++) {
        counter cleanups = 0;
        tarn_task tasks[] = {pledge_make().task,
                             tarn_delay(TARN_SECONDS(1)),
                             tarn_next_frame(),
                             tarn_yield(),
                             tarn_next_phase(3),
                             tarn_delay_game(5),
                             relay(tarn_delay_frames(9), &cleanups)};
        tarn_task task = kind < 2 ? choosers[kind](tasks, COUNT_OF(tasks), NULL)
                                  : tarn_when_all(tasks, COUNT_OF(tasks), NULL);
        CHECK(tarn_cancel(task));
        CHECK_ERROR(task, TARN_CANCELLED);
        CHECK_EQ(counter_read(&cleanups), 1);
        CHECK_EQ(tasks_in_use(), 0);
    }
}

TASK_TEST(finished_inputs_need_no_pooled_object)
{
    tarn_task tasks[10];
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        tasks[i] = i % 2 ? finished(tarn_ok_int((int64_t)i)) : tarn_ready(tarn_ok_int((int64_t)i));
    uint64_t before = totals_of(NULL).created;
    tarn_result results[2];
    CHECK_ERROR(tarn_when_all(tasks, 2, results), 0);
    CHECK_VALUE(tarn_race(tasks + 2, 2, NULL), 2);
    CHECK_VALUE(tarn_when_any(tasks + 4, 2, NULL), 4);
    for (int i = 6; i < 8; i++) {
        CHECK_VALUE(tarn_timeout(tasks[i], 0), i);
        CHECK_VALUE(tarn_shield(tasks[i + 2]), i + 2);
    }
    CHECK_EQ(totals_of(NULL).created, before);
}

TASK_TEST(an_input_given_twice_is_consumed_once)
{
    tarn_result results[2];
    pledge made = pledge_make();
    tarn_task all = tarn_when_all((tarn_task[]){made.task, made.task}, 2, results);
    pledge_keep(made, 3);
    CHECK_ERROR(all, TARN_BUSY);
    CHECK_EQ(value_of(results[0]), 3);

    tarn_task done = finished(tarn_ok_int(4));
    CHECK_ERROR(tarn_when_all((tarn_task[]){done, done}, 2, results), TARN_STALE);
    CHECK_EQ(value_of(results[0]), 4);
}

TASK_TEST(an_input_that_has_another_waiter_is_not_cancelled)
{
    for (size_t i = 0; i < (size_t)WRAPPERS + 1; i++) {
        receipt got = {0};
        pledge taken = pledge_make(), other = pledge_stubborn();
        CHECK_EQ(tarn_then(taken.task, receive, &got), 0);
        tarn_task tasks[] = {other.task, i < WRAPPERS - 1 ? wrap(i, taken.task) : taken.task};
        tarn_task task = i % 2 ? tarn_race(tasks, 2, NULL) : tarn_when_all(tasks, 2, NULL);
        CHECK(tarn_cancel(task));
        pledge_keep(other, 0);
        CHECK_ERROR(task, TARN_BUSY);
        pledge_keep(taken, 1);
        CHECK_EQ(value_of(got.result), 1);
    }
}

TASK_TEST(a_count_past_any_limit_is_refused_and_consumes_nothing)
{
    pledge made = pledge_make();
    CHECK_ERROR(tarn_when_all(&made.task, SIZE_MAX, NULL), TARN_NO_MEMORY);
    CHECK_ERROR(tarn_race(&made.task, SIZE_MAX / 2, NULL), TARN_NO_MEMORY);
    CHECK_ERROR(tarn_when_any(&made.task, SIZE_MAX / 8 + 2, NULL), TARN_NO_MEMORY);
    pledge_keep(made, 1);
    CHECK_VALUE(made.task, 1);
}

TASK_TEST(timeout_cancels_at_its_deadline)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        tarn_task task = tarn_timeout(wrap(way, pledge_make().task), 100);
        poll_after(99);
        CHECK(!tarn_done(task));
        poll_after(1);
        CHECK_ERROR(task, TARN_TIMED_OUT);
    }
}

TASK_TEST(a_deadline_that_has_passed_times_out)
{
    const int64_t times[] = {0, -1, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        tarn_task task = tarn_timeout(pledge_make().task, times[i]);
        tarn_poll();
        CHECK_ERROR(task, TARN_TIMED_OUT);
    }
}

TASK_TEST(timeout_waits_for_the_task_and_keeps_its_own_outcome)
{
    const int errors[] = {0, EIO, TARN_CANCELLED};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        pledge made = pledge_stubborn();
        tarn_task task = tarn_timeout(made.task, 100);
        poll_after(1000);
        CHECK(!tarn_done(task));
        CHECK(tarn_promise_complete(made.promise, (tarn_result){.error = errors[i]}));
        CHECK_ERROR(task, errors[i] == TARN_CANCELLED ? TARN_TIMED_OUT : errors[i]);
    }
}

TASK_TEST(a_cancel_before_the_deadline_is_no_timeout)
{
    pledge made = pledge_stubborn();
    tarn_task task = tarn_timeout(made.task, 100);
    CHECK(tarn_cancel(task));
    poll_after(1000);
    pledge_break(made, TARN_CANCELLED);
    CHECK_ERROR(task, TARN_CANCELLED);
}

TASK_TEST(timeout_removes_its_timer_at_once)
{
    pledge made = pledge_make();
    tarn_task task = tarn_timeout(made.task, 100);
    CHECK_EQ(tarn_poll(), 100);
    pledge_keep(made, 1);
    CHECK_EQ(tarn_loop_pending(), 0);
    CHECK_VALUE(task, 1);
    CHECK_EQ(tasks_in_use(), 0);

    // Only its own thread can reach the timer, and the waiter need not wait for that.
    made = pledge_make();
    task = tarn_timeout(made.task, 100);
    on_new_thread(keep_step, &made);
    CHECK_VALUE(task, 7);
    CHECK(tarn_poll() != 100);
    CHECK_EQ(tasks_in_use(), 0);
}

TASK_TEST(shield_ignores_cancels_and_deadlines)
{
    for (size_t way = 0; way < CARRIERS; way++) {
        pledge made = pledge_make();
        tarn_task task = carry(way, tarn_timeout(tarn_shield(made.task), 1));
        poll_after(5);
        CHECK(tarn_cancel(task));
        CHECK(!tarn_done(task));
        pledge_keep(made, 2);
        CHECK_VALUE(task, 2);
    }
    tarn_task task = relay(tarn_shield(tarn_next_frame()), NULL);
    CHECK(tarn_cancel(task));
    CHECK(!tarn_done(task));
    tarn_tick();
    CHECK_ERROR(task, 0);
}

// Combinators. One is the waiter of all its pending inputs, and counts them in from any thread.
// A finished input keeps its result until the count reaches zero, and whoever gets it there
// collects them all. So an arrival writes one word, and needs no node of its own.
#include "base/arith.h"
#include "task/moment.h"
#include "task/peek.h"
#include "task/timer.h"

#include <tarn/buffer.h>

enum rule { ALL, RACE, ANY, TIMEOUT, SHIELD };

// A timeout's inputs.
enum { TASK, TIMER };

// The tally is first << 32 | SUBSCRIBING | count. The count is of inputs to come, and of threads
// that are reading `inputs`. `first` is the slot of the first to arrive, or PRESET.
#define SUBSCRIBING ((uint64_t)1 << 31)
#define COUNT (SUBSCRIBING - 1)
enum { PRESET = 1, MOST_INPUTS = 1 << 27 };

// What the caller asked for.
struct request {
    enum rule rule;
    size_t n;
    size_t winner; // The deciding input, or `n` while that is not known.
    tarn_result *results;
    size_t *winner_out;
};

struct combinator {
    tarn_core core;
    _Atomic uint64_t tally;
    struct request request;
    bool expired;      // A timeout's deadline came before any other cancel.
    tarn_task *inputs; // Inline, or subscribed to. Fixed once SUBSCRIBING is clear.
    tarn_task few[2];
};

static struct combinator *combinator_of(tarn_core *core)
{
    return (struct combinator *)(void *)core;
}

// Gets the result of a finished input, and its name. `waiter` is the combinator's slot, or 0 if
// there is none and the input has to be taken. False if it was let go, to run on.
static inline bool collect_input(tarn_task input, uint32_t waiter, tarn_result *result,
                                 const char **name)
{
    *name = "task";
    if (!tarn_task_is_pooled(input)) {
        *result = tarn_take(input);
        return true;
    }
    tarn_core *core = NULL;
    int status = waiter ? 0 : tarn_subscribe(input.body_, TARN_TAKEN, &core);
    if (status) {
        *result = tarn_fail(status);
        return true;
    }
    struct tarn_slot *slot = tarn_slot_at(input.body_);
    uint64_t state = tarn_slot_state(slot);
    if (waiter && ((state ^ input.body_) >> 32 || tarn_state_waiter(state) != waiter))
        return false;
    core = slot->core;
    if (TARN_UNLIKELY_(core->result.error))
        *name = tarn_core_name(core);
    *result = tarn_core_collect_at(slot, state, core);
    return true;
}

static inline void forget_input(tarn_result result, const char *name)
{
    if (result.error || result.tag_)
        tarn_result_forget(result, name);
}

// Whether a later input's failure takes the place of the outcome so far.
static bool outranks(tarn_result result, tarn_result outcome)
{
    return result.error &&
           (!outcome.error || (outcome.error == TARN_CANCELLED && result.error != TARN_CANCELLED));
}

TARN_NOINLINE_ static tarn_result conclude_one(tarn_task input, uint32_t waiter, tarn_result *out,
                                               tarn_result outcome)
{
    tarn_result result = tarn_ok();
    const char *name;
    collect_input(input, waiter, &result, &name);
    bool decides = outranks(result, outcome);
    if (decides && outcome.error && !out)
        tarn_result_forget(outcome, "task"); // A cancel, which now reaches nobody.
    if (decides)
        outcome = tarn_result_borrow(result);
    if (out)
        *out = result;
    else if (decides)
        tarn_result_drop(&result);
    else
        forget_input(result, name);
    return outcome;
}

// Collects an input of `waiter` if it has succeeded, and has no flag set.
TARN_ALWAYS_INLINE_ bool collect_plainly(tarn_task input, uint32_t waiter, tarn_result *result)
{
    if (TARN_UNLIKELY_(!waiter || !tarn_task_is_pooled(input)))
        return false;
    struct tarn_slot *slot = tarn_slot_at(input.body_);
    uint64_t plain =
        tarn_state_plain(input.body_, waiter) - TARN_STAGE_PENDING + TARN_STAGE_SUCCEEDED;
    if (TARN_UNLIKELY_(tarn_slot_state(slot) != plain))
        return false;
    tarn_core *core = slot->core;
    *result = core->result;
    tarn_core_retire(slot, core);
    return true;
}

static tarn_result conclude_all(const struct request *request, const tarn_task *inputs,
                                uint32_t waiter)
{
    tarn_result outcome = tarn_ok();
    tarn_result *results = request->results;
    for (size_t i = 0, n = request->n; i < n; i++) {
        tarn_result unwanted;
        if (TARN_UNLIKELY_(!collect_plainly(inputs[i], waiter, results ? &results[i] : &unwanted)))
            outcome = conclude_one(inputs[i], waiter, results ? &results[i] : NULL, outcome);
        else if (!results && unwanted.tag_)
            tarn_result_drop(&unwanted);
    }
    return outcome;
}

static tarn_result conclude_first(const struct request *request, const tarn_task *inputs,
                                  uint32_t waiter)
{
    size_t decider = request->rule == TIMEOUT ? TASK : request->winner;
    tarn_result outcome = tarn_ok();
    // Backwards, so that items which losers give back to one channel keep their order.
    for (size_t i = request->n; i--;) {
        tarn_result result;
        const char *name;
        if (i == decider && collect_plainly(inputs[i], waiter, &outcome))
            continue;
        if (!collect_input(inputs[i], waiter, &result, &name))
            continue;
        if (i == decider)
            outcome = result;
        else if (request->rule != TIMEOUT)
            forget_input(result, name);
    }
    if (request->winner_out)
        *request->winner_out = decider;
    return outcome;
}

static tarn_result conclude(const struct request *request, const tarn_task *inputs, uint32_t waiter)
{
    return request->rule == ALL ? conclude_all(request, inputs, waiter)
                                : conclude_first(request, inputs, waiter);
}

static void free_inputs(struct combinator *combinator)
{
    if (combinator->inputs != combinator->few)
        tarn_array_return(combinator->inputs, combinator->request.n * sizeof(tarn_task));
}

TARN_NOINLINE_ static void finish_combinator(struct combinator *combinator)
{
    tarn_result outcome =
        conclude(&combinator->request, combinator->inputs, (uint32_t)combinator->core.id);
    if (combinator->expired && outcome.error == TARN_CANCELLED)
        outcome.error = TARN_TIMED_OUT;
    free_inputs(combinator);
    tarn_finish(&combinator->core, outcome);
}

// Inputs in an array are gone once the combinator finishes, so their readers are counted. Those in
// the object itself last as long as a reader's hold.
static inline bool counts_readers(const struct combinator *combinator)
{
    return combinator->inputs != combinator->few;
}

static inline void count_down(struct combinator *combinator, uint64_t n)
{
    // If the caller has all of a count that cannot rise, nobody else will look at it again.
    bool alone = !counts_readers(combinator) &&
                 (atomic_load_explicit(&combinator->tally, memory_order_acquire) &
                  (COUNT | SUBSCRIBING)) == n;
    if (alone || (atomic_fetch_sub_explicit(&combinator->tally, n, memory_order_acq_rel) &
                  (COUNT | SUBSCRIBING)) == n)
        finish_combinator(combinator);
}

// NOLINTNEXTLINE(readability-non-const-parameter): a failed exchange writes it.
static bool swap_tally(struct combinator *combinator, uint64_t *seen, uint64_t next)
{
    return atomic_compare_exchange_weak_explicit(&combinator->tally, seen, next,
                                                 memory_order_acq_rel, memory_order_acquire);
}

// Deals with the losers, once the winner is known and all inputs are subscribed to. Gives up the
// caller's count.
TARN_NOINLINE_ static void settle(struct combinator *combinator, uint32_t first)
{
    struct request *request = &combinator->request;
    const tarn_task *inputs = combinator->inputs;
    uint32_t self = (uint32_t)combinator->core.id;
    for (size_t i = 0; request->winner == request->n; i++)
        if (tarn_task_is_pooled(inputs[i]) && (uint32_t)inputs[i].body_ == first)
            request->winner = i;

    uint64_t gone = 1;
    for (size_t i = 0; i < request->n; i++) {
        if (i == request->winner || !tarn_task_is_pooled(inputs[i]))
            continue;
        if (request->rule == ANY) {
            gone += tarn_resubscribe(inputs[i].body_, self, TARN_FORGOTTEN);
        } else if (request->rule == TIMEOUT && i == TIMER) {
            gone += tarn_timer_discard(inputs[i], self);
        } else {
            combinator->expired = request->rule == TIMEOUT &&
                                  tarn_status(inputs[TIMER]) == TARN_TASK_SUCCEEDED &&
                                  !tarn_core_cancel_asked(&combinator->core);
            tarn_cancel(inputs[i]);
        }
    }
    count_down(combinator, gone);
}

static void notify_combinator(tarn_core *core, tarn_core *input)
{
    struct combinator *combinator = combinator_of(core);
    uint64_t tally = atomic_load_explicit(&combinator->tally, memory_order_acquire);
    while (!(tally >> 32)) {
        uint32_t slot = (uint32_t)input->id;
        // The first. It leaves the losers to the subscriber, or keeps its count to see to them.
        bool early = tally & SUBSCRIBING;
        if (swap_tally(combinator, &tally, (tally | (uint64_t)slot << 32) - early)) {
            if (!early)
                settle(combinator, slot);
            return;
        }
    }
    count_down(combinator, 1);
}

// Counts the caller in as a reader of `inputs`. False if they are being collected.
static bool pin_inputs(struct combinator *combinator)
{
    if (!counts_readers(combinator))
        return true;
    uint64_t tally = atomic_load_explicit(&combinator->tally, memory_order_acquire);
    while ((tally & COUNT) && !swap_tally(combinator, &tally, tally + 1))
        ;
    return tally & COUNT;
}

static void unpin_inputs(struct combinator *combinator)
{
    if (counts_readers(combinator))
        count_down(combinator, 1);
}

static void cancel_combinator(tarn_core *core)
{
    struct combinator *combinator = combinator_of(core);
    enum rule rule = combinator->request.rule;
    if (rule == SHIELD || !pin_inputs(combinator))
        return;
    for (size_t i = 0; i < (rule == TIMEOUT ? 1 : combinator->request.n); i++)
        tarn_cancel(combinator->inputs[i]);
    unpin_inputs(combinator);
}

static bool combinator_needs_tick(tarn_core *core, unsigned depth)
{
    struct combinator *combinator = combinator_of(core);
    if (!pin_inputs(combinator))
        return false;
    // Until there is a winner, one input that can finish without a tick is enough.
    bool needs_all = atomic_load_explicit(&combinator->tally, memory_order_relaxed) >> 32;
    bool needs = !needs_all;
    for (size_t i = 0; i < combinator->request.n && needs != needs_all; i++)
        needs = tarn_needs_tick(combinator->inputs[i], depth);
    unpin_inputs(combinator);
    return needs;
}

static const char *const rule_names[] = {[ALL] = "when_all",
                                         [RACE] = "race",
                                         [ANY] = "when_any",
                                         [TIMEOUT] = "timeout",
                                         [SHIELD] = "shield"};

static const struct tarn_impl_ops combinator_ops = {.cancel = cancel_combinator,
                                                    .notify = notify_combinator,
                                                    .needs_tick = combinator_needs_tick,
                                                    .mode_names = rule_names};

TARN_KIND(combinator, struct combinator, "combinator", &combinator_ops);

// Takes all the memory that a combinator needs, and consumes nothing. NULL if that fails.
TARN_ALWAYS_INLINE_ struct combinator *prepare(const struct request *request,
                                               const tarn_task *tasks)
{
    struct combinator *combinator = combinator_new();
    if (!combinator)
        return NULL;
    size_t n = request->n;
    combinator->request = *request;
    combinator->expired = false;
    TARN_SHOW(combinator->core.mode, (uint8_t)request->rule);
    tarn_task *inputs = n <= 2 ? combinator->few : tarn_array_rent(n * sizeof *inputs);
    combinator->inputs = inputs;
    size_t ready = 0;
    for (; inputs && ready < n; ready++) {
        // By halves, as the caller has just stored them: a wider load would stall.
        uint64_t head = tasks[ready].head_;
        TARN_OPAQUE_(head);
        inputs[ready] = (tarn_task){head, tasks[ready].body_};
        if (TARN_UNLIKELY_(head > TARN_UNFINISHED_) && !tarn_moment_embody(&inputs[ready]))
            break;
    }
    if (ready == n)
        return combinator;
    while (ready--)
        tarn_task_disembody(inputs[ready], tasks[ready]);
    free_inputs(combinator);
    tarn_core_recycle(&combinator->core);
    return NULL;
}

// Subscribes to every input. Returns how many will not arrive, having finished already. If that is
// none, the combinator may have finished by the time that this returns.
static size_t subscribe_all(struct combinator *combinator, size_t *lowest_finished)
{
    tarn_task *inputs = combinator->inputs;
    uint32_t self = (uint32_t)combinator->core.id;
    size_t finished = 0;
    for (size_t i = 0, n = combinator->request.n; i < n; i++) {
        uint64_t id = inputs[i].body_;
        struct tarn_slot *slot = tarn_task_slot(inputs[i]);
        if (TARN_LIKELY_(slot && tarn_subscribe_plainly(slot, id, self)))
            continue;
        tarn_core *core;
        int status = tarn_task_is_pooled(inputs[i]) ? tarn_subscribe(id, self, &core) : 0;
        if (status == TARN_PENDING)
            continue;
        if (status)
            inputs[i] = tarn_task_failed(status);
        finished++;
        *lowest_finished = tarn_min(*lowest_finished, i);
    }
    return finished;
}

static tarn_task launch(struct combinator *combinator)
{
    struct request *request = &combinator->request;
    // Without losers to see to, arrivals need not wait for the subscriber.
    bool decided = request->rule == ALL || request->rule == SHIELD;
    atomic_store_explicit(&combinator->tally,
                          (decided ? (uint64_t)PRESET << 32 : SUBSCRIBING) | request->n,
                          memory_order_relaxed);
    tarn_task task = tarn_core_open(&combinator->core);
    size_t lowest = request->n;
    size_t finished = subscribe_all(combinator, &lowest);
    if (decided) {
        if (finished)
            count_down(combinator, finished);
        return task;
    }

    // An input that was found finished wins over any that arrived meanwhile.
    request->winner = lowest;
    uint64_t tally = atomic_load_explicit(&combinator->tally, memory_order_relaxed);
    uint64_t next;
    do {
        next = (tally - SUBSCRIBING - finished) | (uint64_t)(finished ? PRESET : 0) << 32;
        next += next >> 32 != 0;
    } while (!swap_tally(combinator, &tally, next));
    if (next >> 32)
        settle(combinator, (uint32_t)(next >> 32));
    return task;
}

// For inputs that have all finished.
TARN_NOINLINE_ static tarn_task conclude_now(enum rule rule, const tarn_task *tasks, size_t n,
                                             tarn_result *results, size_t *winner)
{
    struct request request = {.rule = rule, .n = n, .results = results};
    request.winner_out = winner;
    return tarn_ready(conclude(&request, tasks, 0));
}

static inline bool has_ended(tarn_task task)
{
    struct tarn_slot *slot = tarn_task_slot(task);
    return !(slot && tarn_state_pending(tarn_slot_state(slot), task.body_)) && tarn_done(task);
}

TARN_ALWAYS_INLINE_ tarn_task combine(struct request request, const tarn_task *tasks)
{
    if (request.n && !tasks)
        return tarn_task_failed(TARN_INVALID);
    if (request.n > MOST_INPUTS)
        return tarn_task_failed(TARN_NO_MEMORY);
    size_t finished = 0;
    while (finished < request.n && has_ended(tasks[finished]))
        finished++;

    tarn_impl_enter();
    tarn_task task;
    if (finished == request.n) {
        task = conclude_now(request.rule, tasks, request.n, request.results, request.winner_out);
    } else {
        struct combinator *combinator = prepare(&request, tasks);
        task = combinator ? launch(combinator) : tarn_task_failed(TARN_NO_MEMORY);
    }
    tarn_impl_leave();
    return task;
}

tarn_task tarn_when_all(const tarn_task *tasks, size_t n, tarn_result *results)
{
    return combine((struct request){.rule = ALL, .n = n, .results = results}, tasks);
}

TARN_NOINLINE_ static tarn_task first_of(enum rule rule, const tarn_task *tasks, size_t n,
                                         size_t *winner)
{
    return n ? combine((struct request){.rule = rule, .n = n, .winner_out = winner}, tasks)
             : tarn_task_failed(TARN_INVALID);
}

tarn_task tarn_race(const tarn_task *tasks, size_t n, size_t *winner)
{
    return first_of(RACE, tasks, n, winner);
}

tarn_task tarn_when_any(const tarn_task *tasks, size_t n, size_t *winner)
{
    return first_of(ANY, tasks, n, winner);
}

tarn_task tarn_shield(tarn_task task)
{
    return first_of(SHIELD, &task, 1, NULL);
}

// Leaves the timeout in `*task`; or returns an error, having consumed nothing.
static int start_timeout(tarn_task *task, int64_t ns)
{
    if (tarn_done(*task)) {
        *task = tarn_ready(tarn_take(*task));
        return 0;
    }
    tarn_task inputs[] = {[TASK] = *task, [TIMER] = ns > 0 ? tarn_delay(ns) : (tarn_task){0}};
    if (tarn_task_is_inline(inputs[TIMER]) && inputs[TIMER].head_)
        return tarn_impl_result_of(inputs[TIMER]).error;
    struct combinator *combinator = prepare(&(struct request){.rule = TIMEOUT, .n = 2}, inputs);
    if (!combinator) {
        if (tarn_task_is_pooled(inputs[TIMER]))
            tarn_timer_discard(inputs[TIMER], TARN_NO_WAITER);
        return TARN_NO_MEMORY;
    }
    tarn_impl_enter();
    *task = launch(combinator);
    tarn_impl_leave();
    return 0;
}

tarn_task tarn_timeout(tarn_task task, int64_t ns)
{
    int error = start_timeout(&task, ns);
    return error ? tarn_task_failed(error) : task;
}

tarn_task tarn_within(tarn_task task, int64_t ns)
{
    if (!start_timeout(&task, ns))
        return task;
    // A moment borrows nothing, and only its waiter can cancel it.
    if (!tarn_task_is_pooled(task))
        return tarn_task_failed(TARN_CANCELLED);
    tarn_cancel(task);
    return task;
}

// Starting combinators: see combinator.h.
#include "base/arith.h"
#include "task/combinator.h"
#include "task/conclude.h"
#include "task/moment.h"
#include "task/timer.h"

enum { MOST_INPUTS = 1 << 27 };

TARN_KIND(combinator, struct tarn_combinator, "combinator", &tarn_combinator_ops);

// Gives the moments among the inputs objects. False, with all undone, for lack of memory.
TARN_NOINLINE_ static bool embody_inputs(struct tarn_combinator *combinator, const tarn_task *tasks,
                                         size_t n)
{
    tarn_task *inputs = combinator->inputs;
    size_t ready = 0;
    while (inputs && ready < n && tarn_task_embody(&inputs[ready]))
        ready++;
    if (ready == n)
        return true;
    while (ready--)
        tarn_task_disembody(inputs[ready], tasks[ready]);
    tarn_combinator_free_inputs(combinator);
    tarn_impl_recycle(&combinator->counter.core);
    return false;
}

// Takes all the memory that a combinator of one input or more needs, and consumes nothing. NULL if
// that fails.
TARN_ALWAYS_INLINE_ struct tarn_combinator *prepare(enum tarn_rule rule, const tarn_task *tasks,
                                                    size_t n, void *out)
{
    struct tarn_combinator *combinator = combinator_new();
    if (TARN_UNLIKELY_(!combinator))
        return NULL;
    TARN_SHOW(combinator->counter.core.mode, (uint8_t)rule);
    combinator->n = (uint32_t)n;
    combinator->out = out;
    tarn_task *inputs =
        TARN_LIKELY_(n <= TARN_FEW_INPUTS) ? combinator->few : tarn_array_rent(n * sizeof *inputs);
    combinator->inputs = inputs;
    uint64_t heads = 0;
    for (size_t i = 0; inputs && i < n; i++) {
        // By halves, as the caller has just stored them: a wider load would stall.
        uint64_t head = tasks[i].head_;
        TARN_OPAQUE_(head);
        inputs[i] = (tarn_task){head, tasks[i].body_};
        heads |= head;
    }
    return TARN_LIKELY_(heads == TARN_UNFINISHED_) || embody_inputs(combinator, tasks, n)
               ? combinator
               : NULL;
}

// For an input that is not simply pending. Whether it will arrive.
TARN_NOINLINE_ static bool subscribe_slow(tarn_task *input, uint32_t self)
{
    tarn_core *core;
    int status = tarn_task_is_pooled(*input) ? tarn_subscribe(input->body_, self, &core) : 0;
    if (status && status != TARN_PENDING)
        *input = tarn_task_failed(status);
    return status == TARN_PENDING;
}

// Opens the combinator, and subscribes to every input. Returns how many will not arrive, having
// finished already, and makes the first of those the winner. If that is none, the combinator may
// have finished by the time that this returns.
TARN_ALWAYS_INLINE_ size_t launch(struct tarn_combinator *combinator, size_t n, uint64_t tally,
                                  tarn_task *task)
{
    tarn_task *inputs = combinator->inputs;
    atomic_store_explicit(&combinator->counter.tally, tally | n, memory_order_relaxed);
    *task = tarn_core_open(&combinator->counter.core);
    uint32_t self = (uint32_t)task->body_;
    size_t finished = 0;
    for (tarn_task *input = inputs; input < inputs + n; input++) {
        uint64_t id = input->body_;
        struct tarn_impl_slot *slot = tarn_impl_task_slot(*input);
        if (TARN_UNLIKELY_(!slot || !tarn_impl_subscribe_plainly(slot, id, self)) &&
            !subscribe_slow(input, self) && !finished++)
            combinator->winner = (uint32_t)(input - combinator->inputs);
    }
    return finished;
}

// Without losers to see to, arrivals need not wait for the subscriber.
TARN_ALWAYS_INLINE_ tarn_task launch_decided(struct tarn_combinator *combinator, size_t n)
{
    tarn_task task;
    size_t finished = launch(combinator, n, TARN_TALLY_PRESET, &task);
    if (TARN_UNLIKELY_(finished)) {
        tarn_impl_enter();
        tarn_combinator_count_down(combinator, finished);
        tarn_impl_leave();
    }
    return task;
}

TARN_ALWAYS_INLINE_ tarn_task launch_contest(struct tarn_combinator *combinator, size_t n)
{
    combinator->winner = (uint32_t)n;
    combinator->expired = false;
    tarn_task task;
    size_t finished = launch(combinator, n, TARN_TALLY_SUBSCRIBING, &task);
    uint64_t tally = TARN_TALLY_SUBSCRIBING | n;
    if (TARN_LIKELY_(!finished && tarn_tally_swap(combinator, &tally, n)))
        return task;

    // An input that was found finished wins over any that arrived meanwhile.
    uint64_t next;
    do {
        next = (tally - TARN_TALLY_SUBSCRIBING - finished) | (finished ? TARN_TALLY_PRESET : 0);
        next += next >> 32 != 0;
    } while (!tarn_tally_swap(combinator, &tally, next));
    if (next >> 32) {
        tarn_impl_enter();
        tarn_combinator_settle(combinator, (uint32_t)(next >> 32));
        tarn_impl_leave();
    }
    return task;
}

// The usual case, in which a combinator is surely needed.
TARN_ALWAYS_INLINE_ bool starts_pending(const tarn_task *tasks, size_t n)
{
    struct tarn_impl_slot *slot =
        n - 1 < MOST_INPUTS && tasks ? tarn_impl_task_slot(tasks[0]) : NULL;
    return slot && TARN_LOAD_RELAXED_(&slot->state) ==
                       tarn_impl_state_plain(tasks[0].body_, TARN_NO_WAITER);
}

// The outcome, if the call is refused or all inputs have finished. Otherwise the pooled task 0,
// which no real one is.
TARN_NOINLINE_ static tarn_task conclude_now(enum tarn_rule rule, const tarn_task *tasks, size_t n,
                                             void *out)
{
    if (n ? !tasks : rule != TARN_ALL)
        return tarn_task_failed(TARN_INVALID);
    if (n > MOST_INPUTS)
        return tarn_task_failed(TARN_NO_MEMORY);
    for (size_t i = 0; i < n; i++)
        if (!tarn_task_is_inline(tasks[i]) && !tarn_done(tasks[i]))
            return tarn_task_named(0);

    tarn_impl_enter();
    tarn_task task = tarn_ready(rule == TARN_ALL ? tarn_conclude_all(tasks, 0, n, 0, out)
                                                 : tarn_conclude_first(tasks, n, 0, 0, false));
    if (rule != TARN_ALL && out)
        *(size_t *)out = 0;
    tarn_impl_leave();
    return task;
}

TARN_ALWAYS_INLINE_ tarn_task combine(enum tarn_rule rule, const tarn_task *tasks, size_t n,
                                      void *out)
{
    if (TARN_UNLIKELY_(!starts_pending(tasks, n))) {
        tarn_task task = conclude_now(rule, tasks, n, out);
        if (tarn_task_is_inline(task) || task.body_)
            return task;
    }
    TARN_ASSUME_(n);
    struct tarn_combinator *combinator = prepare(rule, tasks, n, out);
    if (TARN_UNLIKELY_(!combinator))
        return tarn_task_failed(TARN_NO_MEMORY);
    if (rule == TARN_SHIELD) {
        combinator->winner = 0;
        combinator->has_losers = combinator->expired = false;
    }
    return rule == TARN_ALL || rule == TARN_SHIELD ? launch_decided(combinator, n)
                                                   : launch_contest(combinator, n);
}

// Two inputs are the usual case, and get code of their own.
TARN_ALWAYS_INLINE_ tarn_task combine_any_number(enum tarn_rule rule, const tarn_task *tasks,
                                                 size_t n, void *out)
{
    return n == 2 ? combine(rule, tasks, 2, out) : combine(rule, tasks, n, out);
}

tarn_task tarn_when_all(const tarn_task *tasks, size_t n, tarn_result *results)
{
    return combine_any_number(TARN_ALL, tasks, n, results);
}

tarn_task tarn_race(const tarn_task *tasks, size_t n, size_t *winner)
{
    return combine_any_number(TARN_RACE, tasks, n, winner);
}

tarn_task tarn_when_any(const tarn_task *tasks, size_t n, size_t *winner)
{
    return combine_any_number(TARN_ANY, tasks, n, winner);
}

tarn_task tarn_shield(tarn_task task)
{
    return combine(TARN_SHIELD, &task, 1, NULL);
}

// Leaves the timeout in `*task`; or returns an error, having consumed nothing.
static int start_timeout(tarn_task *task, int64_t ns)
{
    if (!starts_pending(task, 1) && tarn_done(*task)) {
        *task = tarn_ready(tarn_take(*task));
        return 0;
    }
    tarn_task deadline = ns > 0 ? tarn_delay(ns) : (tarn_task){0};
    if (tarn_task_is_inline(deadline) && deadline.head_)
        return tarn_impl_result_of(deadline).error;
    tarn_task inputs[] = {[TARN_TIMED_TASK] = *task, [TARN_DEADLINE] = deadline};
    struct tarn_combinator *combinator = prepare(TARN_TIMEOUT, inputs, 2, NULL);
    if (!combinator) {
        if (tarn_task_is_pooled(deadline))
            tarn_timer_discard(deadline, TARN_NO_WAITER);
        return TARN_NO_MEMORY;
    }
    *task = launch_contest(combinator, 2);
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

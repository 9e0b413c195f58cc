#include "task/combinator.h"

#include "task/conclude.h"
#include "task/peek.h"
#include "task/timer.h"

static struct tarn_combinator *combinator_of(tarn_core *core)
{
    return (struct tarn_combinator *)(void *)core;
}

static enum tarn_rule rule_of(const struct tarn_combinator *combinator)
{
    return (enum tarn_rule)combinator->counter.core.mode;
}

static uint32_t waiter_of(const struct tarn_combinator *combinator)
{
    uint32_t slot = (uint32_t)combinator->counter.core.id;
    TARN_ASSUME_(slot);
    return slot;
}

static uint64_t tally_of(struct tarn_combinator *combinator)
{
    return atomic_load_explicit(&combinator->counter.tally, memory_order_acquire);
}

// `collected` is how many inputs of a when_all have been already.
TARN_NOINLINE_ static void finish_slow(struct tarn_combinator *combinator, size_t collected)
{
    enum tarn_rule rule = rule_of(combinator);
    tarn_result outcome;
    if (rule == TARN_ALL) {
        outcome = tarn_conclude_all(combinator->inputs, collected, combinator->n,
                                    waiter_of(combinator), combinator->out);
    } else {
        outcome = tarn_conclude_first(combinator->inputs, combinator->n, waiter_of(combinator),
                                      rule == TARN_TIMEOUT ? TARN_TIMED_TASK : combinator->winner,
                                      rule == TARN_TIMEOUT);
        if (combinator->expired && outcome.error == TARN_CANCELLED)
            outcome.error = TARN_TIMED_OUT;
    }
    tarn_combinator_free_inputs(combinator);
    tarn_finish(&combinator->counter.core, outcome);
}

TARN_NOINLINE_ static void finish_all(struct tarn_combinator *combinator)
{
    size_t collected =
        tarn_collect_plainly(combinator->inputs, combinator->n, true, combinator->out);
    if (collected == combinator->n && combinator->inputs == combinator->few)
        tarn_finish(&combinator->counter.core, tarn_ok());
    else
        finish_slow(combinator, collected);
}

TARN_NOINLINE_ static void finish_first(struct tarn_combinator *combinator)
{
    if (combinator->out)
        *(size_t *)combinator->out = combinator->winner;
    tarn_result outcome;
    if (!combinator->has_losers && combinator->inputs == combinator->few &&
        tarn_collect_plainly(&combinator->few[combinator->winner], 1, true, &outcome))
        tarn_finish(&combinator->counter.core, outcome);
    else
        finish_slow(combinator, 0);
}

// Inputs in an array are gone once the combinator finishes, so their readers are counted. Those in
// the object itself last as long as a reader's hold.
static inline bool counts_readers(const struct tarn_combinator *combinator)
{
    return combinator->inputs != combinator->few;
}

TARN_ALWAYS_INLINE_ void count_down(struct tarn_combinator *combinator, uint64_t n)
{
    // If the caller has all of a count that cannot rise, nobody else will look at it again.
    bool alone = !counts_readers(combinator) && (uint32_t)tally_of(combinator) == n;
    if (!alone && (uint32_t)atomic_fetch_sub_explicit(&combinator->counter.tally, n,
                                                      memory_order_acq_rel) != n)
        return;
    if (rule_of(combinator) == TARN_ALL)
        finish_all(combinator);
    else
        finish_first(combinator);
}

void tarn_combinator_count_down(struct tarn_combinator *combinator, uint64_t n)
{
    count_down(combinator, n);
}

// Ends a race's or timeout's interest in a pooled input. True if that will now never arrive.
TARN_NOINLINE_ static bool call_off(struct tarn_combinator *combinator, const tarn_task *loser)
{
    if (rule_of(combinator) == TARN_TIMEOUT) {
        const tarn_task *deadline = &combinator->inputs[TARN_DEADLINE];
        if (loser == deadline)
            return tarn_timer_discard(*loser, waiter_of(combinator));
        combinator->expired = tarn_status(*deadline) == TARN_TASK_SUCCEEDED &&
                              !tarn_core_cancel_asked(&combinator->counter.core);
    }
    tarn_cancel(*loser);
    return false;
}

void tarn_combinator_settle(struct tarn_combinator *combinator, uint32_t first)
{
    const tarn_task *inputs = combinator->inputs;
    uint32_t n = combinator->n;
    for (uint32_t i = 0; combinator->winner == n; i++)
        if ((uint32_t)inputs[i].body_ == first && tarn_task_is_pooled(inputs[i]))
            combinator->winner = i;

    uint32_t gone = 1;
    for (uint32_t i = 0; i < n; i++)
        if (i != combinator->winner && tarn_task_is_pooled(inputs[i]))
            gone += rule_of(combinator) == TARN_ANY
                        ? tarn_resubscribe(inputs[i].body_, waiter_of(combinator), TARN_FORGOTTEN)
                        : call_off(combinator, &inputs[i]);
    combinator->has_losers = gone != n;
    count_down(combinator, gone);
}

static void notify_combinator(tarn_core *core, tarn_core *input)
{
    struct tarn_combinator *combinator = combinator_of(core);
    uint64_t tally = tally_of(combinator);
    while (!(tally >> 32)) {
        uint32_t slot = (uint32_t)input->id;
        // The first. It leaves the losers to the subscriber, or keeps its count to see to them.
        bool early = tally & TARN_TALLY_SUBSCRIBING;
        if (tarn_tally_swap(combinator, &tally, (tally | (uint64_t)slot << 32) - early)) {
            if (!early)
                tarn_combinator_settle(combinator, slot);
            return;
        }
    }
    count_down(combinator, 1);
}

// Counts the caller in as a reader of `inputs`. False if they are being collected.
static bool pin_inputs(struct tarn_combinator *combinator)
{
    if (!counts_readers(combinator))
        return true;
    uint64_t tally = tally_of(combinator);
    while (tally % TARN_TALLY_SUBSCRIBING && !tarn_tally_swap(combinator, &tally, tally + 1))
        ;
    return tally % TARN_TALLY_SUBSCRIBING;
}

static void unpin_inputs(struct tarn_combinator *combinator)
{
    if (counts_readers(combinator))
        tarn_combinator_count_down(combinator, 1);
}

static void cancel_combinator(tarn_core *core)
{
    struct tarn_combinator *combinator = combinator_of(core);
    enum tarn_rule rule = rule_of(combinator);
    if (rule == TARN_SHIELD || !pin_inputs(combinator))
        return;
    for (size_t i = 0; i < (rule == TARN_TIMEOUT ? 1 : combinator->n); i++)
        tarn_cancel(combinator->inputs[i]);
    unpin_inputs(combinator);
}

static bool combinator_needs_tick(tarn_core *core, unsigned depth)
{
    struct tarn_combinator *combinator = combinator_of(core);
    if (!pin_inputs(combinator))
        return false;
    // Until there is a winner, one input that can finish without a tick is enough.
    bool needs_all = tally_of(combinator) >> 32;
    bool needs = !needs_all;
    for (size_t i = 0; i < combinator->n && needs != needs_all; i++)
        needs = tarn_needs_tick(combinator->inputs[i], depth);
    unpin_inputs(combinator);
    return needs;
}

static const char *const rule_names[] = {[TARN_ALL] = "when_all",
                                         [TARN_RACE] = "race",
                                         [TARN_ANY] = "when_any",
                                         [TARN_TIMEOUT] = "timeout",
                                         [TARN_SHIELD] = "shield"};

const struct tarn_impl_ops tarn_combinator_ops = {.cancel = cancel_combinator,
                                                  .notify = notify_combinator,
                                                  .needs_tick = combinator_needs_tick,
                                                  .counts = true,
                                                  .mode_names = rule_names};

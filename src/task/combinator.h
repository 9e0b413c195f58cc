// Combinators. One is the waiter of all its pending inputs, and counts them in from any thread.
// A finished input keeps its result until the count reaches zero, and whoever gets it there
// collects them all. So an arrival writes one word, and needs no node of its own.
//
// combine.c starts them, and combinator.c is the rest of their life.
#ifndef TARN_TASK_COMBINATOR_H
#define TARN_TASK_COMBINATOR_H

#include "task/core.h"

#include <tarn/buffer.h>

enum tarn_rule { TARN_ALL, TARN_RACE, TARN_ANY, TARN_TIMEOUT, TARN_SHIELD };

// A timeout's inputs.
enum { TARN_TIMED_TASK, TARN_DEADLINE };

// The tally is first << 32 | SUBSCRIBING | count. The count is of inputs to come, and of threads
// that are reading `inputs`. `first` is the slot of the first to arrive, or PRESET.
#define TARN_TALLY_SUBSCRIBING ((uint64_t)1 << 31)
#define TARN_TALLY_PRESET ((uint64_t)1 << 32)

// So many inputs need no array.
#ifndef TARN_FEW_INPUTS
#define TARN_FEW_INPUTS 4
#endif

struct tarn_combinator {
    struct tarn_counter counter; // Its core's `mode` is the rule.
    uint32_t n;
    uint32_t winner;   // The deciding input, or `n` while that is not known.
    void *out;         // The caller's results, or else its winner. May be NULL.
    bool has_losers;   // Inputs other than the winner are left to collect.
    bool expired;      // A timeout's deadline came before any other cancel.
    tarn_task *inputs; // Inline, or subscribed to. Fixed once SUBSCRIBING is clear.
    tarn_task few[TARN_FEW_INPUTS];
};

extern const struct tarn_impl_ops tarn_combinator_ops;

static inline void tarn_combinator_free_inputs(struct tarn_combinator *combinator)
{
    if (combinator->inputs != combinator->few)
        tarn_array_return(combinator->inputs, combinator->n * sizeof(tarn_task));
}

// NOLINTNEXTLINE(readability-non-const-parameter): a failed exchange writes it.
static inline bool tarn_tally_swap(struct tarn_combinator *combinator, uint64_t *seen,
                                   uint64_t next)
{
    return atomic_compare_exchange_weak_explicit(&combinator->counter.tally, seen, next,
                                                 memory_order_acq_rel, memory_order_acquire);
}

// Gives up `n` of the count, and finishes the combinator if that is all. These two run inside
// tarn_impl_enter.
void tarn_combinator_count_down(struct tarn_combinator *combinator, uint64_t n);

// Deals with the losers, once the winner is known and all inputs are subscribed to. Gives up the
// caller's count.
void tarn_combinator_settle(struct tarn_combinator *combinator, uint32_t first);

#endif

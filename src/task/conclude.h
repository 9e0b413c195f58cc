// A combinator's outcome, from inputs that have finished. `waiter` is the slot that has subscribed
// to the pooled ones, or 0 if they have yet to be taken.
#ifndef TARN_TASK_CONCLUDE_H
#define TARN_TASK_CONCLUDE_H

#include "task/core.h"

// Whether a subscribed input has succeeded, and has no flag set.
static inline bool tarn_succeeded_plainly(struct tarn_impl_slot *slot)
{
    return tarn_slot_state(slot) % (1 << TARN_WAITER_SHIFT) == TARN_STAGE_SUCCEEDED;
}

// Collects inputs for as long as they are successes that need nothing else, and returns how many.
// `results` may be NULL.
TARN_ALWAYS_INLINE_ size_t tarn_collect_plainly(const tarn_task *inputs, size_t n, bool subscribed,
                                                tarn_result *results)
{
    size_t i = 0;
    for (; i < n; i++) {
        if (TARN_UNLIKELY_(!tarn_task_is_pooled(inputs[i]))) {
            if (inputs[i].head_)
                break;
            if (results)
                results[i] = tarn_impl_result_of(inputs[i]);
            continue;
        }
        if (!subscribed)
            break;
        struct tarn_impl_slot *slot = tarn_impl_slot_at(inputs[i].body_);
        tarn_core *core = slot->core;
        if (TARN_UNLIKELY_(!tarn_succeeded_plainly(slot)))
            break;
        if (TARN_LIKELY_(results))
            results[i] = core->result;
        else if (core->result.tag_)
            break;
        tarn_core_retire(slot, core);
    }
    return i;
}

// The outcome of a when_all, whose inputs before `from` have succeeded and been collected.
tarn_result tarn_conclude_all(const tarn_task *inputs, size_t from, size_t n, uint32_t waiter,
                              tarn_result *results);

// The result of the input `decider`. The others are forgotten, or passed over if they were let go.
// With `quietly`, they are the library's own, and no failure of theirs is reported.
tarn_result tarn_conclude_first(const tarn_task *inputs, size_t n, uint32_t waiter, size_t decider,
                                bool quietly);

#endif

#include "task/conclude.h"

// Gets the result of a finished input, and its name. False if it was let go, to run on.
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
    struct tarn_impl_slot *slot = tarn_impl_slot_at(input.body_);
    uint64_t state = tarn_slot_state(slot);
    if (waiter && ((state ^ input.body_) >> 32 || tarn_state_waiter(state) != waiter))
        return false;
    core = slot->core;
    if (core->result.error)
        *name = tarn_core_name(core);
    *result = tarn_core_collect_at(slot, state, core);
    return true;
}

// Whether a later input's failure takes the place of the outcome so far.
static bool outranks(tarn_result result, tarn_result outcome)
{
    return result.error &&
           (!outcome.error || (outcome.error == TARN_CANCELLED && result.error != TARN_CANCELLED));
}

// Adds an input to the `outcome` so far. `out` receives its result, or is NULL.
static tarn_result conclude_one(tarn_task input, uint32_t waiter, tarn_result *out,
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
        tarn_result_forget_any(result, name);
    return outcome;
}

tarn_result tarn_conclude_all(const tarn_task *inputs, size_t from, size_t n, uint32_t waiter,
                              tarn_result *results)
{
    tarn_result outcome = tarn_ok();
    for (size_t i = from; i < n; i++) {
        i += tarn_collect_plainly(inputs + i, n - i, waiter, results ? results + i : NULL);
        if (i < n)
            outcome = conclude_one(inputs[i], waiter, results ? results + i : NULL, outcome);
    }
    return outcome;
}

tarn_result tarn_conclude_first(const tarn_task *inputs, size_t n, uint32_t waiter, size_t decider,
                                bool quietly)
{
    tarn_result outcome = tarn_ok();
    // Backwards, so that items which losers give back to one channel keep their order.
    for (size_t i = n; i--;) {
        tarn_result result;
        const char *name;
        if (!collect_input(inputs[i], waiter, &result, &name))
            continue;
        if (i == decider)
            outcome = result;
        else if (!quietly)
            tarn_result_forget_any(result, name);
    }
    return outcome;
}

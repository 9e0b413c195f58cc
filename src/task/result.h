// A result's private tag, which says what it owns, and where a failure came from.
#ifndef TARN_TASK_RESULT_H
#define TARN_TASK_RESULT_H

#include <tarn/pool.h>
#include <tarn/task.h>

// The top bit is never set: in a task it is TARN_UNFINISHED_.
enum {
    TARN_TAG_LENT = 1 << 30,         // The bits below name a lender, such as a channel. Otherwise:
    TARN_TAG_LABEL = 1 << 14,        // times the registry position of the function that failed,
    TARN_TAG_DROPS = TARN_TAG_LABEL, // plus the index of a drop function.
};

// Takes back a lent value, given the tag's lower 30 bits. The layer that lends sets it first.
extern void (*_Atomic tarn_give_back)(uint32_t lender, tarn_value value);

// Whether forgetting it takes nothing: it is a success that owns nothing.
static inline bool tarn_result_is_plain(tarn_result result)
{
    return !tarn_impl_task_of(result).head_;
}

// The same error and value, owning nothing.
static inline tarn_result tarn_result_borrow(tarn_result result)
{
    result.tag_ = result.tag_ & TARN_TAG_LENT ? 0 : result.tag_ / TARN_TAG_LABEL * TARN_TAG_LABEL;
    return result;
}

// `result`, labelled with the pool of the function that is failing with it.
tarn_result tarn_result_label(tarn_result result, const tarn_pool *pool);

// For a result that nobody will receive: reports a failure, under its label or else `name`, and
// drops what it owns. No lock held.
void tarn_result_forget(tarn_result result, const char *name);

// The same, for one that is likely to need nothing.
static inline void tarn_result_forget_any(tarn_result result, const char *name)
{
    if (!tarn_result_is_plain(result))
        tarn_result_forget(result, name);
}

// Calls the unobserved handler. No lock held.
void tarn_report_unobserved(int error, tarn_value value, const char *name);

#endif

// Errors' names, and owned values.
#include "task/result.h"

#include "base/arith.h"
#include "base/lifecycle.h"

#include <stdatomic.h>
#include <string.h>

typedef void drop_function(void *p);

// A result has room for an index, not a pointer. This is a hash set that only grows; entry 0 means
// none. Relaxed: whatever carries a result to another thread orders its entry too.
static drop_function *_Atomic drop_functions[TARN_TAG_DROPS];

void (*_Atomic tarn_give_back)(uint32_t lender, tarn_value value);

const char *tarn_strerror(int error)
{
    switch (error) {
    case 0:
        return "success";
    case TARN_CANCELLED:
        return "cancelled";
    case TARN_TIMED_OUT:
        return "timed out";
    case TARN_STALE:
        return "stale: the task was consumed already";
    case TARN_BUSY:
        return "busy: the task has a waiter already";
    case TARN_PENDING:
        return "pending";
    case TARN_CLOSED:
        return "closed";
    case TARN_INVALID:
        return "invalid call or argument";
    case TARN_NO_MEMORY:
        return "no memory";
    default:
        // NOLINTNEXTLINE(concurrency-mt-unsafe): every libc that tarn runs on makes it safe.
        return error > 0 ? strerror(error) : "the program's own error";
    }
}

static uint32_t index_of_drop(drop_function *drop)
{
    uint32_t start = (uint32_t)((uint64_t)(uintptr_t)drop * TARN_SCATTER >> 40);
    for (uint32_t i = 0; i < TARN_TAG_DROPS; i++) {
        uint32_t index = (start + i) % TARN_TAG_DROPS;
        if (!index)
            continue;
        drop_function *found = atomic_load_explicit(&drop_functions[index], memory_order_relaxed);
        if (!found &&
            atomic_compare_exchange_strong_explicit(&drop_functions[index], &found, drop,
                                                    memory_order_relaxed, memory_order_relaxed))
            return index;
        if (found == drop)
            return index;
    }
    return 0;
}

tarn_result tarn_ok_owned(void *p, void (*drop)(void *p))
{
    tarn_result result = tarn_ok_ptr(p);
    if (!drop)
        return result;
    result.tag_ = index_of_drop(drop);
    if (result.tag_)
        return result;
    drop(p);
    return tarn_fail(TARN_NO_MEMORY);
}

void tarn_result_drop(tarn_result *result)
{
    if (!result || result->tag_ == tarn_result_borrow(*result).tag_)
        return;
    tarn_result owned = *result;
    *result = tarn_result_borrow(owned);
    result->value.i = 0;
    tarn_callback_begin();
    if (owned.tag_ & TARN_TAG_LENT)
        atomic_load_explicit(&tarn_give_back, memory_order_relaxed)(owned.tag_ % TARN_TAG_LENT,
                                                                    owned.value);
    else
        atomic_load_explicit(&drop_functions[owned.tag_ % TARN_TAG_DROPS],
                             memory_order_relaxed)(owned.value.ptr);
    tarn_callback_end();
}

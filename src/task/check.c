// Checked mode's pooled form of a task that was finished from the start. An inline one cannot tell
// whether it has been consumed.
#include "base/lifecycle.h"
#include "base/report.h"
#include "task/core.h"

#include <errno.h>

static const struct tarn_impl_ops finished_ops = {0};

// Under the name that reports give an inline task.
TARN_KIND(finished, tarn_core, "task", &finished_ops);

tarn_task tarn_impl_ready_checked(tarn_result result)
{
    // An exiting thread has no loop, which consuming a pooled task may need.
    if (!tarn_settings_get().check || result.error == TARN_NO_MEMORY || tarn_thread_exiting)
        return tarn_impl_task_of(result);
    int saved = errno;
    tarn_core *core = finished_new();
    errno = saved;
    if (!core)
        return tarn_impl_task_of(result);
    core->result = result;
    uint64_t id = core->id |= TARN_WAS_INLINE;
    // A plain store: nobody else writes an idle slot.
    TARN_STORE_RELEASE_(&tarn_impl_slot_at(id)->state,
                        (id & TARN_GENERATION) | tarn_stage_of(result));
    return tarn_task_named(id);
}

void tarn_report_consumed_twice(void)
{
    tarn_report_misuse(TARN_MISUSE_CONSUMED_TWICE, finished_kind.declared.name,
                       "one that was finished from the start was consumed twice");
}

#ifndef HTTP_SERVER_WITHIN_H
#define HTTP_SERVER_WITHIN_H

#include <tarn/task.h>

// tarn_timeout for a task that finishes on this thread. If there is no memory for the timer, the
// task is cancelled: it borrows from its waiter, so it must not run on alone.
static inline tarn_task within(tarn_task task, int64_t ns)
{
    if (tarn_done(task))
        return task;
    tarn_task timed = tarn_timeout(task, ns > 0 ? ns : 1);
    if (!tarn_done(timed))
        return timed;
    tarn_cancel(task);
    return task;
}

#endif

// tarn_wait: driving the loop until one task has finished.
#include "task/wait.h"

#include "task/moment.h"
#include "task/peek.h"
#include "task/turn.h"

TARN_PER_THREAD_ void (*tarn_on_blocking_)(bool blocked);

enum { MOST_TURNS_UNTESTED = 64 };

// Only the waiting thread touches it, so no other can still be doing so when its stack dies.
struct awaited {
    bool done;
    tarn_result result;
};

static void end_wait(tarn_result result, void *awaited)
{
    *(struct awaited *)awaited = (struct awaited){true, result};
}

static tarn_result wait_for(tarn_loop *loop, tarn_task task)
{
    struct awaited awaited = {0};
    int error = tarn_then(task, end_wait, &awaited);
    if (error)
        return tarn_fail(error);
    for (unsigned turns = 1; !awaited.done; turns++) {
        int64_t due = tarn_turn(loop, false);
        if (awaited.done)
            break;
        // The test below holds each task that it meets, which gets in the way of their producers.
        if (tarn_inbox_linger(loop, &due) && turns % MOST_TURNS_UNTESTED)
            continue;
        // Before each sleep: the task may come to need a tick at any of its awaits.
        if (tarn_needs_tick(task, 0) &&
            tarn_resubscribe(task.body_, tarn_impl_thread.waiter, TARN_NO_WAITER)) {
            loop->waiters--;
            return tarn_fail(TARN_INVALID);
        }
        if (!awaited.done)
            tarn_turn_sleep(loop, due);
    }
    return awaited.result;
}

tarn_result tarn_wait(tarn_task task)
{
    if (tarn_impl_thread.depth)
        return tarn_fail(TARN_INVALID);
    if (tarn_done(task))
        return tarn_take(task);
    tarn_loop *loop = tarn_loop_get();
    if (!loop)
        return tarn_fail(tarn_loop_refusal());
    if (tarn_moment_is_on(task, loop) && tarn_moment_clock(task) != TARN_POLLS)
        return tarn_fail(TARN_INVALID);
    if (tarn_on_blocking)
        tarn_on_blocking(true);
    tarn_result result = wait_for(loop, task);
    if (tarn_on_blocking)
        tarn_on_blocking(false);
    return result;
}

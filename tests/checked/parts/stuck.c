// A program with something of everything for gdb to print, by the time that it calls stop_here.
#include <errno.h>
#include <tarn/tarn.h>

// Globals, so that optimisation leaves them.
tarn_pool *pool;
tarn_result success, failure, timed_out;
tarn_promise reply;
tarn_task ready, stale, moment, failed, outer, inner, walker, joining;

static TARN_ASYNC(fetch)
{
    TARN_BEGIN();
    TARN_TRY(tarn_promise_task(reply)); // fetch
    TARN_END;
}

static TARN_ASYNC(load)
{
    TARN_BEGIN();
    TARN_TRY(tarn_timeout(inner = fetch(), TARN_SECONDS(1000))); // load
    TARN_END;
}

static TARN_ASYNC(walk)
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame()); // walk
    TARN_END;
}

__attribute__((noinline)) static void stop_here(void)
{
    __asm__ volatile("" ::: "memory");
}

int main(void)
{
    pool = tarn_pool_create(&(tarn_pool_options){.name = "red\x1b[31m", .size = 24});
    void *objects[200];
    tarn_pool_get_many(pool, objects, 200);
    tarn_pool_put_many(pool, objects, 197);

    // So that some tasks below have slots past the first chunk.
    static tarn_promise fillers[20000];
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++)
        fillers[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++) {
        tarn_promise_complete(fillers[i], tarn_ok());
        tarn_forget(tarn_promise_task(fillers[i]));
    }

    success = tarn_ok_int(7);
    failure = tarn_fail(EIO);
    timed_out = tarn_fail(TARN_TIMED_OUT);
    ready = tarn_ready(success);
    moment = tarn_next_frame();

    reply = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    tarn_promise_complete(reply, success);
    tarn_forget(stale = tarn_promise_task(reply));
    reply = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    tarn_promise_complete(reply, failure);
    failed = tarn_promise_task(reply);

    reply = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    tarn_forget(outer = load());
    tarn_group *group = tarn_group_create(NULL);
    int error = tarn_group_add(group, walker = walk(), NULL);
    joining = tarn_group_join(group);
    stop_here();
    return error;
}

// A program to watch, with a pool in each condition and one stuck task in a crowd. It reads
// commands until its input ends: 's' blocks its loop until the next one.
//
// Its argument is the size of the crowd. With "metrics" after that, it prints those instead; and
// with "start", why its tracker cannot start.
#define CHECK_NO_MAIN
#include "check.h"
#include "support/tracking.h"

#include <poll.h>
#include <unistd.h>

enum { BURST = 40 };

static bool block;

static TARN_ASYNC(walk, (bool, lost))
{
    TARN_BEGIN();
    TARN_TRY(lost ? tarn_promise_task(tarn_promise_create(TARN_CANCEL_AT_ONCE))
                  : tarn_next_phase(0));
    TARN_END;
}

static TARN_ASYNC(wander, (bool, lost))
{
    TARN_BEGIN();
    TARN_TRY(walk(lost));
    TARN_END;
}

static TARN_ASYNC(think)
{
    TARN_BEGIN();
    for (;;) {
        TARN_TRY(tarn_next_frame());
        if (block)
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
    }
    TARN_END;
}

static tarn_pool *pool_named(const char *name, size_t size, size_t max_idle, tarn_trim_policy trim)
{
    return tarn_pool_create(
        &(tarn_pool_options){.name = name, .size = size, .max_idle = max_idle, .trim = trim});
}

static void use(tarn_pool *pool)
{
    void *objects[BURST];
    tarn_pool_put_many(pool, objects, tarn_pool_get_many(pool, objects, BURST));
}

int main(int argc, char **argv)
{
    CHECK_GE(argc, 2);
    tarn_pool *steady = pool_named("steady", 64, 0, TARN_TRIM_NEVER);
    tarn_pool *cramped = pool_named("cramped", 64, 4, TARN_TRIM_NEVER);
    tarn_pool *drip = pool_named("drip", 16, 0, TARN_TRIM_NEVER);
    tarn_pool *ebb = pool_named("ebb", 64, 0, TARN_TRIM_GENERATIONAL);
    for (int twice = 0; twice < 2; twice++)
        use(pool_named(HOSTILE_NAME, 8, 0, TARN_TRIM_NEVER));
    if (argc > 2 && strcmp(argv[2], "start") == 0) {
        puts(tarn_tracker_start() ? "started" : tarn_last_error());
        return 0;
    }
    for (long i = 0, crowd = strtol(argv[1], NULL, 10); i < crowd; i++)
        tarn_forget(wander(i == crowd / 3));
    tarn_forget(think());
    if (argc > 2)
        return !tarn_snapshot_print(NULL, TARN_FORMAT_PROMETHEUS, stdout);

    puts("ready");
    fflush(stdout);
    for (char command = 0;; block = command == 's') {
        use(steady);
        use(cramped);
        CHECK(tarn_pool_get(drip));
        use(ebb);
        tarn_pool_clear(ebb);
        tarn_tick();
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 10) > 0 &&
            read(STDIN_FILENO, &command, 1) < 1)
            _exit(0); // Past the leak checker.
    }
}

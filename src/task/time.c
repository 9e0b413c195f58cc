// A loop's two kinds of time: its clock's, and the game's.
#include "base/arith.h"
#include "base/os.h"
#include "task/autotrim.h"
#include "task/loop.h"

#include <float.h>

int64_t tarn_loop_game_time(const tarn_loop *loop, int64_t now)
{
    // One product from the last change of scale, so that rounding never adds up over ticks.
    int64_t passed = tarn_between(loop->real_anchor, now);
    if (loop->scale != 1) {
        double scaled = passed > 0 ? (double)passed * loop->scale : 0;
        passed = scaled < 0x1p63 ? (int64_t)scaled : INT64_MAX;
    }
    return tarn_later(loop->game_anchor, passed);
}

// Game time goes on from where it is at `before`, with the clock now reading `after`.
static void anchor(tarn_loop *loop, int64_t before, int64_t after)
{
    loop->game_anchor = tarn_loop_game_time(loop, before);
    loop->real_anchor = after;
}

void tarn_loop_reset_time(tarn_loop *loop)
{
    TARN_SHOW(loop->now, NULL);
    loop->scale = 1;
    loop->game_anchor = 0;
    loop->real_anchor = tarn_loop_now(loop);
    loop->trim =
        (struct tarn_trim_schedule){.checks = tarn_trim_checks(), .since = loop->real_anchor};
}

int tarn_set_clock(int64_t (*now)(void *ctx), void *ctx)
{
    tarn_loop *loop = tarn_loop_get();
    if (!loop)
        return tarn_loop_refusal();
    int64_t before = tarn_loop_now(loop);
    TARN_SHOW(loop->now, now);
    loop->now_ctx = ctx;
    int64_t after = tarn_loop_now(loop);
    anchor(loop, before, after);
    struct tarn_heap *timers = &loop->clocks[TARN_REAL_TIME].timers;
    tarn_heap_rebase(timers, before, after);
    loop->trim.since = after;
    loop->promised = TARN_FOREVER;
    tarn_loop_remind(loop, tarn_heap_earliest(timers));
    return 0;
}

int tarn_set_time_scale(double scale)
{
    if (!(scale >= 0 && scale <= DBL_MAX))
        return TARN_INVALID;
    tarn_loop *loop = tarn_loop_get();
    if (!loop)
        return tarn_loop_refusal();
    if (scale != loop->scale) {
        int64_t now = tarn_loop_now(loop);
        anchor(loop, now, now);
        loop->scale = scale;
    }
    return 0;
}

int64_t tarn_now(void)
{
    tarn_loop *loop = tarn_impl_thread.loop;
    return loop ? tarn_loop_now(loop) : tarn_os_now();
}

int64_t tarn_game_now(void)
{
    tarn_loop *loop = tarn_loop_get();
    return loop ? tarn_loop_game_time(loop, tarn_loop_now(loop)) : 0;
}

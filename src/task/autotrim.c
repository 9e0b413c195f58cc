#include "task/autotrim.h"

#include "base/arith.h"
#include "base/os.h"
#include "pool/trim.h"

// What one poll or tick spends on a check, give or take a step.
enum { SLICE_NS = 100000 };

// Relaxed, apart from `sweeper`, which guards `sweep`: the rest only decide when to look.
static _Atomic uint64_t checks_begun;
static atomic_bool any_ticked; // Some loop has, since a poll last found a check due.
static atomic_bool sweeping;
static atomic_bool sweeper;
static struct tarn_sweep sweep;

uint64_t tarn_trim_checks(void)
{
    return atomic_load_explicit(&checks_begun, memory_order_relaxed);
}

void tarn_trim_abandon(void)
{
    atomic_store_explicit(&sweeping, false, memory_order_relaxed);
    atomic_store_explicit(&sweeper, false, memory_order_relaxed);
    atomic_store_explicit(&any_ticked, false, memory_order_relaxed);
}

static bool is_sweeping(void)
{
    return atomic_load_explicit(&sweeping, memory_order_relaxed);
}

static bool is_due(struct tarn_trim_schedule *schedule, const tarn_settings *settings, int64_t now,
                   bool tick)
{
    if (tick) {
        if (!atomic_load_explicit(&any_ticked, memory_order_relaxed))
            atomic_store_explicit(&any_ticked, true, memory_order_relaxed);
        schedule->since = now;
        return ++schedule->ticks >= settings->trim_ticks;
    }
    if (now < tarn_later(schedule->since, settings->trim_interval))
        return false;
    // A loop that has ticked itself knows that it was a whole interval ago.
    bool others_tick =
        atomic_exchange_explicit(&any_ticked, false, memory_order_relaxed) && !schedule->ticks;
    schedule->since = now;
    return !others_tick;
}

// Runs one slice, first beginning a check if none has begun since `schedule` saw one.
static void run_slice(struct tarn_trim_schedule *schedule, bool begin)
{
    if (atomic_exchange_explicit(&sweeper, true, memory_order_acquire))
        return;
    if (begin && !is_sweeping() && schedule->checks == tarn_trim_checks()) {
        atomic_store_explicit(&checks_begun, ++schedule->checks, memory_order_relaxed);
        atomic_store_explicit(&sweeping, true, memory_order_relaxed);
        schedule->ticks = 0;
        sweep = (struct tarn_sweep){0};
    }
    if (is_sweeping()) {
        tarn_sweep_run(&sweep, tarn_os_now() + SLICE_NS);
        atomic_store_explicit(&sweeping, sweep.stage != TARN_SWEEP_DONE, memory_order_relaxed);
    }
    atomic_store_explicit(&sweeper, false, memory_order_release);
}

int64_t tarn_trim_if_due(tarn_loop *loop, int64_t now, bool tick)
{
    struct tarn_trim_schedule *schedule = &loop->trim;
    if (schedule->checks != tarn_trim_checks())
        *schedule = (struct tarn_trim_schedule){.checks = tarn_trim_checks(), .since = now};
    tarn_settings settings = tarn_settings_get();
    bool due = is_due(schedule, &settings, now, tick);
    if (due || is_sweeping())
        run_slice(schedule, due);
    // Whichever loop is in a slice will come back for the next.
    if (is_sweeping() && !atomic_load_explicit(&sweeper, memory_order_relaxed))
        return now;
    return tarn_trim_worthwhile() ? tarn_later(schedule->since, settings.trim_interval)
                                  : TARN_FOREVER;
}

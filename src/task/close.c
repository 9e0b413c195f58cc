// A loop keeps no list of its tasks, which every await would pay for. Closing is rare, so it scans
// the slots instead.
#include "task/close.h"

#include "base/arith.h"
#include "base/os.h"
#include "task/autotrim.h"
#include "task/park.h"
#include "task/peek.h"
#include "task/turn.h"

// The time between the ticks that cleanup is given.
enum { CLEANUP_TICK_NS = 1000000, DEEPEST_COMBINATOR = 64 };

// What a scan has found out about one task.
struct finding {
    const char *name;
    bool homed; // An unfinished function or timer of this loop.
    bool function;
    bool callback; // A tarn_then on this loop is waiting for it.
};

static void look_at(const tarn_core *core, uint64_t id, uint64_t state, void *ctx)
{
    struct finding *finding = ctx;
    uint32_t here = tarn_impl_thread.waiter;
    // This loop's own subscription keeps an object in place as well as a hold does.
    bool subscribed = here && tarn_state_waiter(state) == here;
    if (subscribed)
        core = tarn_impl_slot_at(id)->core;
    *finding = (struct finding){.name = core ? tarn_core_name(core) : "task"};
    if (!core || tarn_state_finished(state))
        return;
    finding->homed = core->kind->ops->bound && core->home == here;
    finding->function = core->kind->ops == &tarn_impl_frame_ops;
    finding->callback = subscribed && !core->wakes_frame;
}

// Whether a waiter on this loop depends on the task, perhaps through combinators. It is then for
// that waiter to pass a cancel on, or to shield its cleanup.
static bool awaited_here(uint64_t state)
{
    for (int i = 0; i < DEEPEST_COMBINATOR && tarn_state_waiter(state) >= TARN_FIRST_SLOT; i++) {
        if (tarn_state_waiter(state) == tarn_impl_thread.waiter)
            return true;
        state = tarn_slot_state(tarn_impl_slot_at(tarn_state_waiter(state)));
    }
    return false;
}

static void cancel_root(const tarn_core *core, uint64_t id, uint64_t state, void *ctx)
{
    (void)core;
    const struct finding *finding = ctx;
    if (finding->callback || (finding->homed && !awaited_here(state)))
        tarn_cancel(tarn_task_named(id));
}

static void report_left(const tarn_core *core, uint64_t id, uint64_t state, void *ctx)
{
    (void)core, (void)id, (void)state;
    const struct finding *finding = ctx;
    if (finding->callback || (finding->homed && finding->function))
        tarn_report_unobserved(TARN_PENDING, tarn_ok().value, finding->name);
}

// Continuations wait until the end, or the scan would meet the cleanup that they start.
static void scan(tarn_task_visitor *act)
{
    struct finding finding;
    tarn_impl_enter();
    tarn_tasks_scan(look_at, act, &finding);
    tarn_impl_leave();
}

// One poll, with the tick and phases that something waits for. Returns the time until the next.
static int64_t cleanup_turn(tarn_loop *loop)
{
    struct tarn_clock *clocks = loop->clocks;
    int64_t due = tarn_turn(loop, tarn_clock_awaited(&clocks[TARN_TICKS]) ||
                                      tarn_clock_awaited(&clocks[TARN_GAME_TIME]));
    for (unsigned phase = 0; phase < TARN_PHASES; phase++) {
        if (tarn_clock_awaited(&clocks[TARN_FIRST_PHASE + phase])) {
            tarn_run_phase(phase);
            due = tarn_sooner(due, CLEANUP_TICK_NS);
        }
    }
    bool ticks =
        tarn_clock_awaited(&clocks[TARN_TICKS]) || tarn_clock_awaited(&clocks[TARN_GAME_TIME]);
    return ticks ? tarn_sooner(due, CLEANUP_TICK_NS) : due;
}

static void wind_down(tarn_loop *loop, int64_t ns)
{
    // By both clocks: an injected one may have stopped with the game.
    int64_t loop_end = tarn_later(tarn_loop_now(loop), ns);
    int64_t real_end = tarn_later(tarn_os_now(), ns);
    if (tarn_loop_pending())
        scan(cancel_root);
    for (;;) {
        int64_t due = cleanup_turn(loop);
        int64_t left = tarn_sooner(tarn_between(tarn_loop_now(loop), loop_end),
                                   tarn_between(tarn_os_now(), real_end));
        if (!loop->waiters || left <= 0)
            break;
        tarn_turn_sleep(loop, tarn_sooner(due, left));
    }
    for (size_t i = 0; i < TARN_CLOCKS; i++)
        tarn_heap_shed(&loop->clocks[i].timers);
}

size_t tarn_loop_close(int64_t ns)
{
    if (!tarn_impl_thread.loop)
        return 0;
    tarn_loop *loop = tarn_loop_to_drive("tarn_loop_close");
    if (!loop)
        return tarn_loop_waiters(tarn_impl_thread.loop);
    wind_down(loop, ns);
    if (loop->waiters)
        scan(report_left);
    return loop->waiters;
}

static void report_unconsumed(const tarn_core *core, uint64_t id, uint64_t state, void *ctx)
{
    (void)core;
    const struct finding *finding = ctx;
    tarn_result result = tarn_state_waiter(state) ? tarn_ok() : tarn_take(tarn_task_named(id));
    if (result.error && result.error != TARN_CANCELLED && result.error != TARN_PENDING) {
        tarn_result_forget(result, finding->name);
    } else {
        tarn_report_unobserved(TARN_PENDING, tarn_ok().value, finding->name);
        tarn_result_drop(&result);
    }
}

size_t tarn_tasks_shutdown(void)
{
    if (tarn_impl_thread.loop)
        wind_down(tarn_impl_thread.loop, 0);
    scan(report_unconsumed);
    tarn_trim_abandon();
    return 0;
}

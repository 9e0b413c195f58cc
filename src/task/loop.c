// A loop's life: its first use, its thread's exit, fork and shutdown.
#include "task/loop.h"

#include "base/lifecycle.h"
#include "base/os.h"
#include "task/autotrim.h"
#include "task/close.h"
#include "task/moment.h"
#include "task/park.h"
#include "task/ready.h"
#include "task/survey.h"
#include "task/timer.h"

// Under the control lock.
static tarn_loop *newest_loop;
static tarn_loop *vacant_loops;

static void notify_loop(tarn_core *loop, tarn_core *input)
{
    tarn_loop_post((tarn_loop *)(void *)loop, tarn_message(input, TARN_DELIVER));
}

static const struct tarn_impl_ops loop_ops = {.notify = notify_loop};
static tarn_kind loop_kind = {.declared.name = "loop", .ops = &loop_ops};

static tarn_loop *new_loop(void)
{
    tarn_loop *loop = TARN_NEW(tarn_loop);
    if (!loop || !tarn_slot_acquire(&loop->slots, &loop->core)) {
        TARN_DELETE(tarn_loop, loop);
        return NULL;
    }
    loop->core.kind = &loop_kind;
    for (size_t i = 0; i < TARN_CLOCKS; i++) {
        loop->clocks[i].due = &loop->clocks[i].parked;
        tarn_list_init(&loop->clocks[i].parked);
    }
    tarn_lock();
    loop->older = newest_loop;
    newest_loop = loop;
    tarn_unlock();
    return loop;
}

// Control lock held.
static tarn_loop *reuse_loop(void)
{
    tarn_loop *loop = vacant_loops;
    // Release: a caller who is counted after this sees that the old thread has gone.
    uint32_t none = 0;
    if (!loop || !atomic_compare_exchange_strong_explicit(
                     &loop->callers, &none, 0, memory_order_acq_rel, memory_order_relaxed))
        return NULL;
    uintptr_t closed = TARN_INBOX_CLOSED;
    // A late poster may have adopted it just now.
    if (!atomic_compare_exchange_strong_explicit(&loop->inbox, &closed, 0, memory_order_acquire,
                                                 memory_order_relaxed))
        return NULL;
    vacant_loops = loop->next_vacant;
    loop->vacant = false;
    return loop;
}

void tarn_loop_vacate(tarn_loop *loop)
{
    tarn_lock();
    if (!loop->vacant && !tarn_impl_worn_out(loop->core.id)) {
        loop->vacant = true;
        loop->next_vacant = vacant_loops;
        vacant_loops = loop;
    }
    tarn_unlock();
}

tarn_loop *tarn_loop_make(void)
{
    tarn_tasks_start();
    tarn_lock();
    bool watched = tarn_thread_watch();
    tarn_loop *loop = watched ? reuse_loop() : NULL;
    tarn_unlock();
    if (watched && !loop)
        loop = new_loop();
    if (!loop)
        return NULL;

    loop->closed = false;
    TARN_SHOW(loop->turning, false);
    loop->yielded = 0;
    loop->promised = TARN_FOREVER;
    loop->moment_head = tarn_moment_head(loop->core.id);
    tarn_loop_reset_time(loop);
    tarn_moment_note_tick(loop);
    tarn_impl_thread.waiters = &loop->waiters;
    tarn_lock();
    loop->thread = &tarn_impl_thread;
    loop->thread_id = tarn_os_thread_id();
    tarn_impl_thread.loop = loop;
    tarn_impl_thread.waiter = (uint32_t)loop->core.id;
    tarn_unlock();
    return loop;
}

tarn_loop *tarn_loop_newest(void)
{
    return newest_loop;
}

int tarn_loop_refusal(void)
{
    return tarn_thread_exiting ? TARN_CLOSED : TARN_NO_MEMORY;
}

tarn_loop_id tarn_loop_current(void)
{
    tarn_loop *loop = tarn_loop_get();
    return (tarn_loop_id){loop ? loop->core.id : 0};
}

tarn_loop *tarn_loop_find(uint64_t id)
{
    struct tarn_impl_slot *slot = (uint32_t)id >= TARN_FIRST_SLOT ? tarn_impl_slot_find(id) : NULL;
    return slot && tarn_slot_state(slot) == (id & TARN_GENERATION) ? tarn_loop_at(id) : NULL;
}

bool tarn_loop_post_to(uint64_t id, uintptr_t message)
{
    tarn_loop *loop = tarn_loop_find(id);
    if (!loop)
        return false;
    atomic_fetch_add_explicit(&loop->callers, 1, memory_order_acquire);
    bool lives = tarn_loop_find(id) != NULL;
    if (lives)
        tarn_loop_post(loop, message);
    atomic_fetch_sub_explicit(&loop->callers, 1, memory_order_release);
    return lives;
}

bool tarn_loop_post_home(const tarn_core *core, uintptr_t message)
{
    tarn_loop *loop = tarn_loop_at(core->home);
    atomic_fetch_add_explicit(&loop->callers, 1, memory_order_acquire);
    // A loop is not vacated before its bound tasks have finished.
    bool pending = tarn_is_pending(core->id);
    if (pending)
        tarn_loop_post(loop, message);
    atomic_fetch_sub_explicit(&loop->callers, 1, memory_order_release);
    return pending;
}

// Control lock held.
static void disown(tarn_loop *loop)
{
    loop->thread = NULL;
    loop->core.id += TARN_GENERATION_ONE;
    TARN_STORE_RELEASE_(&tarn_impl_slot_at(loop->core.id)->state, loop->core.id & TARN_GENERATION);
}

static void forget_loop(struct tarn_impl_thread_state *thread)
{
    thread->loop = NULL;
    thread->waiter = 0;
}

static void loop_thread_exit(void)
{
    struct tarn_impl_thread_state *thread = &tarn_impl_thread;
    // It may have exited from inside a task.
    thread->depth = 0;
    thread->nesting = 0;
    tarn_lock();
    tarn_loop *loop = thread->loop;
    if (loop)
        disown(loop);
    tarn_unlock();
    if (!loop)
        return;

    tarn_loop_set_wake(loop, NULL, NULL);
    loop->closed = true;
    tarn_impl_enter();
    tarn_ready_run();
    forget_loop(thread);
    for (size_t i = 0; i < TARN_CLOCKS; i++) {
        tarn_timers_close(&loop->clocks[i]);
        tarn_frames_close(loop, &loop->clocks[i]);
    }
    tarn_slot_stash_return(&loop->slots);
    tarn_inbox_close(loop);
    tarn_impl_leave();
}

// Other threads may have been anywhere in their loops, so those are never run or reused. Their
// inboxes stay open, and nobody reads them.
static void loops_after_fork(void)
{
    tarn_trim_abandon();
    if (tarn_impl_thread.loop)
        tarn_impl_thread.loop->thread_id = tarn_os_thread_id();
    for (tarn_loop *loop = newest_loop; loop; loop = loop->older) {
        if (loop->thread && loop->thread != &tarn_impl_thread) {
            disown(loop);
            loop->wake = NULL;
        }
        tarn_loop_wake_after_fork(loop);
        atomic_store_explicit(&loop->callers, 0, memory_order_relaxed);
    }
}

static bool inside_task(void)
{
    return tarn_impl_thread.depth != 0;
}

// After the pools, which hold every slot but the loops' own.
static size_t free_loops_and_slots(void)
{
    tarn_lock();
    size_t slots = 0;
    for (tarn_loop *loop = newest_loop; loop; loop = loop->older)
        slots += 1 + loop->slots.count;
    if (slots == tarn_slots_taken()) {
        tarn_slots_free();
        for (tarn_loop *loop; (loop = newest_loop);) {
            newest_loop = loop->older;
            if (loop->thread)
                forget_loop(loop->thread);
            TARN_DELETE(tarn_loop, loop);
        }
        vacant_loops = NULL;
    }
    tarn_unlock();
    return 0;
}

void tarn_tasks_start(void)
{
    static const struct tarn_layer below_pools = {
        .id = TARN_LAYER_SLOTS,
        // Once the thread's caches are unbound: a function that finds a frame in one has a loop.
        .thread_exit = loop_thread_exit,
        .shutdown = free_loops_and_slots,
    };
    static const struct tarn_layer above_pools = {
        .id = TARN_LAYER_TASK,
        .fork_child = loops_after_fork,
        .busy = inside_task,
        .shutdown = tarn_tasks_shutdown,
        .survey = &tarn_task_survey,
    };
    tarn_layer_start(&below_pools);
    tarn_layer_start(&above_pools);
}

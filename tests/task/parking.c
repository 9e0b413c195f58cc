// Crowds of functions that wait for ticks, start others, wait for something else and cancel each
// other, against a plain queue of who should run next.
#include "check.h"
#include "support/random.h"
#include "support/tasks.h"

enum { MOST_SCRIPTS = 1 << 17 };

static struct script {
    tarn_task task;
    bool cancelled;
    int awaited_at; // The tick during which it last began to wait for one, or -1.
} scripts[MOST_SCRIPTS];

static size_t started, queue[MOST_SCRIPTS], queue_first, queue_end;
static int ticks;
static uint64_t seed;

static void start_script(void);

static void join_queue(size_t me)
{
    scripts[me].awaited_at = ticks;
    queue[queue_end++ % MOST_SCRIPTS] = me;
}

// Those that a cancel has taken off the queue are passed over.
static size_t next_in_queue(void)
{
    while (queue_first < queue_end && scripts[queue[queue_first % MOST_SCRIPTS]].awaited_at < 0)
        queue_first++;
    return queue_first < queue_end ? queue[queue_first % MOST_SCRIPTS] : SIZE_MAX;
}

static void leave_queue(size_t me)
{
    CHECK_EQ(next_in_queue(), me);
    CHECK_EQ(scripts[me].awaited_at, ticks - 1);
    queue_first++;
}

static void cancel_any(void)
{
    struct script *victim = &scripts[random_below(&seed, started)];
    // One whose tick has come still gets it.
    if (tarn_cancel(victim->task) && victim->awaited_at == ticks)
        victim->awaited_at = -1;
    victim->cancelled = true;
}

static TARN_ASYNC(run_script, (size_t, me))
{
    TARN_BEGIN(uint64_t deed;);
    while (!scripts[me].cancelled) {
        join_queue(me);
        TARN_TRY(tarn_next_frame());
        leave_queue(me);
        self->deed = random_below(&seed, 16);
        if (self->deed == 0)
            break;
        if (self->deed <= 2)
            start_script();
        else if (self->deed == 3)
            cancel_any();
        else if (self->deed == 4)
            TARN_TRY(finished(tarn_ok()));
    }
    TARN_END;
}

static void start_script(void)
{
    size_t me = started++;
    CHECK(started < MOST_SCRIPTS);
    scripts[me] = (struct script){0};
    tarn_forget(scripts[me].task = run_script(me));
}

static void run_crowd(size_t size, int last_tick)
{
    seed = size;
    started = queue_first = queue_end = 0;
    ticks = 0;
    while (started < size)
        start_script();
    while (ticks < last_tick) {
        ticks++;
        tarn_tick();
        size_t next = next_in_queue();
        CHECK(next != SIZE_MAX && scripts[next].awaited_at == ticks);
    }
    CHECK_EQ(tarn_loop_close(0), 0);
}

TASK_TEST(a_small_crowd_runs_in_the_order_of_its_awaits)
{
    run_crowd(100, 60);
}

// Large enough that the loop looks ahead along its list.
TASK_TEST(a_large_crowd_does_too)
{
    run_crowd(20000, 6);
}

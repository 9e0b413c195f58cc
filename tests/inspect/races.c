// Snapshots while other threads start, finish, cancel and trim tasks, and come and go themselves.
// The sanitizers judge much of this.
#include "check.h"
#include "support/tasks.h"
#include "support/tracking.h"

#include <stdatomic.h>

enum { SNAPSHOTS = 500, ROUNDS = 100, WORKERS = 2 };

static atomic_bool finished_looking;
static atomic_size_t rounds;

static TARN_ASYNC(script, (tarn_task, last))
{
    TARN_BEGIN(int i;);
    for (; self->i < 3; self->i++)
        TARN_AWAIT(tarn_next_frame());
    TARN_TRY(last);
    TARN_END;
}

static void note_thread(tarn_result result, void *owner)
{
    (void)result;
    CHECK(pthread_equal(pthread_self(), *(pthread_t *)owner));
}

static void one_round(void *unused)
{
    (void)unused;
    pthread_t self = pthread_self();
    pledge pledges[WRAPPERS];
    for (int repeat = 0; repeat < 4; repeat++) {
        tarn_group *group = tarn_group_create(&(tarn_group_options){0});
        for (size_t way = 0; way < WRAPPERS; way++) {
            pledges[way] = pledge_make();
            tarn_task task = tarn_timeout(wrap(way, pledges[way].task), TARN_SECONDS(1000));
            CHECK_EQ(tarn_group_add(group, script(task), NULL), 0);
        }
        tarn_task joined = tarn_group_join(group);
        // It would run on the snapshot's thread, if that ever carried out a cancel.
        tarn_task lone = pledge_make().task;
        CHECK_EQ(tarn_then_inline(lone, note_thread, &self), 0);
        for (int i = 0; i < 3; i++)
            tarn_tick();
        CHECK(tarn_cancel(lone));
        for (size_t way = 0; way < WRAPPERS; way++)
            pledge_keep(pledges[way], 0);
        CHECK_ERROR(joined, 0);
        tarn_group_close(group, NULL, NULL);
    }
    tarn_trim_all();
}

static void churn(void *unused)
{
    while (!atomic_load_explicit(&finished_looking, memory_order_relaxed)) {
        on_new_thread(one_round, unused);
        atomic_fetch_add_explicit(&rounds, 1, memory_order_relaxed);
    }
}

static void look_while_threads_work(void)
{
    atomic_store_explicit(&finished_looking, false, memory_order_relaxed);
    atomic_store_explicit(&rounds, 0, memory_order_relaxed);
#ifdef __linux__
    home_enter();
    CHECK(tarn_tracker_start());
#endif
    actor *workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        actor_begin(workers[i] = actor_start(), churn, NULL);
    for (size_t busy = 0;
         busy < SNAPSHOTS || atomic_load_explicit(&rounds, memory_order_relaxed) < ROUNDS;) {
        tarn_snapshot *snapshot = tarn_snapshot_take();
        CHECK(snapshot);
        check_tree(snapshot);
        busy += snapshot->task_count != 0;
        tarn_snapshot_free(snapshot);
    }
    atomic_store_explicit(&finished_looking, true, memory_order_relaxed);
    for (size_t i = 0; i < WORKERS; i++)
        actor_stop(workers[i]);
#ifdef __linux__
    tarn_tracker_stop();
    home_leave();
#endif
}

TEST(objects_are_freed_under_a_snapshot)
{
    CHECK(tarn_settings_parse("TARN_MAX_IDLE", "2"));
    look_while_threads_work();
}

TEST(objects_are_checked_and_poisoned_under_a_snapshot)
{
    CHECK(tarn_settings_parse("TARN_CHECK", "on"));
    look_while_threads_work();
}

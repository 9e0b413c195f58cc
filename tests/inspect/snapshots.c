// What a snapshot says of a program at rest.
#include "check.h"
#include "support/tasks.h"
#include "support/tracking.h"

#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define gettid GetCurrentThreadId
#endif

static tarn_snapshot *take(void)
{
    tarn_snapshot *snapshot = tarn_snapshot_take();
    CHECK(snapshot);
    check_tree(snapshot);
    return snapshot;
}

static void end(tarn_task task)
{
    CHECK(tarn_cancel(task));
    CHECK_ERROR(task, TARN_CANCELLED);
}

TEST(an_unused_library_has_nothing_to_show)
{
    tarn_snapshot *snapshot = take();
    CHECK_EQ(snapshot->pool_count + snapshot->loop_count + snapshot->task_count, 0);
    CHECK_EQ(snapshot->process, getpid());
    CHECK_EQ(snapshot->settings.start_ceiling, tarn_settings_get().start_ceiling);
    CHECK_EQ(tarn_shutdown(), 1); // The snapshot.
    tarn_snapshot_free(snapshot);
}

TEST(it_outlives_its_pools)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = HOSTILE_NAME, .size = 32});
    burst(pool, 5);
    void *object = tarn_pool_get(pool);
    tarn_snapshot *snapshot = take();
    tarn_pool_put(pool, object);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(snapshot->pool_count, 1);
    CHECK_STR(snapshot->pools[0].name, HOSTILE_NAME);
    CHECK_EQ(snapshot->pools[0].in_use, 1);
    CHECK_EQ(snapshot->pools[0].idle + 1, snapshot->pools[0].created);
    tarn_snapshot_free(snapshot);
}

enum { SECOND_AWAIT = __LINE__ + 5 };
static TARN_ASYNC(outer, (tarn_task, inner))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    TARN_TRY(inner);
    TARN_END;
}

TASK_TEST(a_function_shows_where_it_waits_and_for_what)
{
    tarn_task task = outer(pledge_make().task);
    tarn_snapshot *snapshot = take();
    const tarn_stack_info *stack = stack_named(snapshot, "outer");
    CHECK_STR(stack->file, __FILE__);
    CHECK_EQ(stack->line, SECOND_AWAIT - 1);
    CHECK_STR(stack->waits_for, "tick");
    CHECK_STR(stack->awaited_by, "nobody yet");
    CHECK_EQ(stack->thread, gettid());
    CHECK_EQ(stack->oldest, TARN_NO_AGE);
    CHECK_EQ(stack_named(snapshot, "promise")->depth, 0);
    tarn_snapshot_free(snapshot);

    tarn_tick();
    snapshot = take();
    stack = stack_named(snapshot, "outer");
    CHECK_EQ(stack->line, SECOND_AWAIT);
    CHECK_EQ(stack->state, TARN_STATE_WAITING);
    CHECK_STR(stack->waits_for, "promise");
    CHECK_STR(stack_named(snapshot, "promise")->awaited_by, "outer");
    CHECK_EQ(snapshot->loop_count, 1);
    CHECK_EQ(snapshot->loops[0].ticks, 1);
    CHECK_EQ(snapshot->loops[0].tasks, 2);
    tarn_snapshot_free(snapshot);
    end(task);
}

TASK_TEST(the_tree_goes_through_combinators_groups_and_shared_tasks)
{
    tarn_shared *shared = tarn_share(pledge_make().task);
    tarn_group *group = tarn_group_create(&(tarn_group_options){0});
    CHECK_EQ(tarn_group_add(group, tarn_shared_task(shared), NULL), 0);
    tarn_task task = relay(tarn_timeout(tarn_group_join(group), TARN_SECONDS(1)), NULL);

    tarn_snapshot *snapshot = take();
    static const char *const chain[] = {"relay", "timeout", "group join", "shared wait", "promise"};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        CHECK_EQ(stack_named(snapshot, chain[i])->depth, i);
        CHECK_EQ(stack_named(snapshot, chain[i])->thread, gettid());
    }
    CHECK_STR(stack_named(snapshot, "timer")->awaited_by, "timeout");
    CHECK_STR(stack_named(snapshot, "timer")->waits_for, "time");
    tarn_snapshot_free(snapshot);
    end(task);
    tarn_group_close(group, NULL, NULL);
    tarn_shared_release(shared);
}

static void check_promise(tarn_task_state state, const char *awaited_by)
{
    tarn_snapshot *snapshot = take();
    CHECK_EQ(stack_named(snapshot, "promise")->state, state);
    CHECK_STR(stack_named(snapshot, "promise")->awaited_by, awaited_by);
    tarn_snapshot_free(snapshot);
}

TASK_TEST(each_state_and_consumer_is_told_apart)
{
    pledge made = pledge_stubborn();
    tarn_forget(made.task);
    check_promise(TARN_STATE_WAITING, "forgotten");
    CHECK(tarn_cancel(made.task));
    check_promise(TARN_STATE_CANCELLING, "forgotten");
    pledge_keep(made, 0);

    // Finished, but its loop has yet to hear.
    receipt got = {0};
    made = pledge_make();
    CHECK_EQ(tarn_then(made.task, receive, &got), 0);
    on_new_thread(keep_step, &made);
    check_promise(TARN_STATE_SUCCEEDED, "callback");
    tarn_poll();

    tarn_task task = finished(tarn_fail(EIO));
    check_promise(TARN_STATE_FAILED, "nobody yet");
    CHECK_ERROR(task, EIO);
    task = finished(tarn_fail(TARN_CANCELLED));
    check_promise(TARN_STATE_CANCELLED, "nobody yet");
    CHECK_ERROR(task, TARN_CANCELLED);
}

static TARN_ASYNC(introspect)
{
    TARN_BEGIN();
    TARN_TRY(tarn_yield());
    TARN_RETURN(tarn_ok_ptr(take()));
    TARN_END;
}

TASK_TEST(a_function_sees_itself_running)
{
    tarn_snapshot *snapshot = tarn_wait(introspect()).value.ptr;
    CHECK_EQ(stack_named(snapshot, "introspect")->state, TARN_STATE_RUNNING);
    tarn_snapshot_free(snapshot);
}

TASK_TEST(equal_stacks_fold_and_the_odd_one_comes_first)
{
    enum { CROWD = 50000 };
    for (int i = 0; i < CROWD; i++)
        tarn_forget(
            relay(relay(i == CROWD / 2 ? pledge_make().task : tarn_next_frame(), NULL), NULL));
    size_t before = heap_bytes();
    tarn_snapshot *snapshot = take();
    CHECK_EQ(snapshot->task_count, 2 * CROWD + 1);
    CHECK_LE(heap_bytes() - before, snapshot->task_count * sizeof(tarn_task_info) + 8192);
    CHECK_EQ(snapshot->stack_count, 4);
    CHECK_EQ(snapshot->stacks[0].count, CROWD);
    CHECK_STR(snapshot->stacks[1].waits_for, "promise");
    CHECK_EQ(snapshot->stacks[1].count, 1);
    CHECK_EQ(snapshot->stacks[3].count, CROWD - 1);
    tarn_snapshot_free(snapshot);
    CHECK_EQ(tarn_loop_close(0), 0);
}

TASK_TEST(a_deep_chain_is_whole_but_its_table_is_cut)
{
    enum { DEPTH = 100000 };
    tarn_task task = pledge_make().task;
    for (int i = 0; i < DEPTH; i++)
        task = relay(task, NULL);
    tarn_snapshot *snapshot = take();
    CHECK_EQ(stack_named(snapshot, "promise")->depth, DEPTH);
    tarn_buffer *text = tarn_buffer_get();
    CHECK(tarn_snapshot_write(snapshot, TARN_FORMAT_TABLE, text));
    CHECK(strstr(text->data, " 99937 more are not shown\n"));
    CHECK(tarn_snapshot_write(snapshot, TARN_FORMAT_JSON_FOLDED, text));
    CHECK(strstr(text->data, "\"tasks_omitted\":99937}"));
    CHECK_LE(text->size, 64 << 10);
    tarn_buffer_put(text);
    tarn_snapshot_free(snapshot);
    end(task);
}

static TARN_ASYNC(await_later, (const tarn_task *, other))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    TARN_TRY(
        tarn_timeout(tarn_when_any((tarn_task[]){*other, tarn_delay(5)}, 2, NULL), TARN_FOREVER));
    TARN_END;
}

TASK_TEST(a_cycle_of_awaits_is_cut_once)
{
    tarn_task task = {0};
    task = await_later(&task);
    tarn_tick();
    tarn_snapshot *snapshot = take();
    CHECK_EQ(snapshot->task_count, 5);
    for (size_t i = 1; i < snapshot->stack_count; i++)
        CHECK(snapshot->stacks[i].depth);
    tarn_snapshot_free(snapshot);
    poll_after(5);
}

TASK_TEST(without_memory_it_fails_and_leaves_the_buffer_alone)
{
    tarn_shared *shared = tarn_share(pledge_make().task);
    tarn_task task = relay(tarn_shared_task(shared), NULL);
    tarn_buffer *text = tarn_buffer_get();
    CHECK(tarn_buffer_printf(text, "kept"));
    size_t granted = 0;
    for (bool refused = true; refused; granted++) {
        heap_fail(granted, 1);
        bool written = tarn_snapshot_write(NULL, TARN_FORMAT_PROMETHEUS, text);
        int error = errno;
        refused = heap_recover();
        CHECK(written ? strstr(text->data, "name=\"relay\"") != NULL
                      : refused && error == ENOMEM && strcmp(text->data, "kept") == 0);
        tarn_buffer_truncate(text, 4);
    }
    CHECK_GE(granted, 15);
    tarn_buffer_put(text);
    end(task);
    tarn_shared_release(shared);
}

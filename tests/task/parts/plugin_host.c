// A plugin with an async function, in a host that shares the library with it.
#include "check.h"
#include "plugin.h"
#include "support/plugins.h"
#include "support/tasks.h"

typedef struct {
    void *handle;
    plugin_api api;
} loaded;

static loaded load(void)
{
    void *handle;
    const plugin_api *api = plugin_load(PLUGIN, &handle);
    return (loaded){handle, *api};
}

static void unload(loaded plugin)
{
    CHECK_EQ(plugin.api.release(), 0);
    CHECK_EQ(plugin_unloads(plugin.handle, PLUGIN), LOADER_UNLOADS);
    CHECK_EQ(totals_of("script").pools, 0);
}

TASK_TEST(a_plugin_stays_loaded_while_its_function_is_parked_or_unconsumed)
{
    loaded plugin = load();
    tarn_task task = plugin.api.script(tarn_next_frame());
    CHECK_EQ(plugin.api.release(), 1);
    CHECK(!plugin_unloads(plugin.handle, PLUGIN));
    tarn_tick();

    plugin = load();
    CHECK_EQ(plugin.api.release(), 1);
    CHECK_VALUE(task, 1);
    unload(plugin);
    CHECK_ERROR(task, TARN_STALE);
    CHECK(!tarn_cancel(task));
}

static void run_script(void *ctx)
{
    tarn_task task = ((loaded *)ctx)->api.script(tarn_yield());
    CHECK_EQ(value_of(tarn_wait(task)), 1);
}

TASK_TEST(hot_reload_starts_afresh_while_threads_live_on)
{
    actor *survivor = actor_start();
    for (int version = 0; version < 20; version++) {
        loaded plugin = load();
        actor_run(survivor, run_script, &plugin);
        CHECK_VALUE(plugin.api.script(tarn_ready(tarn_ok())), 2);
        unload(plugin);
        tarn_trim_all();
    }
    actor_stop(survivor);
}

TASK_TEST(a_failure_may_outlast_the_plugin_that_it_names)
{
    loaded plugin = load();
    tarn_task inline_failure = plugin.api.script(tarn_ready(tarn_fail(EIO)));
    tarn_task carried = relay(plugin.api.script(tarn_next_frame()), NULL);
    tarn_task combined = tarn_shield(plugin.api.script(inline_failure));
    CHECK(tarn_cancel(carried));
    unload(plugin);
    tarn_forget(combined);
    CHECK_REPORT(EIO, NULL);
    CHECK_ERROR(carried, TARN_CANCELLED);
}

TASK_TEST(so_may_one_that_a_shared_task_holds)
{
    loaded plugin = load();
    pledge made = pledge_make();
    tarn_shared *shared = tarn_share(plugin.api.script(made.task));
    pledge_break(made, EIO);
    unload(plugin);
    tarn_shared_release(shared);
    CHECK_REPORT(EIO, NULL);
}

TASK_TEST(the_shared_library_exports_its_inline_functions)
{
    const char *names[] = {"tarn_ok",   "tarn_ok_int",    "tarn_ok_double", "tarn_ok_ptr",
                           "tarn_fail", "tarn_fail_with", "tarn_ready",     "tarn_promise_task"};
    check_exports(SHARED_TARN, names, COUNT_OF(names));
}

// Plugins that use pools: one links the shared library, and the other has its own static copy.
#include "check.h"
#include "plugin.h"
#include "support/plugins.h"
#include "support/pools.h"

static const char *const paths[] = {PLUGIN_WITH_SHARED_TARN, PLUGIN_WITH_STATIC_TARN};

typedef struct {
    void *handle;
    plugin_api api;
} loaded;

static loaded load(const char *path)
{
    void *handle;
    const plugin_api *api = plugin_load(path, &handle);
    return (loaded){handle, *api};
}

static bool unloads(loaded plugin, const char *path)
{
    return plugin_unloads(plugin.handle, path);
}

// A plugin that holds the library itself has to shut that down too.
static void release(loaded plugin, const char *path)
{
    CHECK_EQ(plugin.api.release(), 0);
    if (strcmp(path, PLUGIN_WITH_STATIC_TARN) == 0)
        CHECK_EQ(plugin.api.shutdown(), 0);
}

static void use_declared_pool(void *ctx)
{
    loaded *plugin = ctx;
    void *object = plugin->api.get();
    CHECK(object);
    plugin->api.put(object);
}

static void use_run_time_pool(void *ctx)
{
    ((loaded *)ctx)->api.use_run_time_pool();
}

TEST(an_unused_plugin_unloads_and_deletes_no_key)
{
    static int value;
    pthread_key_t key;
    CHECK_EQ(pthread_key_create(&key, NULL), 0);
    CHECK_EQ(pthread_setspecific(key, &value), 0);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        CHECK_EQ(unloads(load(paths[i]), paths[i]), LOADER_UNLOADS);
        loaded plugin = load(paths[i]);
        release(plugin, paths[i]);
        CHECK_EQ(unloads(plugin, paths[i]), LOADER_UNLOADS);
    }
    CHECK(pthread_getspecific(key) == &value);
    CHECK_EQ(pthread_key_delete(key), 0);
}

TEST(a_used_plugin_stays_loaded_until_it_releases_its_pools)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        loaded plugin = load(paths[i]);
        actor *thread = actor_start();
        actor_run(thread, use_declared_pool, &plugin);
        void *out = plugin.api.get();
        CHECK_EQ(plugin.api.release(), 1);
        CHECK(!unloads(plugin, paths[i]));

        actor_stop(thread);
        plugin = load(paths[i]);
        plugin.api.put(out);
        plugin.api.trim();
        release(plugin, paths[i]);
        CHECK_EQ(unloads(plugin, paths[i]), LOADER_UNLOADS);
    }
}

TEST(hot_reload_starts_afresh_while_threads_live_on)
{
    tarn_pool *hosts = plain_pool(8, TARN_TRIM_GRADUAL);
    actor *survivor = actor_start();
    for (int version = 0; version < 30; version++) {
        burst_on(survivor, hosts, 5);
        loaded plugin = load(paths[0]);
        actor_run(survivor, use_declared_pool, &plugin);
        actor_run(survivor, use_declared_pool, &plugin);
        CHECK_EQ(*plugin.api.created, 1);
        release(plugin, paths[0]);
        CHECK_EQ(unloads(plugin, paths[0]), LOADER_UNLOADS);
        CHECK_EQ(totals_of("widgets").pools, 0);
        tarn_trim_all();
    }
    actor_stop(survivor);
    CHECK_EQ(tarn_pool_destroy(hosts), 0);
}

TEST(a_thread_may_exit_after_the_library_itself_was_unloaded)
{
    actor *survivor = actor_start();
    for (int version = 0; version < 10; version++) {
        loaded plugin = load(paths[1]);
        actor_run(survivor, use_declared_pool, &plugin);
        CHECK_EQ(*plugin.api.created, 1);
        release(plugin, paths[1]);
        CHECK_EQ(unloads(plugin, paths[1]), LOADER_UNLOADS);
    }
    actor_stop(survivor);
}

TEST(closing_without_any_release_is_safe)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        loaded plugin = load(paths[i]);
        actor *survivor = actor_start();
        actor_run(survivor, use_run_time_pool, &plugin);
        library_close(plugin.handle);
        actor_stop(survivor);

        plugin = load(paths[i]);
        CHECK_EQ(plugin.api.shutdown(), 0);
        CHECK_EQ(unloads(plugin, paths[i]), LOADER_UNLOADS);
    }
}

TEST(the_shared_library_exports_its_inline_functions)
{
    const char *names[] = {"tarn_pool_get",   "tarn_pool_try_get",  "tarn_pool_put",
                           "tarn_cache_get",  "tarn_cache_try_get", "tarn_cache_put",
                           "tarn_array_rent", "tarn_array_return",  "tarn_array_capacity"};
    check_exports(SHARED_TARN, names, COUNT_OF(names));
}

#include "plugin.h"
#include <stdlib.h>
#include <tarn/tarn.h>

static size_t created;

static void *create_widget(void *ctx)
{
    (void)ctx;
    created++;
    return malloc(1);
}

static void destroy_widget(void *widget, void *ctx)
{
    (void)ctx;
    free(widget);
}

TARN_POOL(widgets, char, .create = create_widget, .destroy = destroy_widget);

static void *get(void)
{
    return widgets_get();
}

static void put(void *object)
{
    widgets_put(object);
}

static void use_run_time_pool(void)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.size = 8});
    tarn_pool_put(pool, tarn_pool_get(pool));
    tarn_pool_destroy(pool);
}

static size_t release(void)
{
    size_t left = tarn_module_release(&created);
    if (!left)
        created = 0; // Some loaders never unload.
    return left;
}

const plugin_api plugin = {get,     put,           use_run_time_pool, tarn_trim_all,
                           release, tarn_shutdown, &created};

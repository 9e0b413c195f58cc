// Loading and unloading a test plugin. Include it after check.h.
#ifndef TESTS_SUPPORT_PLUGINS_H
#define TESTS_SUPPORT_PLUGINS_H

#include <dlfcn.h>

// Returns its variable `plugin`.
static inline const void *plugin_load(const char *path, void **handle)
{
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(*handle);
    const void *api = dlsym(*handle, "plugin");
    CHECK(api);
    return api;
}

// Closes it, and says whether that unloaded it.
static inline bool plugin_unloads(void *handle, const char *path)
{
    CHECK_EQ(dlclose(handle), 0);
    handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (handle)
        CHECK_EQ(dlclose(handle), 0);
    return !handle;
}

#endif

// Loading and unloading a test plugin. Include it after check.h.
#ifndef TESTS_SUPPORT_PLUGINS_H
#define TESTS_SUPPORT_PLUGINS_H

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define LOADER_UNLOADS true

static inline void *library_open(const char *path)
{
    return LoadLibraryA(path);
}

static inline const void *library_find(void *handle, const char *name)
{
    return (const void *)(uintptr_t)GetProcAddress(handle, name);
}

static inline void library_close(void *handle)
{
    CHECK(FreeLibrary(handle));
}

static inline bool library_is_loaded(const char *path)
{
    return GetModuleHandleA(strrchr(path, '/') + 1) != NULL;
}

#else

#include <dlfcn.h>

// musl keeps every library, as macOS does any that has a thread-local.
#ifdef __GLIBC__
#define LOADER_UNLOADS true
#else
#define LOADER_UNLOADS false
#endif

static inline void *library_open(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static inline const void *library_find(void *handle, const char *name)
{
    return dlsym(handle, name);
}

static inline void library_close(void *handle)
{
    CHECK_EQ(dlclose(handle), 0);
}

static inline bool library_is_loaded(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (handle)
        library_close(handle);
    return handle;
}

#endif

// Returns its variable `plugin`.
static inline const void *plugin_load(const char *path, void **handle)
{
    *handle = library_open(path);
    CHECK(*handle);
    const void *api = library_find(*handle, "plugin");
    CHECK(api);
    return api;
}

// Closes it, and says whether that unloaded it.
static inline bool plugin_unloads(void *handle, const char *path)
{
    library_close(handle);
    return !library_is_loaded(path);
}

static inline void check_exports(const char *path, const char *const *names, size_t count)
{
    void *library = library_open(path);
    CHECK(library);
    for (size_t i = 0; i < count; i++)
        CHECK(library_find(library, names[i]));
    library_close(library);
}

#endif

// What the test plugin exports, as the variable `plugin`.
#ifndef TESTS_POOL_PARTS_PLUGIN_H
#define TESTS_POOL_PARTS_PLUGIN_H

#include <stddef.h>

typedef struct {
    void *(*get)(void); // From the pool that it declares.
    void (*put)(void *object);
    void (*use_run_time_pool)(void);
    size_t (*trim)(void);
    size_t (*release)(void);
    size_t (*shutdown)(void);
    size_t *created; // Starts at 0 with each load, and each full release.
} plugin_api;

#endif

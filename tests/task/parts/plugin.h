// What the test plugin exports, as the variable `plugin`.
#ifndef TESTS_TASK_PARTS_PLUGIN_H
#define TESTS_TASK_PARTS_PLUGIN_H

#include <tarn/task.h>

typedef struct {
    tarn_task (*script)(tarn_task input); // Counts its calls since the load, or fails as `input`.
    size_t (*release)(void);
} plugin_api;

#endif

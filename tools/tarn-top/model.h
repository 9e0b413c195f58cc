// A snapshot as it is shown. Whatever was received, every number here is from 0 to 1e18, and no
// string is NULL; but a string may hold any bytes.
#ifndef TOP_MODEL_H
#define TOP_MODEL_H

#include "trend.h"

#include <cjson/cJSON.h>
#include <stdbool.h>

enum { DEEPEST = 64 };

struct pool {
    const char *name;
    double id, idle, in_use, peak, ceiling, bytes, rate;
    enum health health;
    struct trend *trend;
};

struct loop {
    const char *name;
    double thread, tasks, polls, ticks, stuck;
};

struct stack {
    const char *name, *file, *state, *waits_for, *awaited_by;
    double thread, oldest, count, line;
    int depth; // At most one more than that of the one before, and under DEEPEST.
    bool last; // Among its siblings.
    bool rare; // Over a second old, and a hundredth of the tasks beside it or less.
};

struct model {
    cJSON *json; // Owns the strings.
    const char *program;
    const cJSON *settings;
    double tasks, omitted;
    struct pool *pools; // In any order.
    struct loop *loops;
    struct stack *stacks;
    size_t pool_count, loop_count, stack_count;
};

// Whether `text` is a snapshot of a version that this program knows.
bool model_accepts(const char *text);

// Replaces a model, or an empty one, and carries its pools' trends over. False, with nothing
// changed, unless `text` is a snapshot.
bool model_update(struct model *model, const char *text);

void model_free(struct model *model);

#endif

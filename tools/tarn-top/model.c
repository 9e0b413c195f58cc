#include "model.h"

#include "screen.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDS = 200000 };

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count + 1, size);
    if (!block)
        screen_die("out of memory");
    return block;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static double number(const cJSON *object, const char *key)
{
    double value = cJSON_GetNumberValue(member(object, key));
    if (value > 1e18)
        return 1e18;
    return value > 0 ? value : 0; // Not a number is 0 too.
}

static const char *string(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : "";
}

static size_t length(const cJSON *json, const char *key)
{
    return (size_t)cJSON_GetArraySize(member(json, key));
}

static cJSON *parse(const char *text)
{
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    if (number(json, "version") == 1 && cJSON_IsArray(member(json, "pools")))
        return json;
    cJSON_Delete(json);
    return NULL;
}

bool model_accepts(const char *text)
{
    cJSON *json = parse(text);
    bool accepted = json;
    cJSON_Delete(json);
    return accepted;
}

static int by_id(const void *left, const void *right)
{
    double a = ((const struct pool *)left)->id, b = ((const struct pool *)right)->id;
    return (a > b) - (a < b);
}

static struct trend *take_trend(struct model *old, const struct pool *pool)
{
    struct pool *before =
        old->pools ? bsearch(pool, old->pools, old->pool_count, sizeof *pool, by_id) : NULL;
    struct trend *trend = before ? before->trend : NULL;
    if (before)
        before->trend = NULL;
    return trend ? trend : allocate(0, sizeof *trend);
}

static void read_pools(struct model *model, struct model *old)
{
    if (old->pools)
        qsort(old->pools, old->pool_count, sizeof *old->pools, by_id);
    model->pools = allocate(length(model->json, "pools"), sizeof *model->pools);
    double time = number(model->json, "time");
    const cJSON *item;
    cJSON_ArrayForEach (item, member(model->json, "pools")) {
        struct pool *pool = &model->pools[model->pool_count++];
        *pool = (struct pool){.name = string(item, "name"),
                              .id = number(item, "id"),
                              .idle = number(item, "idle"),
                              .in_use = number(item, "in_use"),
                              .peak = number(item, "peak"),
                              .ceiling = number(item, "ceiling"),
                              .bytes = number(item, "bytes")};
        pool->trend = take_trend(old, pool);
        trend_add(pool->trend,
                  (struct sample){time, pool->in_use, number(item, "created"),
                                  number(item, "turned_away"), number(item, "trimmed")});
        pool->rate = trend_rate(pool->trend);
        pool->health = trend_health(pool->trend);
    }
}

static int stuck_first(const void *left, const void *right)
{
    const struct loop *a = left, *b = right;
    int order = (b->stuck > 0) - (a->stuck > 0);
    return order ? order : (a->thread > b->thread) - (a->thread < b->thread);
}

static void read_loops(struct model *model)
{
    model->loops = allocate(length(model->json, "loops"), sizeof *model->loops);
    const cJSON *item;
    cJSON_ArrayForEach (item, member(model->json, "loops")) {
        model->loops[model->loop_count++] =
            (struct loop){string(item, "name"),  number(item, "thread"), number(item, "tasks"),
                          number(item, "polls"), number(item, "ticks"),  number(item, "stuck")};
    }
    qsort(model->loops, model->loop_count, sizeof *model->loops, stuck_first);
}

// Backwards, which meets the commonest of any siblings first.
static void compare_siblings(struct model *model)
{
    const struct stack *commonest[DEEPEST + 1] = {0};
    for (size_t i = model->stack_count; i--;) {
        struct stack *stack = &model->stacks[i];
        commonest[stack->depth + 1] = NULL;
        stack->last = !commonest[stack->depth];
        if (stack->last)
            commonest[stack->depth] = stack;
        // Not those that a snapshot of a busy program catches between two waits.
        bool settled = stack->oldest >= 1 && strcmp(stack->state, "running") != 0;
        stack->rare = settled && stack->count * 100 <= commonest[stack->depth]->count;
    }
}

static void read_stacks(struct model *model)
{
    model->stacks = allocate(length(model->json, "stacks"), sizeof *model->stacks);
    int deepest = 0;
    const cJSON *item;
    cJSON_ArrayForEach (item, member(model->json, "stacks")) {
        int depth = number(item, "depth") < deepest ? (int)number(item, "depth") : deepest;
        deepest = depth + (depth + 1 < DEEPEST);
        model->stacks[model->stack_count++] = (struct stack){
            .name = string(item, "name"),
            .file = string(item, "file"),
            .state = string(item, "state"),
            .waits_for = string(item, "waits_for"),
            .awaited_by = string(item, "awaited_by"),
            .thread = number(item, "thread"),
            .oldest = number(item, "oldest"),
            .count = number(item, "count"),
            .line = number(item, "line"),
            .depth = depth,
        };
    }
    compare_siblings(model);
}

bool model_update(struct model *model, const char *text)
{
    cJSON *json = parse(text);
    if (!json ||
        length(json, "pools") + length(json, "loops") + length(json, "stacks") > MOST_RECORDS) {
        cJSON_Delete(json);
        return false;
    }
    struct model fresh = {
        .json = json,
        .program = string(json, "program"),
        .settings = cJSON_IsObject(member(json, "settings")) ? member(json, "settings") : NULL,
        .tasks = number(json, "task_count"),
        .omitted = number(json, "tasks_omitted"),
    };
    read_pools(&fresh, model);
    read_loops(&fresh);
    read_stacks(&fresh);
    model_free(model);
    *model = fresh;
    return true;
}

void model_free(struct model *model)
{
    for (size_t i = 0; i < model->pool_count; i++)
        free(model->pools[i].trend);
    free(model->pools);
    free(model->loops);
    free(model->stacks);
    cJSON_Delete(model->json);
    *model = (struct model){0};
}

// Nothing here recurses, since a chain of awaits may be millions deep. It may also be a cycle.
#include "inspect/fold.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(TARN_ABSENT == TARN_NO_PARENT, "a parent that is not found is none");

// What many tasks have in common.
struct site {
    struct {
        uint64_t thread;
        const char *name, *file, *clock, *awaited_by;
        uint32_t line;
        tarn_task_state state;
    } key;
};

struct task {
    uintptr_t key; // Its address.
    uintptr_t awaiter;
    tarn_task_info info; // Until the export, `stack` indexes the levels.
    uint32_t site;
    uint32_t child; // One that it awaits; or, on a climb, the one that the climb came from.
};

// A group or shared task. Its tasks go under the first that was seen to await it.
struct source {
    uintptr_t key;
    uint32_t awaiter;
};

// In place of a level.
#define UNFOLDED TARN_ABSENT
#define CLIMBED (TARN_ABSENT - 1)

struct level {
    struct {
        const char *waits_for;
        uint32_t parent, site;
    } key;
    tarn_stack_info info;
    uint32_t extent;     // Itself, and all levels under it.
    uint32_t place;      // In the export,
    uint32_t next_place; // and where its next child goes.
};

struct tarn_fold tarn_fold_empty(void)
{
    return (struct tarn_fold){TARN_SET_OF(struct site), TARN_SET_OF(struct task),
                              TARN_SET_OF(struct source), TARN_SET_OF(struct level)};
}

void tarn_fold_free(struct tarn_fold *fold)
{
    tarn_set_free(&fold->sites);
    tarn_set_free(&fold->tasks);
    tarn_set_free(&fold->sources);
    tarn_set_free(&fold->levels);
}

static bool add_source(struct tarn_fold *fold, uintptr_t address, uint32_t awaiter)
{
    uint32_t seen = fold->sources.count;
    uint32_t index = tarn_set_add(&fold->sources, &address);
    if (index == seen)
        ((struct source *)tarn_set_at(&fold->sources, index))->awaiter = awaiter;
    return index != TARN_ABSENT;
}

bool tarn_fold_add(struct tarn_fold *fold, const struct tarn_task_sighting *task, uint64_t thread,
                   int64_t age)
{
    struct site common = {
        {thread, task->name, task->file, task->clock, task->awaited_by, task->line, task->state}};
    uint32_t site = tarn_set_add(&fold->sites, &common.key);
    uint32_t index = site == TARN_ABSENT ? site : tarn_set_add(&fold->tasks, &task->address);
    if (index == TARN_ABSENT)
        return false;
    *(struct task *)tarn_set_at(&fold->tasks, index) = (struct task){
        task->address, task->awaiter, {task->id, age, UNFOLDED, TARN_NO_PARENT}, site, TARN_ABSENT};
    return !task->source || add_source(fold, task->source, index);
}

static const struct site *site_of(const struct tarn_fold *fold, const struct task *task)
{
    return tarn_set_at(&fold->sites, task->site);
}

static uint32_t task_at(const struct tarn_fold *fold, uintptr_t address)
{
    uint32_t source = tarn_set_find(&fold->sources, &address);
    return source == TARN_ABSENT ? tarn_set_find(&fold->tasks, &address)
                                 : ((struct source *)tarn_set_at(&fold->sources, source))->awaiter;
}

static void link_parents(struct tarn_fold *fold)
{
    struct task *tasks = fold->tasks.items;
    for (uint32_t i = 0; i < fold->tasks.count; i++) {
        uint32_t parent = task_at(fold, tasks[i].awaiter);
        if (parent == TARN_ABSENT)
            continue;
        // A function awaits one thing: it has moved on since the other was sighted.
        const struct site *site = site_of(fold, &tasks[parent]);
        if (site->key.file && (site->key.clock || tasks[parent].child != TARN_ABSENT))
            continue;
        tasks[i].info.parent = parent;
        tasks[parent].child = i;
    }
}

static const char *wait_of(const struct tarn_fold *fold, const struct task *task)
{
    const struct site *site = site_of(fold, task);
    if (site->key.clock || task->child == TARN_ABSENT)
        return site->key.clock;
    return site->key.file ? site_of(fold, tarn_set_at(&fold->tasks, task->child))->key.name
                          : "its inputs";
}

static tarn_stack_info describe_stack(const struct tarn_fold *fold, const struct level *level)
{
    const struct site *site = tarn_set_at(&fold->sites, level->key.site);
    tarn_stack_info info = {
        .name = site->key.name,
        .file = site->key.file ? site->key.file : "",
        .waits_for = level->key.waits_for ? level->key.waits_for : "",
        .awaited_by = site->key.awaited_by,
        .thread = site->key.thread,
        .oldest = TARN_NO_AGE,
        .line = site->key.line,
        .state = site->key.state,
    };
    if (site->key.file && !level->key.waits_for && info.state < TARN_STATE_SUCCEEDED)
        info.state = TARN_STATE_RUNNING;
    if (level->key.parent != TARN_NO_PARENT) {
        const struct level *parent = tarn_set_at(&fold->levels, level->key.parent);
        info.awaited_by = parent->info.name;
        info.depth = parent->info.depth + 1;
        if (!info.thread)
            info.thread = parent->info.thread;
    }
    return info;
}

// Counts a task in at its level. Its parent has one already.
static bool fold_task(struct tarn_fold *fold, struct task *task)
{
    const struct task *tasks = fold->tasks.items;
    uint32_t parent = task->info.parent;
    struct level wanted = {.key = {wait_of(fold, task),
                                   parent == TARN_NO_PARENT ? parent : tasks[parent].info.stack,
                                   task->site}};
    task->info.stack = tarn_set_add(&fold->levels, &wanted.key);
    if (task->info.stack == TARN_ABSENT)
        return false;
    struct level *level = tarn_set_at(&fold->levels, task->info.stack);
    if (!level->info.count)
        level->info = describe_stack(fold, level);
    level->info.count++;
    if (task->info.age > level->info.oldest)
        level->info.oldest = task->info.age;
    return true;
}

// Climbs to the highest ancestor that is not folded, leaving the way back in `child`.
static uint32_t climb(struct task *tasks, uint32_t index)
{
    for (;;) {
        tasks[index].info.stack = CLIMBED;
        uint32_t parent = tasks[index].info.parent;
        if (parent != TARN_NO_PARENT && tasks[parent].info.stack == CLIMBED)
            parent = tasks[index].info.parent = TARN_NO_PARENT; // A cycle is cut here.
        if (parent == TARN_NO_PARENT || tasks[parent].info.stack != UNFOLDED)
            return index;
        tasks[parent].child = index;
        index = parent;
    }
}

bool tarn_fold_stacks(struct tarn_fold *fold)
{
    link_parents(fold);
    struct task *tasks = fold->tasks.items;
    for (uint32_t i = 0; i < fold->tasks.count; i++) {
        if (tasks[i].info.stack != UNFOLDED)
            continue;
        for (uint32_t next = climb(tasks, i); tasks[i].info.stack == CLIMBED;
             next = tasks[next].child)
            if (!fold_task(fold, &tasks[next]))
                return false;
    }
    return true;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

// Parents before children, the rarest first, and then in an order that holds from one snapshot to
// the next.
static int compare_levels(const void *left, const void *right)
{
    const tarn_stack_info *a = &(*(struct level *const *)left)->info;
    const tarn_stack_info *b = &(*(struct level *const *)right)->info;
    int order = compare_numbers(a->depth, b->depth);
    order = order ? order : compare_numbers(a->count, b->count);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : compare_numbers(a->line, b->line);
    order = order ? order : compare_numbers(a->thread, b->thread);
    return order ? order : compare_numbers(a->state, b->state);
}

bool tarn_fold_export(struct tarn_fold *fold, tarn_task_info *tasks, tarn_stack_info *stacks)
{
    uint32_t count = fold->levels.count;
    struct level *levels = fold->levels.items;
    struct level **sorted = TARN_NEW_ARRAY(struct level *, count);
    if (!sorted)
        return false;
    // Backwards, since a level is made after its parent.
    for (uint32_t i = count; i--;) {
        sorted[i] = &levels[i];
        levels[i].extent++;
        if (levels[i].key.parent != TARN_NO_PARENT)
            levels[levels[i].key.parent].extent += levels[i].extent;
    }
    qsort(sorted, count, sizeof(struct level *), compare_levels);

    struct level above_roots = {.place = TARN_NO_PARENT};
    for (uint32_t i = 0; i < count; i++) {
        struct level *level = sorted[i];
        struct level *parent = level->info.depth ? &levels[level->key.parent] : &above_roots;
        level->place = parent->next_place;
        level->next_place = level->place + 1;
        parent->next_place += level->extent;
        stacks[level->place] = level->info;
        stacks[level->place].parent = parent->place;
    }
    TARN_DELETE_ARRAY(struct level *, sorted, count);

    for (uint32_t i = 0; i < fold->tasks.count; i++) {
        tasks[i] = ((const struct task *)tarn_set_at(&fold->tasks, i))->info;
        tasks[i].stack = levels[tasks[i].stack].place;
    }
    return true;
}

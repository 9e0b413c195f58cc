// Taking a snapshot. It owns copies of all its strings, since pools end and plugins unload.
#include "base/memory.h"
#include "base/os.h"
#include "base/report.h"
#include "inspect/fold.h"
#include "inspect/scan.h"

#include <errno.h>
#include <string.h>

// One of a snapshot's allocations.
struct block {
    struct block *older;
    size_t size;
    max_align_t bytes[];
};

struct snapshot {
    tarn_snapshot view;
    struct block *blocks;
};

struct copied_string {
    const char *key; // The original.
    const char *copy;
};

struct copied_pool {
    uint64_t key; // Its id.
    tarn_pool_info info;
};

struct taking {
    struct snapshot *snapshot;
    struct tarn_set strings, pools;
    struct tarn_scan scan;
    struct tarn_fold fold;
    bool failed;
};

// Memory that goes with the snapshot.
static void *own(struct taking *taking, size_t count, size_t size)
{
    size_t bytes = sizeof(struct block) + count * size;
    struct block *block = tarn_allocate(bytes, TARN_MAX_ALIGN);
    taking->failed |= !block;
    if (!block)
        return NULL;
    block->older = taking->snapshot->blocks;
    block->size = bytes;
    taking->snapshot->blocks = block;
    return block->bytes;
}

static const char *copy_string(struct taking *taking, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = own(taking, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

// Copies each original once.
static const char *intern(struct taking *taking, const char *text)
{
    uint32_t index = text ? tarn_set_add(&taking->strings, &text) : TARN_ABSENT;
    if (index == TARN_ABSENT) {
        taking->failed |= text != NULL;
        return NULL;
    }
    struct copied_string *string = tarn_set_at(&taking->strings, index);
    if (!string->copy)
        string->copy = copy_string(taking, text);
    return string->copy;
}

static void add_pool(const tarn_pool_info *info, void *ctx)
{
    struct taking *taking = ctx;
    uint32_t index = tarn_set_add(&taking->pools, &info->id);
    taking->failed |= index == TARN_ABSENT;
    if (taking->failed)
        return;
    struct copied_pool *pool = tarn_set_at(&taking->pools, index);
    pool->info = *info;
    pool->info.name = copy_string(taking, info->name);
}

static bool take_pools(struct taking *taking, tarn_snapshot *view)
{
    tarn_pools_visit(add_pool, taking);
    tarn_pool_info *pools = own(taking, taking->pools.count, sizeof *pools);
    for (uint32_t i = 0; pools && i < taking->pools.count; i++)
        pools[i] = ((struct copied_pool *)tarn_set_at(&taking->pools, i))->info;
    view->pools = pools;
    view->pool_count = taking->pools.count;
    return !taking->failed;
}

static bool keep_strings(struct tarn_task_sighting *task, void *ctx)
{
    struct taking *taking = ctx;
    task->name = intern(taking, task->name);
    task->file = intern(taking, task->file);
    task->awaited_by = intern(taking, task->awaited_by);
    return !taking->failed;
}

static bool add_task(const struct tarn_task_sighting *task, int64_t age, void *ctx)
{
    struct taking *taking = ctx;
    const struct tarn_scanned_loop *loop = tarn_scan_loop(&taking->scan, task->loop);
    return tarn_fold_add(&taking->fold, task, loop ? loop->info.thread : 0, age);
}

static bool take_loops(struct taking *taking, tarn_snapshot *view)
{
    uint32_t count = taking->scan.loops.count;
    tarn_loop_info *loops = own(taking, count, sizeof *loops);
    for (uint32_t i = 0; loops && i < count; i++) {
        // The oldest first.
        loops[i] =
            ((struct tarn_scanned_loop *)tarn_set_at(&taking->scan.loops, count - 1 - i))->info;
        tarn_os_thread_name(loops[i].thread, loops[i].name, sizeof loops[i].name);
    }
    view->loops = loops;
    view->loop_count = count;
    return loops;
}

static bool take_tasks(struct taking *taking, tarn_snapshot *view)
{
    struct tarn_fold *fold = &taking->fold;
    if (!tarn_fold_stacks(fold))
        return false;
    tarn_task_info *tasks = own(taking, fold->tasks.count, sizeof *tasks);
    tarn_stack_info *stacks = own(taking, fold->levels.count, sizeof *stacks);
    view->tasks = tasks;
    view->task_count = fold->tasks.count;
    view->stacks = stacks;
    view->stack_count = fold->levels.count;
    return tasks && stacks && (!view->task_count || tarn_fold_export(fold, tasks, stacks));
}

static bool fill_snapshot(struct snapshot *snapshot)
{
    struct taking taking = {
        .snapshot = snapshot,
        .strings = TARN_SET_OF(struct copied_string),
        .pools = TARN_SET_OF(struct copied_pool),
        .scan = {.loops = TARN_SET_OF(struct tarn_scanned_loop),
                 .keep = keep_strings,
                 .add = add_task,
                 .ctx = &taking},
        .fold = tarn_fold_empty(),
    };
    tarn_snapshot *view = &snapshot->view;
    view->program = tarn_os_program_name();
    view->process = tarn_os_process_id();
    view->time = tarn_os_now();
    view->settings = tarn_settings_get();
    bool filled = take_pools(&taking, view) && tarn_scan(&taking.scan) &&
                  take_loops(&taking, view) && take_tasks(&taking, view);
    tarn_set_free(&taking.strings);
    tarn_set_free(&taking.pools);
    tarn_set_free(&taking.scan.loops);
    tarn_fold_free(&taking.fold);
    return filled;
}

tarn_snapshot *tarn_snapshot_take(void)
{
    // On loan, so that a shutdown does not let the allocator change under it.
    struct snapshot *snapshot = tarn_lend(sizeof *snapshot, TARN_MAX_ALIGN);
    if (snapshot) {
        *snapshot = (struct snapshot){0};
        if (fill_snapshot(snapshot))
            return &snapshot->view;
        tarn_snapshot_free(&snapshot->view);
    }
    tarn_error(ENOMEM, "no memory for a snapshot");
    return NULL;
}

void tarn_snapshot_free(tarn_snapshot *snapshot)
{
    struct snapshot *whole = (struct snapshot *)snapshot;
    for (struct block *block; whole && (block = whole->blocks);) {
        whole->blocks = block->older;
        tarn_release(block, block->size, TARN_MAX_ALIGN);
    }
    tarn_take_back(whole, sizeof *whole, TARN_MAX_ALIGN);
}

#include "inspect/scan.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "inspect/history.h"

#define STUCK_AFTER TARN_SECONDS(1)

struct pass {
    struct tarn_scan *scan;
    bool failed;
};

struct tarn_scanned_loop *tarn_scan_loop(const struct tarn_scan *scan, uint32_t slot)
{
    uint32_t index = tarn_set_find(&scan->loops, &slot);
    return index == TARN_ABSENT ? NULL : tarn_set_at(&scan->loops, index);
}

static void add_loop(const struct tarn_loop_sighting *seen, void *ctx)
{
    struct pass *pass = ctx;
    uint32_t index = tarn_set_add(&pass->scan->loops, &seen->slot);
    if (index == TARN_ABSENT) {
        pass->failed = true;
        return;
    }
    *(struct tarn_scanned_loop *)tarn_set_at(&pass->scan->loops, index) =
        (struct tarn_scanned_loop){
            .key = seen->slot,
            .info = {.thread = seen->thread, .polls = seen->polls, .ticks = seen->ticks},
            .progress = seen->events,
            .has_work = seen->busy,
        };
}

static void count_on_loop(struct tarn_scan *scan, const struct tarn_task_sighting *task)
{
    struct tarn_scanned_loop *loop = tarn_scan_loop(scan, task->loop);
    if (!loop)
        return;
    bool unfinished = task->state < TARN_STATE_SUCCEEDED;
    loop->info.tasks++;
    loop->has_work |= task->due;
    loop->running += (task->file && unfinished && !task->clock) - task->wakes_function;
    if (task->file)
        loop->progress += task->id * TARN_SCATTER * (2 * task->line + 1);
}

// The lock is let go between batches, so that a thread which needs it waits for microseconds.
static bool scan_batch(struct tarn_scan *scan, const struct tarn_survey *survey, uint32_t *cursor)
{
    struct tarn_task_sighting seen[TARN_SURVEY_BATCH];
    int64_t ages[TARN_SURVEY_BATCH];
    bool kept = true;
    tarn_lock();
    size_t count = survey->tasks(cursor, scan->now, seen);
    for (size_t i = 0; i < count && kept; i++) {
        ages[i] = tarn_history_age((uint32_t)seen[i].id, seen[i].id, scan->now);
        kept = !scan->keep || scan->keep(&seen[i], scan->ctx);
    }
    tarn_unlock();
    for (size_t i = 0; i < count && kept; i++) {
        count_on_loop(scan, &seen[i]);
        kept = !scan->add || scan->add(&seen[i], ages[i], scan->ctx);
    }
    return kept;
}

static void find_stuck_loops(struct tarn_scan *scan)
{
    tarn_lock();
    for (uint32_t i = 0; i < scan->loops.count; i++) {
        struct tarn_scanned_loop *loop = tarn_set_at(&scan->loops, i);
        // An idle loop's mark is new each time.
        uint64_t mark = loop->has_work || loop->running > 0 ? loop->progress : ~(uint64_t)scan->now;
        int64_t still = tarn_history_age(loop->key, mark, scan->now);
        loop->info.stuck = still >= STUCK_AFTER ? still : 0;
    }
    tarn_unlock();
}

bool tarn_scan(struct tarn_scan *scan)
{
    const struct tarn_survey *survey = tarn_layer_at(TARN_LAYER_TASK)->survey;
    struct pass pass = {.scan = scan};
    tarn_set_clear(&scan->loops);
    scan->now = tarn_os_now();
    if (!survey)
        return true;
    tarn_lock();
    survey->loops(add_loop, &pass);
    tarn_unlock();
    uint32_t cursor = 0;
    do {
        if (pass.failed || !scan_batch(scan, survey, &cursor))
            return false;
    } while (cursor);
    find_stuck_loops(scan);
    return true;
}

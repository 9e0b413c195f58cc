// Prometheus text. No two samples of a metric may have the same labels, so pools carry their ids,
// and tasks are summed by name.
#include "base/memory.h"
#include "base/report.h"
#include "inspect/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void write_heading(struct tarn_writer *out, const char *group, const char *metric,
                          const char *help)
{
    tarn_writef(out, "# HELP tarn_%s%s %s\n# TYPE tarn_%s%s %s\n", group, metric, help, group,
                metric, strstr(metric, "_total") ? "counter" : "gauge");
}

static void pool_metrics(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    for (size_t k = 0; k < TARN_POOL_FIGURES; k++) {
        for (size_t i = 0; i < snapshot->pool_count; i++) {
            const tarn_pool_info *pool = &snapshot->pools[i];
            struct tarn_pool_figure figure = tarn_pool_figure(pool, k);
            if (!i)
                write_heading(out, "pool_", figure.metric, figure.help);
            tarn_writef(out, "tarn_pool_%s{pool=\"", figure.metric);
            tarn_write_quoted(out, TARN_FOR_LABEL, pool->name);
            tarn_writef(out, "\",id=\"%" PRIu64 "\"} %" PRIu64 "\n", pool->id, figure.value);
        }
    }
}

static void loop_metrics(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    enum { POLLS, TICKS, STUCK, FIGURES };
    static const struct {
        const char *metric, *help;
    } figures[FIGURES] = {
        [POLLS] = {"polls_total", "Turns of a thread's loop, ticks included."},
        [TICKS] = {"ticks_total", "Ticks of a thread's loop."},
        [STUCK] = {"stuck_seconds", "How long it has had work and not moved. Needs the tracker."},
    };
    for (size_t k = 0; k < FIGURES && snapshot->loop_count; k++) {
        write_heading(out, "loop_", figures[k].metric, figures[k].help);
        for (size_t i = 0; i < snapshot->loop_count; i++) {
            const tarn_loop_info *loop = &snapshot->loops[i];
            tarn_writef(out, "tarn_loop_%s{thread=\"%" PRIu64 "\"} ", figures[k].metric,
                        loop->thread);
            if (k == STUCK)
                tarn_write_seconds(out, loop->stuck);
            else
                tarn_writef(out, "%" PRIu64, k == POLLS ? loop->polls : loop->ticks);
            tarn_write(out, "\n");
        }
    }
}

struct tally {
    const char *name;
    tarn_task_state state;
    uint32_t count;
};

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->state - (int)b->state;
}

static void task_metrics(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    size_t count = snapshot->stack_count;
    struct tally *tallies = TARN_NEW_ARRAY(struct tally, count);
    if (!tallies) {
        out->failed = !tarn_error(ENOMEM, "no memory to sum a snapshot's tasks");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const tarn_stack_info *stack = &snapshot->stacks[i];
        tallies[i] = (struct tally){stack->name, stack->state, stack->count};
    }
    qsort(tallies, count, sizeof *tallies, compare_tallies);
    write_heading(out, "", "tasks", "Live tasks, by function or kind.");
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_tallies(&tallies[i], &tallies[i + 1]) == 0) {
            tallies[i + 1].count += tallies[i].count;
            continue;
        }
        tarn_write(out, "tarn_tasks{name=\"");
        tarn_write_quoted(out, TARN_FOR_LABEL, tallies[i].name);
        tarn_writef(out, "\",state=\"%s\"} %" PRIu32 "\n", tarn_state_name(tallies[i].state),
                    tallies[i].count);
    }
    TARN_DELETE_ARRAY(struct tally, tallies, count);
}

void tarn_write_prometheus(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    pool_metrics(out, snapshot);
    loop_metrics(out, snapshot);
    if (snapshot->stack_count)
        task_metrics(out, snapshot);
}

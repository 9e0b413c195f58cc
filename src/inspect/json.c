// JSON, with one record to a line.
#include "base/settings.h"
#include "inspect/writer.h"

#include <inttypes.h>

static void write_string(struct tarn_writer *out, const char *key, const char *text)
{
    tarn_write(out, key);
    tarn_write(out, "\"");
    tarn_write_quoted(out, TARN_FOR_JSON, text);
    tarn_write(out, "\"");
}

static void write_time(struct tarn_writer *out, const char *key, int64_t ns)
{
    tarn_write(out, key);
    if (ns == TARN_NO_AGE)
        tarn_write(out, "null");
    else
        tarn_write_seconds(out, ns);
}

static void begin_record(struct tarn_writer *out, size_t index)
{
    tarn_write(out, index ? ",\n{" : "\n{");
}

static void write_settings(struct tarn_writer *out, const tarn_settings *settings)
{
    char value[TARN_SETTING_TEXT];
    const char *name;
    tarn_write(out, ",\n\"settings\":{");
    for (size_t i = 0; (name = tarn_setting_show(settings, i, value)); i++)
        tarn_writef(out, "%s\"%s\":\"%s\"", i ? "," : "", name, value);
    tarn_write(out, "}");
}

static void json_pools(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    static const char *const policies[] = {[TARN_TRIM_GRADUAL] = "gradual",
                                           [TARN_TRIM_GENERATIONAL] = "generational",
                                           [TARN_TRIM_NEVER] = "never"};
    tarn_write(out, ",\n\"pools\":[");
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const tarn_pool_info *pool = &snapshot->pools[i];
        begin_record(out, i);
        write_string(out, "\"name\":", pool->name);
        tarn_writef(out, ",\"id\":%" PRIu64, pool->id);
        for (size_t k = 0; k < TARN_POOL_FIGURES; k++) {
            struct tarn_pool_figure figure = tarn_pool_figure(pool, k);
            tarn_writef(out, ",\"%s\":%" PRIu64, figure.key, figure.value);
        }
        tarn_writef(out, ",\"trim\":\"%s\",\"fixed\":%s}", policies[pool->trim],
                    pool->fixed ? "true" : "false");
    }
    tarn_write(out, "]");
}

static void json_loops(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    tarn_write(out, ",\n\"loops\":[");
    for (size_t i = 0; i < snapshot->loop_count; i++) {
        const tarn_loop_info *loop = &snapshot->loops[i];
        begin_record(out, i);
        write_string(out, "\"name\":", loop->name);
        tarn_writef(
            out, ",\"thread\":%" PRIu64 ",\"tasks\":%zu,\"polls\":%" PRIu64 ",\"ticks\":%" PRIu64,
            loop->thread, loop->tasks, loop->polls, loop->ticks);
        write_time(out, ",\"stuck\":", loop->stuck);
        tarn_write(out, "}");
    }
    tarn_write(out, "]");
}

// What a task shares with its level of stack.
static void write_likeness(struct tarn_writer *out, const tarn_stack_info *stack)
{
    write_string(out, "\"name\":", stack->name);
    tarn_writef(out, ",\"thread\":%" PRIu64 ",\"state\":\"%s\",\"line\":%" PRIu32, stack->thread,
                tarn_state_name(stack->state), stack->line);
    write_string(out, ",\"file\":", stack->file);
    write_string(out, ",\"waits_for\":", stack->waits_for);
    write_string(out, ",\"awaited_by\":", stack->awaited_by);
}

static void json_stacks(struct tarn_writer *out, const tarn_snapshot *snapshot, bool folded)
{
    size_t shown = 0;
    size_t omitted = 0;
    tarn_write(out, ",\n\"stacks\":[");
    for (size_t i = 0; i < snapshot->stack_count && !out->failed; i++) {
        const tarn_stack_info *stack = &snapshot->stacks[i];
        if (folded && tarn_stack_cut(stack, shown)) {
            omitted += stack->count;
            continue;
        }
        begin_record(out, shown++);
        write_likeness(out, stack);
        write_time(out, ",\"oldest\":", stack->oldest);
        tarn_writef(out, ",\"depth\":%" PRIu32 ",\"count\":%" PRIu32 "}", stack->depth,
                    stack->count);
    }
    tarn_writef(out, "],\n\"task_count\":%zu,\"tasks_omitted\":%zu", snapshot->task_count, omitted);
}

static void json_tasks(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    tarn_write(out, ",\n\"tasks\":[");
    for (size_t i = 0; i < snapshot->task_count && !out->failed; i++) {
        const tarn_task_info *task = &snapshot->tasks[i];
        begin_record(out, i);
        write_likeness(out, &snapshot->stacks[task->stack]);
        write_time(out, ",\"age\":", task->age);
        // As strings: an id needs more bits than many readers' numbers have.
        tarn_writef(out, ",\"id\":\"%" PRIx64 "\",\"parent\":", task->id);
        if (task->parent == TARN_NO_PARENT)
            tarn_write(out, "null}");
        else
            tarn_writef(out, "\"%" PRIx64 "\"}", snapshot->tasks[task->parent].id);
    }
    tarn_write(out, "]");
}

void tarn_write_json(struct tarn_writer *out, const tarn_snapshot *snapshot, bool folded)
{
    write_string(out, "{\"version\":1,\"program\":", snapshot->program);
    tarn_writef(out, ",\"process\":%" PRIu64, snapshot->process);
    write_time(out, ",\"time\":", snapshot->time);
    write_settings(out, &snapshot->settings);
    json_pools(out, snapshot);
    json_loops(out, snapshot);
    json_stacks(out, snapshot, folded);
    if (!folded)
        json_tasks(out, snapshot);
    tarn_write(out, "}\n");
}

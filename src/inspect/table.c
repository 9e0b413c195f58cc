// The table for people. Names come last on each line, so that no name's width breaks a column.
#include "inspect/writer.h"

#include <inttypes.h>

static void write_name(struct tarn_writer *out, const char *before, const char *name)
{
    tarn_write(out, before);
    tarn_write_quoted(out, TARN_FOR_TERMINAL, name);
}

static void write_pools(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    tarn_writef(out, "%7s %6s %7s %7s %10s %8s %9s %11s %7s  pool\n", "in use", "idle", "peak",
                "ceiling", "bytes", "created", "destroyed", "turned away", "trimmed");
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const tarn_pool_info *pool = &snapshot->pools[i];
        tarn_writef(out,
                    "%7zu %6zu %7zu %7zu %10" PRIu64 " %8" PRIu64 " %9" PRIu64 " %11" PRIu64
                    " %7" PRIu64,
                    pool->in_use, pool->idle, pool->peak, pool->ceiling, pool->bytes, pool->created,
                    pool->destroyed, pool->turned_away, pool->trimmed);
        write_name(out, "  ", pool->name);
        tarn_write(out, "\n");
    }
}

static void write_loops(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    tarn_writef(out, "\n%7s %7s %10s %10s  loop\n", "tasks", "thread", "polls", "ticks");
    for (size_t i = 0; i < snapshot->loop_count; i++) {
        const tarn_loop_info *loop = &snapshot->loops[i];
        tarn_writef(out, "%7zu %7" PRIu64 " %10" PRIu64 " %10" PRIu64, loop->tasks, loop->thread,
                    loop->polls, loop->ticks);
        write_name(out, "  ", loop->name);
        if (loop->stuck)
            tarn_writef(out, ", STUCK for %" PRId64 "s", loop->stuck / TARN_SECONDS(1));
        tarn_write(out, "\n");
    }
}

static void write_stack(struct tarn_writer *out, const tarn_stack_info *stack)
{
    tarn_writef(out, "%7" PRIu32 " ", stack->count);
    if (stack->thread)
        tarn_writef(out, "%7" PRIu64, stack->thread);
    else
        tarn_writef(out, "%7s", "-");
    if (stack->oldest == TARN_NO_AGE)
        tarn_writef(out, " %10s", "-");
    else
        tarn_writef(out, " %9" PRId64 "s", stack->oldest / TARN_SECONDS(1));
    tarn_writef(out, " %10s  %*s", tarn_state_name(stack->state), 2 * (int)stack->depth, "");
    write_name(out, "", stack->name);
    if (stack->line) {
        write_name(out, " at ", stack->file);
        tarn_writef(out, ":%" PRIu32, stack->line);
    }
    if (*stack->waits_for)
        write_name(out, ", waits for ", stack->waits_for);
    if (!stack->depth) {
        write_name(out, " (", stack->awaited_by);
        tarn_write(out, ")");
    }
    tarn_write(out, "\n");
}

static void write_stacks(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    tarn_writef(out, "\n%7s %7s %10s %10s  stack\n", "tasks", "thread", "oldest", "state");
    size_t shown = 0;
    size_t omitted = 0;
    for (size_t i = 0; i < snapshot->stack_count; i++) {
        if (tarn_stack_cut(&snapshot->stacks[i], shown)) {
            omitted += snapshot->stacks[i].count;
        } else {
            write_stack(out, &snapshot->stacks[i]);
            shown++;
        }
    }
    if (omitted)
        tarn_writef(out, "%7zu more are not shown\n", omitted);
}

void tarn_write_table(struct tarn_writer *out, const tarn_snapshot *snapshot)
{
    write_pools(out, snapshot);
    if (snapshot->loop_count)
        write_loops(out, snapshot);
    if (snapshot->stack_count)
        write_stacks(out, snapshot);
}

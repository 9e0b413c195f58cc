#define CHECK_NO_MAIN
#include "support/tracking.h"

#include "check.h"

#ifdef __linux__
#include <ftw.h>

static char home[64];

const char *home_enter(void)
{
    strcpy(home, "/tmp/tarn-test-XXXXXX"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    CHECK(mkdtemp(home));
    CHECK(!setenv("XDG_RUNTIME_DIR", home, 1) && !setenv("TMPDIR", home, 1));
    return home;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void home_leave(void)
{
    CHECK_EQ(nftw(home, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}
#endif

const tarn_stack_info *stack_named(const tarn_snapshot *snapshot, const char *name)
{
    const tarn_stack_info *found = NULL;
    for (size_t i = 0; i < snapshot->stack_count; i++) {
        if (strcmp(snapshot->stacks[i].name, name) == 0) {
            CHECK(!found);
            found = &snapshot->stacks[i];
        }
    }
    CHECK(found);
    return found;
}

void check_tree(const tarn_snapshot *snapshot)
{
    uint32_t *counts = calloc(snapshot->stack_count + 1, sizeof *counts);
    CHECK(counts);
    for (size_t i = 0; i < snapshot->task_count; i++) {
        const tarn_task_info *task = &snapshot->tasks[i];
        CHECK(task->stack < snapshot->stack_count);
        counts[task->stack]++;
        CHECK_EQ(snapshot->stacks[task->stack].parent, task->parent == TARN_NO_PARENT
                                                           ? TARN_NO_PARENT
                                                           : snapshot->tasks[task->parent].stack);
    }
    for (size_t i = 0; i < snapshot->stack_count; i++) {
        const tarn_stack_info *stack = &snapshot->stacks[i];
        CHECK_EQ(stack->count, counts[i]);
        // Depth first: the parent is the one before, or an ancestor of that.
        uint32_t above = (uint32_t)i - 1;
        while (above != TARN_NO_PARENT && snapshot->stacks[above].depth >= stack->depth)
            above = snapshot->stacks[above].parent;
        CHECK_EQ(stack->parent, above);
        CHECK_EQ(stack->depth, above == TARN_NO_PARENT ? 0 : snapshot->stacks[above].depth + 1);
    }
    free(counts);
}

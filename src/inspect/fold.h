// From tasks as they were sighted to a tree of who awaits whom, with equal stacks folded.
#ifndef TARN_INSPECT_FOLD_H
#define TARN_INSPECT_FOLD_H

#include "base/survey.h"
#include "inspect/set.h"

struct tarn_fold {
    struct tarn_set sites, tasks, sources, levels;
};

struct tarn_fold tarn_fold_empty(void);

// The task's strings must last, and be one pointer wherever they are one name. False for lack of
// memory.
bool tarn_fold_add(struct tarn_fold *fold, const struct tarn_task_sighting *task, uint64_t thread,
                   int64_t age);

// Links the tasks and folds them into `levels`. False for lack of memory, as is the next.
bool tarn_fold_stacks(struct tarn_fold *fold);

// Fills arrays of `tasks.count` and `levels.count`.
bool tarn_fold_export(struct tarn_fold *fold, tarn_task_info *tasks, tarn_stack_info *stacks);

void tarn_fold_free(struct tarn_fold *fold);

#endif

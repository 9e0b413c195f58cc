// What the tests of snapshots and the tracker share.
#ifndef TESTS_SUPPORT_TRACKING_H
#define TESTS_SUPPORT_TRACKING_H

#include <tarn/inspect.h>

// Quotes, a backslash, a newline, a terminal escape, a change of direction, another script, and a
// byte that is not UTF-8.
#define HOSTILE_NAME                  \
    "a\"b\\c\nd\033[31me\xe2\x80\xae" \
    "f\xe6\xb1\xa0g\xffh"

// Points every place where a tracker may listen at a new, empty directory, and returns that.
const char *home_enter(void);

// Removes it, and all in it.
void home_leave(void);

// The only level of stack with this name.
const tarn_stack_info *stack_named(const tarn_snapshot *snapshot, const char *name);

// Checks that the tasks and the stacks describe one tree.
void check_tree(const tarn_snapshot *snapshot);

#endif

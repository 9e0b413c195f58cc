// Runs part of a test in a forked process.
#ifndef TESTS_SUPPORT_CHILD_H
#define TESTS_SUPPORT_CHILD_H

typedef struct {
    int status;        // The exit status, or minus the signal that ended it.
    char errors[4096]; // The start of what it wrote to stderr.
} child_outcome;

// Returning from `body` is status 0. A child that hangs dies of SIGALRM.
child_outcome child_run(void (*body)(void *ctx), void *ctx);

// The same, but ends the test with the child's stderr unless the status is 0.
void child_must_pass(void (*body)(void *ctx), void *ctx);

#endif

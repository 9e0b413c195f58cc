#define CHECK_NO_MAIN
#include "support/child.h"
#include "check.h"
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef UNDER_COVERAGE
#include <gcov.h>
#endif

child_outcome child_run(void (*body)(void *ctx), void *ctx)
{
    FILE *errors = tmpfile();
    CHECK(errors);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        CHECK(dup2(fileno(errors), STDERR_FILENO) >= 0);
        CHECK_EQ(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), 0);
        alarm(30);
        body(ctx);
#ifdef UNDER_COVERAGE
        __gcov_dump();
#endif
        _Exit(EXIT_SUCCESS);
    }

    int status = 0;
    CHECK_EQ(waitpid(child, &status, 0), child);
    child_outcome outcome = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    CHECK(pread(fileno(errors), outcome.errors, sizeof outcome.errors - 1, 0) >= 0);
    CHECK_EQ(fclose(errors), 0);
    return outcome;
}

void child_must_pass(void (*body)(void *ctx), void *ctx)
{
    child_outcome outcome = child_run(body, ctx);
    (void)fputs(outcome.errors, stderr);
    CHECK_EQ(outcome.status, 0);
}

// What shows only from outside the process: the environment, stderr and aborts.
#include "check.h"
#include "support/child.h"
#include "support/pools.h"
#include <signal.h>
#include <unistd.h>

TARN_POOL(requests, int);

static void put_twice(void *ctx)
{
    (void)ctx;
    int *request = requests_get();
    requests_put(request);
    requests_put(request);
}

TEST(by_default_misuse_prints_the_name_and_aborts)
{
    child_outcome outcome = child_run(put_twice, NULL);
    CHECK_EQ(outcome.status, -SIGABRT);
    CHECK(strstr(outcome.errors, "requests"));
}

// The next case runs this one in a new process, and reads what it prints.
TEST(print_settings)
{
    tarn_settings now = tarn_settings_get();
    CHECK_GE(fprintf(stderr, "<%lld %g %g %zu %zu %zu %zu %zu %d>\n", (long long)now.trim_interval,
                     now.idle_ratio, now.release_ratio, now.max_idle, now.start_ceiling,
                     now.min_idle, now.trim_ticks, now.hysteresis, now.barrier),
             1);
}

static void restart_with(void *variables)
{
    for (char **variable = variables; *variable; variable++)
        CHECK_EQ(putenv(*variable), 0);
    CHECK_EQ(execl("/proc/self/exe", "process", "print_settings", (char *)NULL), 0);
}

TEST(settings_start_from_the_environment)
{
    child_outcome outcome = child_run(
        restart_with,
        (char *[]){"TARN_TRIM_INTERVAL=2s", "TARN_IDLE_RATIO=0.1", "TARN_RELEASE_RATIO=0.2",
                   "TARN_MAX_IDLE=3", "TARN_START_CEILING=4", "TARN_MIN_IDLE=5",
                   "TARN_TRIM_TICKS=6", "TARN_HYSTERESIS=7", "TARN_BARRIER=0", NULL});
    CHECK_EQ(outcome.status, 0);
    CHECK_STR(outcome.errors, "print_settings\n<2000000000 0.1 0.2 3 4 5 6 7 0>\n");
}

TEST(a_variable_that_does_not_parse_is_named_and_its_default_stands)
{
    child_outcome outcome =
        child_run(restart_with, (char *[]){"TARN_START_CEILING=lots\x1b[2J", "TARN_IDLE_RATIO=2",
                                           "TARN_MIN_IDLE=5", NULL});
    CHECK_EQ(outcome.status, 0);
    CHECK(strstr(outcome.errors, "TARN_START_CEILING") &&
          strstr(outcome.errors, "TARN_IDLE_RATIO"));
    CHECK(!strchr(outcome.errors, '\x1b'));
    CHECK(strstr(outcome.errors, "<5000000000 0.5 0.25 0 256 5 300 2 1>"));
}

static void leave_everything_running(void *ctx)
{
    (void)ctx;
    requests_put(requests_get());
    CHECK(tarn_trimmer_start(1000));
    exit(7);
}

TEST(exit_needs_no_shutdown)
{
    CHECK_EQ(child_run(leave_everything_running, NULL).status, 7);
}

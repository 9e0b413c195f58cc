// Runs random programs, naming each seed first, so that the last one named is the one that failed.
//
//     test_stress_programs                      a few fixed seeds
//     test_stress_programs soak SEED SECONDS    that seed and those after it
//     test_stress_programs replay SEED SECONDS  that seed again and again, as schedules differ
#define CHECK_NO_MAIN
#include "check.h"
#include "parts/program.h"
#include "support/sanitizer.h"
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

enum { QUICK_SEEDS = UNDER_TSAN ? 8 : 20, PATIENCE_SECONDS = 60 };

// Shows the tasks that a program is stuck on, unless it is stuck on a lock: a second alarm sees to
// that.
static void on_hang(int signal)
{
    (void)signal;
    alarm(5);
    (void)fputs("the program hangs\n", stderr);
    tarn_snapshot_print(NULL, TARN_FORMAT_TABLE, stderr);
    _Exit(EXIT_FAILURE);
}

static size_t run(uint64_t seed)
{
    (void)fprintf(stderr, "seed %" PRIu64 "\n", seed);
    alarm(PATIENCE_SECONDS);
    return program_run(seed);
}

int main(int argc, char **argv)
{
    CHECK_EQ(sigaction(SIGALRM,
                       &(struct sigaction){.sa_handler = on_hang,
                                           .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)},
                       NULL),
             0);
    uint64_t programs = 0;
    uint64_t tokens = 0;
    if (argc == 1) {
        while (programs < QUICK_SEEDS)
            tokens += run(++programs);
    } else {
        bool soaks = strcmp(argv[1], "soak") == 0;
        CHECK(argc == 4 && (soaks || strcmp(argv[1], "replay") == 0));
        uint64_t seed = strtoull(argv[2], NULL, 10);
        int64_t end = tarn_now() + TARN_SECONDS(strtod(argv[3], NULL));
        do
            tokens += run(seed + (soaks ? programs : 0));
        while (++programs && tarn_now() < end);
    }
    (void)printf("%" PRIu64 " programs, %" PRIu64 " values, failures and calls accounted for\n",
                 programs, tokens);
    return EXIT_SUCCESS;
}

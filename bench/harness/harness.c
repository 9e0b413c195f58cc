#include "harness.h"

#include <err.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LINE_PAIR = 128, WARM_PASSES = 2 };

static char **parameters;

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verrx(EXIT_FAILURE, format, arguments);
    va_end(arguments);
}

void *bench_allocate(size_t count, size_t size)
{
    size_t bytes = (count * size / LINE_PAIR + 1) * LINE_PAIR;
    void *memory = aligned_alloc(LINE_PAIR, bytes);
    if (!memory)
        bench_fail("no memory for %zu bytes", bytes);
    return memset(memory, 0, bytes);
}

int bench_dispatch(int argc, char **argv, const bench_workload *workloads, size_t count)
{
    if (argc < 2)
        bench_fail("expected WORKLOAD key=value...");
    parameters = argv + 2;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(workloads[i].name, argv[1]) == 0) {
            workloads[i].run();
            return EXIT_SUCCESS;
        }
    }
    return BENCH_NOT_OFFERED;
}

static const char *value_of(const char *key)
{
    size_t length = strlen(key);
    const char *text = "";
    for (char **word = parameters; *word; word++)
        if (strncmp(*word, key, length) == 0 && (*word)[length] == '=')
            text = *word + length + 1;
    return text;
}

size_t bench_parameter(const char *key, size_t most)
{
    char *end = NULL;
    unsigned long value = strtoul(value_of(key), &end, 10);
    if (*end || value < 1 || value > most)
        bench_fail("expected %s=N, with N from 1 to %zu", key, most);
    return value;
}

size_t bench_option(const char *key, size_t most)
{
    return *value_of(key) ? bench_parameter(key, most) : 0;
}

void bench_report(double figure)
{
    printf("%.6g\n", figure);
}

size_t bench_resident_bytes(void)
{
    // Unlike statm, whose counts lag, this one walks the page tables.
    FILE *file = fopen("/proc/self/smaps_rollup", "re");
    if (!file)
        err(EXIT_FAILURE, "smaps_rollup");
    size_t kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "Rss:", 4) == 0)
            kib = strtoul(line + 4, NULL, 10);
    (void)fclose(file);
    return kib << 10;
}

// The threads of a job. The first leads: it sets `rounds` while the others wait at the barrier.
struct team {
    const bench_job *job;
    pthread_barrier_t barrier;
    size_t rounds; // 0 dismisses the team.
};

struct member {
    struct team *team;
    size_t index;
    pthread_t thread;
    void *state;
};

static void enter(struct member *member)
{
    if (member->team->job->enter)
        member->state = member->team->job->enter(member->index);
}

static void leave(const struct member *member)
{
    if (member->team->job->leave)
        member->team->job->leave(member->state);
}

// Runs every placement, starting and ending with the other threads. False once dismissed.
static bool pass(const struct member *member)
{
    struct team *team = member->team;
    pthread_barrier_wait(&team->barrier);
    size_t rounds = team->rounds;
    if (rounds == 0)
        return false;
    for (size_t i = 0; i < BENCH_PLACEMENTS; i++)
        team->job->loops[i](member->state, rounds);
    pthread_barrier_wait(&team->barrier);
    return true;
}

static void *follow(void *member)
{
    enter(member);
    while (pass(member))
        continue;
    leave(member);
    return NULL;
}

int64_t bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static double time_pass(const struct member *leader, size_t rounds)
{
    leader->team->rounds = rounds;
    int64_t start = bench_now();
    pass(leader);
    return (double)(bench_now() - start);
}

// The rounds that fill `ns`. It waits for two long passes running, since one may be a cold start.
static size_t warm_up(const struct member *leader, double ns)
{
    size_t rounds = 1;
    double took = 0;
    for (int long_passes = 0; long_passes < WARM_PASSES;) {
        took = time_pass(leader, rounds);
        if (took >= ns / 3) {
            long_passes++;
        } else {
            long_passes = 0;
            rounds *= took < ns / 32 ? 8 : 2;
        }
    }
    return (size_t)((double)rounds * ns / took) + 1;
}

static void lead(struct member *leader)
{
    double ns = (double)bench_parameter("ms", 60000) * 1e6;
    enter(leader);
    size_t rounds = warm_up(leader, ns);
    double operations = (double)rounds * BENCH_PLACEMENTS * (double)leader->team->job->operations;
    for (size_t left = bench_parameter("samples", 100); left > 0; left--)
        bench_report(time_pass(leader, rounds) / operations);
    time_pass(leader, 0);
    leave(leader);
}

void bench_measure(const bench_job *job)
{
    size_t threads = job->threads ? job->threads : 1;
    struct team team = {.job = job};
    pthread_barrier_init(&team.barrier, NULL, (unsigned)threads);
    struct member *members = bench_allocate(threads, sizeof *members);
    for (size_t i = 0; i < threads; i++) {
        members[i] = (struct member){.team = &team, .index = i};
        if (i > 0 && pthread_create(&members[i].thread, NULL, follow, &members[i]) != 0)
            bench_fail("cannot start %zu threads", threads);
    }
    lead(&members[0]);
    for (size_t i = 1; i < threads; i++)
        pthread_join(members[i].thread, NULL);
    free(members);
    pthread_barrier_destroy(&team.barrier);
}

void bench_time(bench_loop *const *loops, size_t operations)
{
    bench_measure(&(bench_job){.loops = loops, .operations = operations});
}

#include "run.h"

#include "harness.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_BYTES = 64, MOST_WORDS = MOST_PARAMETERS + 3 };

typedef struct command {
    char program[PATH_MAX];
    char words[MOST_WORDS][WORD_BYTES];
    char *argv[1 + MOST_WORDS + 1];
    size_t count; // Of words.
} command;

static char *next_word(command *line)
{
    char *word = line->words[line->count++];
    line->argv[line->count] = word;
    return word;
}

static void add_parameter(command *line, parameter given)
{
    (void)snprintf(next_word(line), WORD_BYTES, "%s=%lu", given.key, given.value);
}

static void compose(command *line, const result *of, const subject *who, const method *how)
{
    const workload *what = &of->workload;
    *line = (command){.argv = {line->program}};
    (void)snprintf(line->program, sizeof line->program, "%s/%s-%s", BENCH_SUBJECTS, of->suite->name,
                   who->name);
    (void)snprintf(next_word(line), WORD_BYTES, "%s", what->loop);
    add_parameter(line, (parameter){"samples", SAMPLES});
    add_parameter(line, (parameter){"ms", how->ms * (what->longer ? what->longer : 1UL)});
    for (size_t i = 0; i < MOST_PARAMETERS && what->parameters[i].key; i++)
        add_parameter(line, what->parameters[i]);
}

// Starts the program, and returns its standard output, or NULL.
static FILE *start(const command *line, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        err(EXIT_FAILURE, "pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawn(child, line->program, &actions, NULL, line->argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0)
        return fdopen(ends[0], "r");
    close(ends[0]);
    warnx("%s: %s", line->program, strerror(error));
    return NULL;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

// Leaves the figures sorted.
static double median(double *figures, size_t count)
{
    qsort(figures, count, sizeof *figures, ascending);
    return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}

// The median of the figures in `output`, or 0 if it holds anything else.
static double read_figures(FILE *output)
{
    double samples[SAMPLES];
    size_t count = 0;
    char text[WORD_BYTES];
    while (fgets(text, sizeof text, output)) {
        char *end = NULL;
        double figure = strtod(text, &end);
        if (count == SAMPLES || *end != '\n' || !(figure > 0))
            return 0;
        samples[count++] = figure;
    }
    return count ? median(samples, count) : 0;
}

static outcome run_once(const command *line, double *figure)
{
    pid_t child = 0;
    FILE *output = start(line, &child);
    if (!output)
        return FAILED;
    *figure = read_figures(output);
    (void)fclose(output);
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status))
        warnx("%s: %s", line->program, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) == BENCH_NOT_OFFERED)
        return LEFT_OUT;
    return status == 0 && *figure > 0 ? MEASURED : FAILED;
}

// NULL if none ran, or if one failed: it might have been the best.
static const entry *best_peer(const result *in, unsigned groups)
{
    const entry *best = NULL;
    for (const entry *other = in->entries; other < in->entries + in->count; other++) {
        if (!(other->subject->peer_of & groups))
            continue;
        if (other->outcome == FAILED)
            return NULL;
        if (other->outcome == MEASURED && (!best || other->median < best->median))
            best = other;
    }
    return best;
}

static void judge(entry *ours, const result *in)
{
    const workload *what = &in->workload;
    const subject *who = ours->subject;
    ours->peer = best_peer(in, what->against ? what->against : who->against);
    if (ours->peer) {
        ours->ratio = ours->peer->median / ours->median;
        ours->target = who->target > 0 && who->target < what->target ? who->target : what->target;
    }
    if (what->at_most > 0)
        ours->verdict = ours->median <= what->at_most ? MET : MISSED;
    else if (ours->target > 0)
        ours->verdict = ours->ratio >= ours->target ? MET : MISSED;
}

static bool listed(const char *name, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (strlen(name) == length && strncmp(name, list, length) == 0)
            return true;
    }
    return false;
}

void run_workload(result *out, const method *how)
{
    for (const subject *who = out->suite->subjects; who->name; who++)
        if (!how->only || listed(who->name, how->only))
            out->entries[out->count++] = (entry){.subject = who, .outcome = MEASURED};

    // In turn, so that a slow spell of the machine falls on all alike.
    double figures[MOST_SUBJECTS][MOST_ROUNDS];
    for (size_t round = 0; round < how->rounds; round++) {
        for (size_t i = 0; i < out->count; i++) {
            if (out->entries[i].outcome != MEASURED)
                continue;
            command line;
            compose(&line, out, out->entries[i].subject, how);
            out->entries[i].outcome = run_once(&line, &figures[i][round]);
        }
    }

    for (size_t i = 0; i < out->count; i++) {
        if (out->entries[i].outcome != MEASURED)
            continue;
        out->entries[i].median = median(figures[i], how->rounds);
        out->entries[i].lowest = figures[i][0];
        out->entries[i].highest = figures[i][how->rounds - 1];
    }
    for (size_t i = 0; i < out->count; i++)
        if (out->entries[i].outcome == MEASURED && out->entries[i].subject->against)
            judge(&out->entries[i], out);
}

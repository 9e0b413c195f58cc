// The benchmark driver's command line.
#include "report.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, MOST_MS = 10000 };

static const char usage[] =
    "usage: bench [OPTION]... [SUITE | SUITE/WORKLOAD]... [KEY=VALUE]...\n"
    "Times tarn beside its peers. KEY=VALUE changes a parameter of the chosen workloads.\n"
    "\n"
    "  --list          name the workloads and their parameters, and run nothing\n"
    "  --quick         one short round: a rough answer\n"
    "  --rounds N      processes for each subject (5)\n"
    "  --ms N          the length of a sample (10)\n"
    "  --only LIST     only these subjects, as in tarn,dpdk\n"
    "  --json FILE     write the results there too\n"
    "  --check         exit 1 if a target is missed\n";

typedef struct options {
    method how;
    const char *json;
    bool list, check;
} options;

typedef struct plan {
    result *results;
    size_t count;
} plan;

static unsigned long number(const char *name, const char *text, unsigned long most)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 10);
    if (*end || value < 1 || value > most)
        errx(EXIT_USAGE, "%s: expected a number from 1 to %lu", name, most);
    return value;
}

static options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"list", no_argument, NULL, 'l'},
        {"quick", no_argument, NULL, 'q'},
        {"rounds", required_argument, NULL, 'r'},
        {"ms", required_argument, NULL, 'm'},
        {"only", required_argument, NULL, 'o'},
        {"json", required_argument, NULL, 'j'},
        {"check", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options chosen = {.how = {.rounds = 5, .ms = 10}};
    for (int letter = 0; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (letter) {
        case 'l':
            chosen.list = true;
            break;
        case 'q':
            chosen.how.rounds = 1;
            chosen.how.ms = 5;
            break;
        case 'r':
            chosen.how.rounds = (unsigned)number("--rounds", optarg, MOST_ROUNDS);
            break;
        case 'm':
            chosen.how.ms = (unsigned)number("--ms", optarg, MOST_MS);
            break;
        case 'o':
            chosen.how.only = optarg;
            break;
        case 'j':
            chosen.json = optarg;
            break;
        case 'c':
            chosen.check = true;
            break;
        default:
            (void)fputs(usage, letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    return chosen;
}

// Whether `word` is SUITE or SUITE/WORKLOAD.
static bool names(const char *word, const suite *in, const workload *what)
{
    size_t length = strlen(in->name);
    return strncmp(word, in->name, length) == 0 &&
           (!word[length] || (word[length] == '/' && strcmp(word + length + 1, what->name) == 0));
}

// Adds the workloads that `word` names, or all if it is NULL.
static void choose(plan *runs, const char *word)
{
    size_t before = runs->count;
    for (const suite *const *in = suites; *in; in++) {
        for (const workload *what = (*in)->workloads; what->name; what++) {
            if (word && !names(word, *in, what))
                continue;
            result *grown = reallocarray(runs->results, runs->count + 1, sizeof *grown);
            if (!grown)
                err(EXIT_FAILURE, NULL);
            grown[runs->count++] = (result){.suite = *in, .workload = *what};
            runs->results = grown;
        }
    }
    if (runs->count == before)
        errx(EXIT_USAGE, "no such suite or workload: %s (see --list)", word ? word : "");
}

static void set_parameter(const plan *runs, const char *word)
{
    size_t length = strcspn(word, "=");
    bool found = false;
    for (size_t i = 0; i < runs->count; i++) {
        parameter *own = runs->results[i].workload.parameters;
        for (size_t j = 0; j < MOST_PARAMETERS && own[j].key; j++) {
            if (strlen(own[j].key) == length && strncmp(own[j].key, word, length) == 0) {
                own[j].value = number(own[j].key, word + length + 1, INT_MAX);
                found = true;
            }
        }
    }
    if (!found)
        errx(EXIT_USAGE, "no chosen workload takes %s (see --list)", word);
}

static plan make_plan(char **words)
{
    plan runs = {0};
    for (char **word = words; *word; word++)
        if (!strchr(*word, '='))
            choose(&runs, *word);
    if (runs.count == 0)
        choose(&runs, NULL);
    for (char **word = words; *word; word++)
        if (strchr(*word, '='))
            set_parameter(&runs, *word);
    return runs;
}

// Prints the totals, and returns whether the run passed.
static bool sum_up(const plan *runs, bool check)
{
    size_t outcomes[FAILED + 1] = {0};
    size_t verdicts[MISSED + 1] = {0};
    for (const result *each = runs->results; each < runs->results + runs->count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            outcomes[each->entries[i].outcome]++;
            verdicts[each->entries[i].verdict]++;
        }
    }
    printf("%zu measured, %zu failed; %zu of %zu targets met\n", outcomes[MEASURED],
           outcomes[FAILED], verdicts[MET], verdicts[MET] + verdicts[MISSED]);
    return outcomes[MEASURED] > 0 && outcomes[FAILED] == 0 && !(check && verdicts[MISSED] > 0);
}

static bool run_plan(const plan *runs, const options *chosen)
{
    // Opened first, so that a bad path does not waste the run.
    FILE *json = chosen->json ? fopen(chosen->json, "we") : NULL;
    if (chosen->json && !json)
        err(EXIT_FAILURE, "%s", chosen->json);
    printf("%s, %s; rounds: %u. Ratio: the best peer's median over tarn's.\n\n", BENCH_PROCESSOR,
           BENCH_COMPILER, chosen->how.rounds);
    for (size_t i = 0; i < runs->count; i++) {
        (void)fflush(stdout);
        run_workload(&runs->results[i], &chosen->how);
        print_result(&runs->results[i]);
    }
    if (json && (!write_json(json, runs->results, runs->count, &chosen->how) || fclose(json) != 0))
        err(EXIT_FAILURE, "%s", chosen->json);
    return sum_up(runs, chosen->check);
}

int main(int argc, char **argv)
{
    options chosen = read_options(argc, argv);
    plan runs = make_plan(argv + optind);
    bool passed = true;
    if (chosen.list) {
        for (size_t i = 0; i < runs.count; i++)
            print_heading(runs.results[i].suite, &runs.results[i].workload);
    } else {
        passed = run_plan(&runs, &chosen);
    }
    free(runs.results);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

// game: sheep and foxes around a mountain lake, each run by a script of its own. Start reading at
// scripts.c, and then world.c.
#include "heap.h"
#include "hosts.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

static const char usage[] =
    "usage: game [--headless] [--ticks N] [--sheep N] [--seed N]\n"
    "  --headless  run without a window, as fast as possible, and print figures\n"
    "  --ticks N   stop after 1 to 10000000 ticks (headless: 3600)\n"
    "  --sheep N   start each level with 1 to 100000 sheep (4000)\n"
    "  --seed N    choose the maps and the creatures' luck (1)\n";

struct options {
    bool headless, help;
    uint64_t ticks, sheep, seed;
};

static bool parse_number(const char *text, uint64_t low, uint64_t high, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoumax(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number >= low && *number <= high;
}

static bool parse(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        {"headless", no_argument, NULL, 'H'},    {"help", no_argument, NULL, 'h'},
        {"ticks", required_argument, NULL, 't'}, {"sheep", required_argument, NULL, 'n'},
        {"seed", required_argument, NULL, 's'},  {0},
    };
    bool good = true;
    for (int key; good && (key = getopt_long(argc, argv, ":", known, NULL)) != -1;) {
        if (key == 'H')
            options->headless = true;
        else if (key == 'h')
            options->help = true;
        else if (key == 't')
            good = parse_number(optarg, 1, 10000000, &options->ticks);
        else if (key == 'n')
            good = parse_number(optarg, 1, 100000, &options->sheep);
        else
            good = key == 's' && parse_number(optarg, 0, UINT64_MAX, &options->seed);
    }
    return good && optind == argc;
}

// The game cannot go on without memory. Ending it here spares every script the check.
static void *allocate_or_exit(size_t size, size_t align, void *ctx)
{
    void *block = heap_for_tarn.allocate(size, align, ctx);
    if (!block) {
        fputs("game: out of memory\n", stderr);
        _Exit(1);
    }
    return block;
}

// Nor can it go on without a level or a script, as when no worker could start.
static void exit_on_failure(const tarn_unobserved *failure, void *ctx)
{
    (void)ctx;
    if (failure->error != TARN_CANCELLED) {
        fprintf(stderr, "game: %s: %s\n", failure->task, tarn_strerror(failure->error));
        _Exit(1);
    }
}

int main(int argc, char **argv)
{
    struct options options = {.sheep = 4000, .seed = 1};
    bool good = parse(argc, argv, &options);
    if (!good || options.help) {
        fputs(usage, good ? stdout : stderr);
        return good ? 0 : 2;
    }
    tarn_set_allocator(
        &(tarn_allocator){.allocate = allocate_or_exit, .release = heap_for_tarn.release});
    tarn_on_unobserved(exit_on_failure, NULL);

    struct world world;
    world_open(&world, options.seed, (size_t)options.sheep);
    size_t ticks = (size_t)options.ticks;
    int status = options.headless ? run_headless(&world, ticks ? ticks : 3600)
                                  : run_in_window(&world, ticks);
    world_close(&world);

    size_t left = tarn_shutdown();
    if (left)
        fprintf(stderr, "game: %zu objects were still in use at the end\n", left);
    return left ? 1 : status;
}

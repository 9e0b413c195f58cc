#include "creature.h"
#include "heap.h"
#include "hosts.h"
#include "random.h"
#include "stopwatch.h"

#include <inttypes.h>
#include <stdio.h>

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// Of where everyone stands: equal for two runs that went the same way.
static uint64_t checksum(const struct world *world)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < world->count; i++) {
        vec2 at = world->creatures[i]->at;
        sum = scramble(scramble(sum + (uint64_t)(at.x * 256)) + (uint64_t)(at.y * 256));
    }
    return sum;
}

int run_headless(struct world *world, size_t ticks)
{
    double *ms = calloc(ticks, sizeof *ms);
    if (!ms) {
        perror("game");
        return 1;
    }
    size_t last_allocating = 0;
    for (size_t i = 0; i < ticks; i++) {
        uint64_t allocations = heap_count();
        world_finish_loading(world);
        double start = stopwatch_ms();
        world_tick(world);
        ms[i] = stopwatch_ms() - start;
        if (heap_count() != allocations)
            last_allocating = i + 1;
    }
    qsort(ms, ticks, sizeof *ms, ascending);

    printf("ticks                 %zu\n", ticks);
    printf("level                 %u\n", world->level.number);
    printf("creatures             %zu\n", world->count);
    printf("caught                %" PRIu64 "\n", world->tally.caught);
    printf("checksum              %016" PRIx64 "\n", checksum(world));
    printf("allocations           %" PRIu64 "\n", heap_count());
    printf("last_allocating_tick  %zu\n", last_allocating);
    printf("median_tick_us        %.1f\n", 1e3 * ms[ticks / 2]);
    printf("longest_tick_us       %.1f\n", 1e3 * ms[ticks - 1]);
    free(ms);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("game: standard output");
        return 1;
    }
    return 0;
}

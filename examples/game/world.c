#include "world.h"
#include "creature.h"
#include "random.h"
#include "scripts.h"

#include <math.h>

TARN_POOL(maps, struct map);

static void put_map(void *map)
{
    maps_put(map);
}

static size_t population(const struct world *world)
{
    return world->flock + world->flock / SHEEP_PER_FOX + 1;
}

static TARN_ASYNC(load_map, (uint64_t, seed), (unsigned, season))
{
    TARN_BEGIN(struct map * map;);
    self->map = maps_get();
    self->map->seed = seed;
    self->map->season = season;
    TARN_TRY(tarn_yield()); // Lets every creature queue for it, however quick the worker is.
    TARN_TRY(tarn_run(map_paint, self->map));
    TARN_RETURN(tarn_ok_owned(self->map, put_map));
    TARN_FINALLY;
    if (TARN_OUTCOME.error) // A cancel has waited for the job, so nothing is painting it now.
        maps_put(self->map);
    TARN_END;
}

static bool is_empty(void *world)
{
    return ((struct world *)world)->count == 0;
}

static TARN_ASYNC(play_level, (struct world *, world))
{
    TARN_BEGIN(uint64_t random;);
    self->random = scramble(scramble(world->seed) + world->level.number);
    world->level.loading = tarn_share(load_map(self->random, world->level.number - 1));
    for (size_t i = 0; i < population(world); i++) {
        struct creature *creature =
            creature_spawn(world, i < world->flock ? SHEEP : FOX, scramble(self->random + i));
        tarn_group_add(creature->scripts, live(creature), NULL);
    }
    TARN_TRY(tarn_shared_task(world->level.loading));
    world->level.map = TARN_RESULT.value.ptr;

    world->level.ends = tarn_game_now() + TARN_SECONDS(LEVEL_SECONDS);
    while (tarn_game_now() < world->level.ends) {
        world_ring_bell(world, map_random_land(world->level.map, &self->random));
        TARN_TRY(tarn_delay_game(TARN_SECONDS(LEVEL_SECONDS / 10.0)));
    }

    TARN_FINALLY; // Time is up, or the player has skipped the level or quit.
    for (size_t i = world->count; i-- > 0;)
        creature_kill(world->creatures[i]);
    TARN_AWAIT(tarn_until(is_empty, world));
    world->level.map = NULL;
    tarn_shared_release(world->level.loading);
    world->level.loading = NULL;
    TARN_END;
}

static TARN_ASYNC(play, (struct world *, world))
{
    TARN_BEGIN();
    while (!TARN_IS_CANCELLED) {
        world->level.number++;
        world->level.task = play_level(world);
        TARN_AWAIT(world->level.task);
        if (TARN_RESULT.error != TARN_CANCELLED) // A skipped level is no failure.
            TARN_TRY(tarn_ready(TARN_RESULT));
    }
    TARN_END;
}

// It waits for ticks, and not for the world's phase or game time, so a pause does not stop it.
static TARN_ASYNC(animate_menu, (struct world *, world))
{
    TARN_BEGIN();
    for (;;) {
        TARN_TRY(tarn_next_frame());
        world->menu.shown += ((float)world->paused - world->menu.shown) / 5;
        world->menu.pulse = fmodf(world->menu.pulse + 0.1F, 2 * (float)M_PI);
    }
    TARN_END;
}

static int64_t clock_of(void *world)
{
    return ((struct world *)world)->ticks * (TARN_SECONDS(1) / TICKS_PER_SECOND + 1);
}

// Each level starts with a burst of one object a creature from several pools, which are then mostly
// idle until the next. These settings have the pools keep that many.
static void size_pools(size_t burst)
{
    tarn_settings settings = tarn_settings_get();
    settings.start_ceiling = 4 * burst;
    settings.min_idle = burst;
    settings.workers = 1;
    tarn_settings_set(&settings);
}

void world_open(struct world *world, uint64_t seed, size_t flock)
{
    *world = (struct world){.seed = seed, .flock = flock};
    size_pools(population(world) + 16);
    world->creatures = tarn_array_rent(population(world) * sizeof(struct creature *));
    world->bell.rung = tarn_event_create();
    tarn_set_clock(clock_of, world);
    tarn_forget(play(world));
    tarn_forget(animate_menu(world));
}

void world_close(struct world *world)
{
    world_pause(world, false);
    tarn_set_clock(NULL, NULL);
    tarn_loop_close(TARN_FOREVER);
    tarn_event_destroy(world->bell.rung);
    tarn_array_return(world->creatures, population(world) * sizeof(struct creature *));
}

void world_tick(struct world *world)
{
    world->ticks++;
    tarn_tick();
    if (!world->paused)
        tarn_run_phase(PHASE_WORLD);
}

void world_finish_loading(struct world *world)
{
    // A failure reaches the level too, which reports it.
    if (world->level.loading && !world->level.map)
        tarn_wait(tarn_shared_task(world->level.loading));
}

void world_pause(struct world *world, bool paused)
{
    world->paused = paused;
    tarn_set_time_scale(paused ? 0 : 1);
}

void world_skip_level(struct world *world)
{
    world_pause(world, false);
    tarn_cancel(world->level.task);
}

void world_ring_bell(struct world *world, vec2 at)
{
    if (world->paused)
        return;
    world->bell.at = at;
    world->bell.when = tarn_game_now();
    tarn_event_fire(world->bell.rung, (tarn_value){.ptr = &world->bell.at});
}

// The game example, without its window, from the inside.
#include "check.h"
#include "creature.h"
#include "support/pools.h"

enum { FLOCK = 200, FOXES = FLOCK / SHEEP_PER_FOX + 1 };
enum { LEVEL_TICKS = LEVEL_SECONDS * TICKS_PER_SECOND };

static struct world world;

static void fail_test(const tarn_unobserved *failure, void *ctx)
{
    (void)ctx;
    check_failed(failure->task, 0, tarn_strerror(failure->error));
}

static void begin(uint64_t seed)
{
    tarn_on_unobserved(fail_test, NULL);
    world_open(&world, seed, FLOCK);
}

// The harness then checks that shutdown finds nothing, and frees every block.
static void end(void)
{
    world_close(&world);
    CHECK_EQ(world.count, 0);
    CHECK_EQ(tarn_loop_pending(), 0);
    CHECK_EQ(totals_of(NULL).in_use, 0);
}

static void run(int ticks)
{
    for (int i = 0; i < ticks; i++) {
        world_finish_loading(&world);
        world_tick(&world);
    }
}

// Changes when anyone moves or fades.
static double scene(void)
{
    double sum = 0;
    for (size_t i = 0; i < world.count; i++) {
        const struct creature *creature = world.creatures[i];
        sum += (double)(i + 1) * (creature->at.x + 3 * creature->at.y + (float)creature->opacity);
    }
    return sum;
}

static size_t living(enum species species)
{
    size_t n = 0;
    for (size_t i = 0; i < world.count; i++)
        n += world.creatures[i]->species == species && world.creatures[i]->scripts;
    return n;
}

static double scene_of(uint64_t seed)
{
    begin(seed);
    run(300);
    double sum = scene();
    end();
    return sum;
}

TEST(a_seed_decides_the_game)
{
    double first = scene_of(7);
    CHECK(scene_of(7) == first);
    CHECK(scene_of(8) != first);
}

TEST(everyone_waits_for_one_map_while_ticks_go_on)
{
    begin(1);
    CHECK(!world.level.map);
    CHECK_EQ(world.count, FLOCK + FOXES);
    while (!world.level.map)
        world_tick(&world);
    CHECK_EQ(totals_of("maps").created, 1);
    for (size_t i = 0; i < world.count; i++)
        CHECK(world.creatures[i]->map == world.level.map);
    end();
}

TEST(creatures_walk_and_stay_on_land)
{
    begin(2);
    for (int second = 0; second < 10; second++) {
        double before = scene();
        run(TICKS_PER_SECOND);
        CHECK(scene() != before);
        for (size_t i = 0; i < world.count; i++)
            CHECK(map_is_land(world.level.map, world.creatures[i]->at));
    }
    end();
}

TEST(a_wait_ends_by_the_bell_or_by_its_timeout)
{
    begin(3);
    run(1);
    CHECK_EQ(world.tally.called, FLOCK);
    CHECK_EQ(world.tally.wandered, 0);
    run(10 * TICKS_PER_SECOND);
    CHECK_GE(world.tally.wandered, FLOCK / 10);

    run(TICKS_PER_SECOND);
    uint64_t called = world.tally.called, wandered = world.tally.wandered;
    world_ring_bell(&world, (vec2){0, 0});
    CHECK_GE(world.tally.called, called + 1);
    CHECK_EQ(world.tally.wandered, wandered);
    end();
}

TEST(scripts_kill_other_creatures_and_their_own)
{
    begin(4);
    run(LEVEL_TICKS - 1);
    CHECK_GE(world.tally.caught, 12);
    CHECK_GE(world.tally.sated, 1);
    CHECK_EQ(living(SHEEP), FLOCK - world.tally.caught);
    CHECK_EQ(living(FOX), FOXES - world.tally.sated);
    CHECK_LE(world.count, FLOCK - 10);
    CHECK_EQ(totals_of("creatures").in_use, world.count);
    CHECK_EQ(totals_of("live").in_use, world.count);
    end();
}

TEST(a_killed_creature_stays_until_it_has_faded)
{
    begin(5);
    run(1);
    struct creature *victim = world.creatures[0];
    creature_kill(victim);
    creature_kill(victim);
    run(FADE_TICKS - 1);
    CHECK(world.creatures[0] == victim);
    CHECK_EQ(victim->opacity, 1);
    run(1);
    CHECK(world.creatures[0] != victim);
    end();
}

TEST(a_pause_stops_the_world_but_not_the_menu)
{
    begin(6);
    run(200);
    creature_kill(world.creatures[0]);
    world_pause(&world, true);
    struct world before = world;
    double still = scene();
    int64_t time = tarn_game_now();

    run(2 * LEVEL_TICKS);
    world_ring_bell(&world, (vec2){0, 0});
    CHECK(scene() == still);
    CHECK_EQ(tarn_game_now(), time);
    CHECK_EQ(world.level.number, 1);
    CHECK_EQ(world.tally.called, before.tally.called);
    CHECK_EQ(world.tally.wandered, before.tally.wandered);
    CHECK(before.menu.shown == 0 && world.menu.shown > 0.99F);

    world_pause(&world, false);
    run(TICKS_PER_SECOND);
    CHECK(scene() != still);
    CHECK(world.menu.shown < 0.01F);
    end();
}

TEST(levels_change_on_time_and_on_request)
{
    begin(7);
    run(LEVEL_TICKS);
    CHECK_EQ(world.level.number, 1);
    uint64_t first_map = world.level.map->seed;
    run(FADE_TICKS + 3);
    CHECK_EQ(world.level.number, 2);
    CHECK(world.level.map->seed != first_map);
    CHECK_EQ(world.count, FLOCK + FOXES);

    world_pause(&world, true);
    world_skip_level(&world);
    run(FADE_TICKS + 3);
    CHECK_EQ(world.level.number, 3);
    CHECK_EQ(world.count, FLOCK + FOXES);
    end();
}

TEST(levels_can_be_skipped_while_they_load)
{
    begin(8);
    while (world.level.number < 20) {
        world_tick(&world);
        world_skip_level(&world);
    }
    run(FADE_TICKS + 3);
    CHECK(world.level.map);
    CHECK_EQ(world.count, FLOCK + FOXES);
    end();
}

TEST(it_closes_at_any_moment)
{
    begin(9); // The map is not yet with the worker.
    end();
    begin(9); // It is being painted.
    world_tick(&world);
    end();
    begin(9); // Paused, halfway through a change of level.
    run(100);
    world_skip_level(&world);
    run(FADE_TICKS / 2);
    world_pause(&world, true);
    end();
}

TARN_POOL(witnesses, int, .trim = TARN_TRIM_GENERATIONAL);

TEST(once_warm_it_allocates_nothing)
{
    begin(10);
    run(2 * LEVEL_TICKS + 100);
    CHECK_EQ(world.level.number, 3);
    burst(witnesses_pool(), 10);

    size_t allocations = heap_allocations();
    run(3 * LEVEL_TICKS);
    world_pause(&world, true);
    run(3 * LEVEL_TICKS);
    world_skip_level(&world);
    run(LEVEL_TICKS + 100);
    CHECK_EQ(heap_allocations(), allocations);

    CHECK_EQ(world.level.number, 7);
    CHECK_GE(tarn_pool_inspect(witnesses_pool()).trimmed, 1); // So trim checks did run.
    end();
}

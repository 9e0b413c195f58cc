// The game without its window: levels, the pause menu, and the clock that drives them.
//
// The code assumes that tarn's allocations succeed, because main.c gives it an allocator that ends
// the program when one does not.
#ifndef GAME_WORLD_H
#define GAME_WORLD_H

#include "map.h"

#include <tarn/tarn.h>

enum { TICKS_PER_SECOND = 60, LEVEL_SECONDS = 20, SHEEP_PER_FOX = 200 };

// The phase in which creatures move. It does not run while the game is paused.
enum { PHASE_WORLD };

struct world {
    uint64_t seed;
    size_t flock; // The sheep that each level starts with.
    int64_t ticks;
    bool paused;

    struct {
        unsigned number; // From 1.
        tarn_task task;  // A copy of the handle, only for cancelling.
        tarn_shared *loading;
        const struct map *map; // NULL until it has loaded.
        int64_t ends;          // In game time.
    } level;

    struct {
        tarn_event *rung;
        vec2 at;
        int64_t when; // In game time.
    } bell;

    struct {
        float shown; // From 0, hidden, to 1.
        float pulse; // An angle.
    } menu;

    struct creature **creatures; // The living and the fading, in no order.
    size_t count;

    // Over all levels.
    struct {
        uint64_t caught;   // Sheep, by foxes.
        uint64_t sated;    // Foxes that left.
        uint64_t called;   // Waits that the bell ended.
        uint64_t wandered; // Waits that timed out.
    } tally;
};

// Starts the first level on this thread's loop. `world` must stay where it is until it is closed.
void world_open(struct world *world, uint64_t seed, size_t flock);

// Ends every script, and lets it clean up.
void world_close(struct world *world);

// Moves the game on by one fixed step.
void world_tick(struct world *world);

// Blocks while a map is loading. Called before each tick, it makes a game depend on its seed alone,
// and not on how fast the worker is.
void world_finish_loading(struct world *world);

void world_pause(struct world *world, bool paused);
void world_skip_level(struct world *world);

// Calls the sheep that are grazing. It does nothing while the game is paused.
void world_ring_bell(struct world *world, vec2 at);

#endif

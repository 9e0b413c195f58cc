// An entity, and how it owns its scripts.
#ifndef GAME_CREATURE_H
#define GAME_CREATURE_H

#include "world.h"

enum species { SHEEP, FOX, SPECIES };
enum { FADE_TICKS = 24 };

struct creature {
    struct world *world;
    const struct map *map; // NULL until it has loaded; the creature is nowhere until then.
    tarn_group *scripts;   // NULL once it has been killed.
    size_t index;          // In world->creatures.
    uint64_t random;
    vec2 at;
    enum species species;
    int opacity; // From 0 to FADE_TICKS.
    bool faces_left;
};

// Adds a creature, with no script yet, to the world.
struct creature *creature_spawn(struct world *world, enum species species, uint64_t seed);

// Cancels its scripts. It leaves the world once the last has cleaned up, so any script may kill any
// creature, its own too. Harmless on one that is dying.
void creature_kill(struct creature *creature);

#endif

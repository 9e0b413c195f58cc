#include "creature.h"

TARN_POOL(creatures, struct creature);

struct creature *creature_spawn(struct world *world, enum species species, uint64_t seed)
{
    struct creature *creature = creatures_get();
    *creature = (struct creature){
        .world = world,
        .scripts = tarn_group_create(NULL),
        .index = world->count,
        .random = seed,
        .species = species,
    };
    world->creatures[world->count++] = creature;
    return creature;
}

static void bury(void *ctx)
{
    struct creature *creature = ctx;
    struct world *world = creature->world;
    struct creature *last = world->creatures[--world->count];
    last->index = creature->index;
    world->creatures[last->index] = last;
    creatures_put(creature);
}

void creature_kill(struct creature *creature)
{
    tarn_group *scripts = creature->scripts;
    creature->scripts = NULL;
    tarn_group_close(scripts, bury, creature);
}

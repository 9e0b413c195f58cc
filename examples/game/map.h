// The asset that a level's creatures share: a valley around a lake.
#ifndef GAME_MAP_H
#define GAME_MAP_H

#include <tarn/result.h>

enum { MAP_WIDTH = 880, MAP_HEIGHT = 680 };

typedef struct {
    float x, y;
} vec2;

struct map {
    uint64_t seed;
    unsigned season;
    bool land[MAP_HEIGHT][MAP_WIDTH];
    uint8_t pixels[MAP_HEIGHT][MAP_WIDTH][3]; // Red, green and blue.
};

// Fills in a struct map from its seed and season. It takes several ticks' time, so it is a job for
// a worker, and gives up when cancelled.
tarn_result map_paint(void *arg);

// False for water, and beyond the edge.
bool map_is_land(const struct map *map, vec2 at);

vec2 map_random_land(const struct map *map, uint64_t *random);

#endif

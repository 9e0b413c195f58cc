#include "map.h"
#include "random.h"

#include <math.h>
#include <tarn/sync.h>

typedef struct {
    float channel[3];
} colour;

static const struct palette {
    colour deep, shallow, shore, low, high;
} seasons[] = {
    {{{16, 58, 96}}, {{66, 150, 168}}, {{196, 186, 140}}, {{92, 148, 72}}, {{38, 88, 62}}},
    {{{20, 48, 80}}, {{70, 124, 144}}, {{186, 164, 120}}, {{160, 128, 60}}, {{104, 62, 48}}},
    {{{14, 26, 62}}, {{58, 90, 148}}, {{132, 132, 156}}, {{66, 100, 110}}, {{52, 50, 92}}},
};

static float mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

static colour blend(colour from, colour to, float share)
{
    share = share < 0 ? 0 : share > 1 ? 1 : share;
    for (int i = 0; i < 3; i++)
        from.channel[i] = mix(from.channel[i], to.channel[i], share);
    return from;
}

static float ease(float share)
{
    return share * share * (3 - 2 * share);
}

// Smooth bumps from -0.5 to 0.5, `size` pixels apart.
static float noise(uint64_t seed, unsigned x, unsigned y, unsigned size)
{
    const uint64_t row = 1 << 16;
    uint64_t corner = seed + size * row * row + y / size * row + x / size;
    float across = ease((float)(x % size) / (float)size);
    float top = mix(fraction_of(corner), fraction_of(corner + 1), across);
    float bottom = mix(fraction_of(corner + row), fraction_of(corner + row + 1), across);
    return mix(top, bottom, ease((float)(y % size) / (float)size)) - 0.5F;
}

// A rough bowl, with water where it is under 0. The corners are always dry.
static float height_at(uint64_t seed, unsigned x, unsigned y)
{
    float east = (float)x / MAP_WIDTH - 0.5F, south = (float)y / MAP_HEIGHT - 0.5F;
    return 1.6F * sqrtf(east * east + south * south) - 0.33F + 0.5F * noise(seed, x, y, 170) +
           0.2F * noise(seed, x, y, 61) + 0.05F * noise(seed, x, y, 19);
}

static colour colour_at(const struct palette *palette, float height, float slope)
{
    if (height < 0)
        return blend(palette->shallow, palette->deep, sqrtf(-height * 4));
    colour grass = blend(palette->low, palette->high, floorf(height * 12) / 10);
    colour ground = blend(palette->shore, grass, height * 30);
    return blend(ground, (colour){{8, 16, 28}}, 0.1F - slope * 14); // Lit from the west.
}

tarn_result map_paint(void *arg)
{
    struct map *map = arg;
    const struct palette *palette = &seasons[map->season % (sizeof seasons / sizeof *seasons)];
    for (unsigned y = 0; y < MAP_HEIGHT; y++) {
        if (tarn_run_cancelled())
            return tarn_fail(TARN_CANCELLED);
        float west = height_at(map->seed, 0, y);
        for (unsigned x = 0; x < MAP_WIDTH; x++) {
            float height = height_at(map->seed, x, y);
            colour pixel = colour_at(palette, height, height - west);
            map->land[y][x] = height >= 0;
            for (int i = 0; i < 3; i++)
                map->pixels[y][x][i] = (uint8_t)pixel.channel[i];
            west = height;
        }
    }
    return tarn_ok();
}

bool map_is_land(const struct map *map, vec2 at)
{
    return at.x >= 0 && at.x < MAP_WIDTH && at.y >= 0 && at.y < MAP_HEIGHT &&
           map->land[(int)at.y][(int)at.x];
}

vec2 map_random_land(const struct map *map, uint64_t *random)
{
    vec2 at;
    do {
        at.x = random_between(random, 0, MAP_WIDTH);
        at.y = random_between(random, 0, MAP_HEIGHT);
    } while (!map_is_land(map, at));
    return at;
}

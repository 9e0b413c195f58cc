#include "trend.h"

#include <stdbool.h>
#include <string.h>

// "Of late" spans this many intervals: enough to include a trim check, at the defaults.
enum { RECENT = 6 };
enum { LEAK_STRETCHES = 4, LEAK_LEAST_SAMPLES = 12 };

void trend_add(struct trend *trend, struct sample sample)
{
    if (trend->count == TREND_SAMPLES)
        memmove(trend->samples, trend->samples + 1, --trend->count * sizeof sample);
    trend->samples[trend->count++] = sample;
}

static struct sample recent_change(const struct trend *trend)
{
    const struct sample *now = &trend->samples[trend->count - 1];
    const struct sample *then = trend->count > RECENT ? now - RECENT : trend->samples;
    return (struct sample){.time = now->time - then->time,
                           .created = now->created - then->created,
                           .turned_away = now->turned_away - then->turned_away,
                           .trimmed = now->trimmed - then->trimmed};
}

double trend_rate(const struct trend *trend)
{
    struct sample change = recent_change(trend);
    return change.time > 0 && change.created > 0 ? change.created / change.time : 0;
}

// Whether the low-water mark of objects in use rose in each stretch. Bursts come back down.
static bool floor_rises(const struct trend *trend)
{
    double before = -1;
    for (size_t i = 0, stretch = 1; stretch <= LEAK_STRETCHES; stretch++) {
        double least = trend->samples[i].in_use;
        for (; i < trend->count * stretch / LEAK_STRETCHES; i++)
            least = trend->samples[i].in_use < least ? trend->samples[i].in_use : least;
        if (least <= before)
            return false;
        before = least;
    }
    return true;
}

enum health trend_health(const struct trend *trend)
{
    if (trend->count < 2)
        return UNKNOWN;
    struct sample change = recent_change(trend);
    if (trend->count >= LEAK_LEAST_SAMPLES && change.created > 0 && floor_rises(trend))
        return LEAKING;
    if (change.turned_away > 0)
        return AT_CEILING;
    if (change.trimmed > 0)
        return TRIMMING;
    return change.created > 0 ? GROWING : WARM;
}

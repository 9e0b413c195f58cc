// A pool's recent past, and what it says of the pool.
#ifndef TOP_TREND_H
#define TOP_TREND_H

#include <stddef.h>

enum { TREND_SAMPLES = 30 };

struct sample {
    double time, in_use, created, turned_away, trimmed;
};

struct trend {
    size_t count;
    struct sample samples[TREND_SAMPLES]; // The oldest first.
};

// The most worrying first.
enum health { LEAKING, AT_CEILING, TRIMMING, GROWING, WARM, UNKNOWN };

void trend_add(struct trend *trend, struct sample sample);

// Creations a second, of late.
double trend_rate(const struct trend *trend);

enum health trend_health(const struct trend *trend);

#endif

// What is measured, against what, and how fast it should be.
#ifndef BENCH_DRIVER_SUITES_H
#define BENCH_DRIVER_SUITES_H

#include <stddef.h>

// The bounds of a suite's tables.
enum { MOST_SUBJECTS = 24, MOST_WORKLOADS = 32, MOST_PARAMETERS = 4 };

// The program SUITE-NAME. It is a peer, or tarn, or with neither set only a point of reference.
typedef struct subject {
    const char *name;
    unsigned peer_of; // For a peer: the groups that it is in, as bits.
    unsigned against; // For tarn: the groups whose best peer it is compared with.
    double target;    // For tarn: if not 0, lowers the workloads' targets to this.
} subject;

typedef struct parameter {
    const char *key;
    unsigned long value;
} parameter;

typedef struct workload {
    const char *name;
    const char *loop; // What the subjects call it.
    const char *about;
    double target; // The best peer's figure over tarn's should be at least this.
    parameter parameters[MOST_PARAMETERS];
    unsigned against; // If not 0, replaces the subjects' groups.
    double at_most;   // If not 0, the target is this figure instead of a ratio.
    const char *unit; // "ns" if NULL.
    unsigned longer;  // If not 0, how many times longer than usual a sample must run.
} workload;

// Each table ends at its first entry without a name.
typedef struct suite {
    const char *name;
    subject subjects[MOST_SUBJECTS + 1];
    workload workloads[MOST_WORKLOADS + 1];
} suite;

// Ends in NULL.
extern const suite *const suites[];

#endif

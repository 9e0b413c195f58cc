// Runs the subjects of one workload, and judges their figures.
#ifndef BENCH_DRIVER_RUN_H
#define BENCH_DRIVER_RUN_H

#include "suites.h"

#include <stdbool.h>

enum { MOST_ROUNDS = 99, SAMPLES = 3 };

typedef struct method {
    unsigned rounds;  // Processes for each subject.
    unsigned ms;      // The length of a sample.
    const char *only; // If not NULL, the subjects to run, separated by commas.
} method;

typedef enum outcome { LEFT_OUT, MEASURED, FAILED } outcome;
typedef enum verdict { NOT_JUDGED, MET, MISSED } verdict;

typedef struct entry {
    const subject *subject;
    outcome outcome;
    double median, lowest, highest; // Over the processes, of each one's median sample.
    const struct entry *peer;       // For tarn: the best one, if any ran.
    double ratio, target;           // With `peer`: its median over this one, and the aim.
    verdict verdict;
} entry;

typedef struct result {
    const suite *suite;
    workload workload; // With the command line's parameters.
    entry entries[MOST_SUBJECTS];
    size_t count;
} result;

// Fills in the entries of a result that has its suite and workload.
void run_workload(result *out, const method *how);

#endif

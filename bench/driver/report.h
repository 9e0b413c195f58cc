// A run's results, as tables and as JSON.
#ifndef BENCH_DRIVER_REPORT_H
#define BENCH_DRIVER_REPORT_H

#include "run.h"

#include <stdio.h>

// Prints a workload's name, parameters and description.
void print_heading(const suite *in, const workload *what);

void print_result(const result *shown);

// False if the file could not be written.
bool write_json(FILE *file, const result *results, size_t count, const method *how);

#endif

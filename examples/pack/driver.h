// All that surrounds the job: arguments, threads, progress and the report.
#ifndef PACK_DRIVER_H
#define PACK_DRIVER_H

#include "codec.h"

// Works through one open file, in pieces of at most `chunk` bytes.
typedef outcome job_fn(int fd, size_t chunk);

// Runs each job over the directory that the arguments name, and prints how they compare. Returns
// the exit status: 0, 1 if any file failed, or 2 for bad arguments.
int drive(int argc, char **argv, job_fn *without_pools, job_fn *with_pools);

#endif

// The threads that run jobs.
#ifndef TARN_SYNC_WORKERS_H
#define TARN_SYNC_WORKERS_H

#include <stdint.h>

// Queues a job by its id, starting the workers if need be. Returns 0 or an error.
int tarn_workers_submit(uint64_t id);

#endif

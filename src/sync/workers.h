// The threads that run jobs.
#ifndef TARN_SYNC_WORKERS_H
#define TARN_SYNC_WORKERS_H

#include "sync/job.h"

// Queues a tarn_job, starting the workers if need be. Returns 0 or an error.
int tarn_workers_submit(uint64_t id, void *object, tarn_job_function *fn, void *arg);

#endif

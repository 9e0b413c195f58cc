// The bulk calls of a run-time pool.
#include "tarn_created.h"

#define SUBJECT_BULK
#define subject_get_many tarn_pool_get_many
#define subject_put_many tarn_pool_put_many

#include "workloads.h"

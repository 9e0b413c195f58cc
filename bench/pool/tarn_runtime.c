// A run-time pool.
#include "tarn_created.h"

#define subject_get tarn_pool_get
#define subject_put tarn_pool_put

#include "workloads.h"

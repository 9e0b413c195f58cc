// The task workloads on tarn, compiled as C++.
#include "tarn.c" // NOLINT(bugprone-suspicious-include)

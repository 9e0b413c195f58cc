/// @file
/// Times are `int64_t` nanoseconds, and saturate instead of overflowing.
#ifndef TARN_TIME_H
#define TARN_TIME_H

#include <tarn/detail/compiler.h>

/// Longer than any wait.
#define TARN_FOREVER INT64_MAX

/// `n` milliseconds; `n` may be fractional. A constant expression when `n` is one, so `n` is
/// evaluated more than once.
#define TARN_MS(n) TARN_SCALE_TIME_(n, INT64_C(1000000))

/// `n` seconds, as for TARN_MS.
#define TARN_SECONDS(n) TARN_SCALE_TIME_(n, INT64_C(1000000000))

/// @cond
// Compared as doubles, which hold both limits exactly, so that `n` may have any arithmetic type.
// A NaN fails every test and becomes 0.
#define TARN_SCALE_TIME_(n, unit)                                                    \
    ((double)(n) >= (double)(int64_t)(INT64_MAX / (unit))  ? INT64_MAX               \
     : (double)(n) > (double)(int64_t)(INT64_MIN / (unit)) ? (int64_t)((n) * (unit)) \
     : (double)(n) < 0                                     ? INT64_MIN               \
                                                           : 0)
/// @endcond

#endif

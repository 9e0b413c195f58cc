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
// A NaN fails every test and becomes 0. An `n` out of range never reaches the product, even in a
// branch that is not taken, or gcc would warn of the overflow.
#define TARN_TIME_LIMIT_(unit) ((double)(int64_t)(INT64_MAX / (unit)))
#define TARN_TIME_FITS_(n, unit) \
    ((double)(n) < TARN_TIME_LIMIT_(unit) && (double)(n) > -TARN_TIME_LIMIT_(unit))
#define TARN_SCALE_TIME_(n, unit)                      \
    ((double)(n) >= TARN_TIME_LIMIT_(unit) ? INT64_MAX \
     : (double)(n) <= -TARN_TIME_LIMIT_(unit)          \
         ? INT64_MIN                                   \
         : (int64_t)((TARN_TIME_FITS_(n, unit) ? (n) : 0) * (unit)))
/// @endcond

#endif

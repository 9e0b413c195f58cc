/// @file
/// Which release this is. Before 1.0, each minor release may change the API and the ABI.
#ifndef TARN_VERSION_H
#define TARN_VERSION_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

#define TARN_VERSION_MAJOR 0 ///< The first of the version's three numbers.
#define TARN_VERSION_MINOR 1 ///< The second.
#define TARN_VERSION_PATCH 0 ///< The third.

/// The version of these headers, as the string `"MAJOR.MINOR.PATCH"`.
#define TARN_VERSION TARN_DOTTED_(TARN_VERSION_MAJOR, TARN_VERSION_MINOR, TARN_VERSION_PATCH)

/// @cond
#define TARN_DOTTED_(major, minor, patch) TARN_DOTTED_TEXT_(major, minor, patch)
#define TARN_DOTTED_TEXT_(major, minor, patch) #major "." #minor "." #patch
/// @endcond

/// The TARN_VERSION of the library that is running. Any thread.
TARN_API const char *tarn_version(void);

TARN_EXTERN_C_END

#endif

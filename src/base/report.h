// Telling the user what went wrong.
#ifndef TARN_BASE_REPORT_H
#define TARN_BASE_REPORT_H

#include <tarn/config.h>

// Sets errno and this thread's tarn_last_error(). Returns false, for the caller to return.
TARN_COLD bool tarn_error(int code, const char *format, ...) TARN_PRINTF_(2, 3);

// Runs the misuse handler on a message that starts with `name`. No lock may be held.
TARN_COLD void tarn_report_misuse(tarn_misuse_kind kind, const char *name, const char *format, ...)
    TARN_PRINTF_(3, 4);

// The same for a mistake at a known place in the user's source.
TARN_COLD void tarn_report_misuse_at(tarn_misuse_kind kind, const char *name, const char *file,
                                     int line, const char *mistake);

#endif

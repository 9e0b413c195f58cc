// A misuse handler that records, for one thread at a time.
#ifndef TESTS_SUPPORT_MISUSE_H
#define TESTS_SUPPORT_MISUSE_H

#include <tarn/config.h>

typedef struct {
    size_t count; // The rest describes the latest.
    tarn_misuse_kind kind;
    char name[128];
    char message[512];
    const char *file;
    int line;
} misuse_log;

// Installs the handler. The log must outlast the case's last report.
void misuse_record(misuse_log *log);

// Exactly one report came since the last such check, of this kind and about this name.
#define CHECK_MISUSE(log, expected_kind, expected_name)               \
    (CHECK_EQ((log)->count, 1), CHECK_EQ((log)->kind, expected_kind), \
     CHECK_STR((log)->name, expected_name), (void)((log)->count = 0))

#endif

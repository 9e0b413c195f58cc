// What the tests of checked mode share.
#ifndef TESTS_CHECKED_CHECKED_H
#define TESTS_CHECKED_CHECKED_H

#include "check.h"
#include "support/misuse.h"
#include "support/pools.h"

static misuse_log reports;

// A case that runs in checked mode, and must account for every report.
#define CHECKED_TEST(name)                             \
    static void name##_case(void);                     \
    TEST(name)                                         \
    {                                                  \
        CHECK(tarn_settings_parse("TARN_CHECK", "1")); \
        misuse_record(&reports);                       \
        name##_case();                                 \
        CHECK_EQ(reports.count, 0);                    \
    }                                                  \
    static void name##_case(void)

#endif

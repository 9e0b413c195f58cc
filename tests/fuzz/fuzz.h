// What the fuzz targets share.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#define CHECK_NO_MAIN
#include <stdlib.h>
// libFuzzer keeps the input of a check that aborts.
#define CHECK_EXIT abort()
#include "check.h"

// Each target defines it. `text` is the input with a NUL after it.
static void try_input(const char *text, size_t size);

// No byte that a terminal would obey.
static inline bool is_printable(const char *text, const char *allowed)
{
    for (; *text; text++)
        if (((unsigned char)*text < ' ' || *text == 0x7F) && !strchr(allowed, *text))
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program gets it.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    CHECK(text);
    try_input(memcpy(text, data, size), size);
    free(text);
    return 0;
}

#endif

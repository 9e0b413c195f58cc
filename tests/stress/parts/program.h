// One random program over the whole API. The seed fixes its settings, its shape and each thread's
// dice, but not how the threads interleave.
#ifndef TESTS_STRESS_PROGRAM_H
#define TESTS_STRESS_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

// Returns how many tokens it accounted for. A fault ends the process.
size_t program_run(uint64_t seed);

#endif

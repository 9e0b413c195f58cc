// Stops a thread between every two instructions, by the trap flag of x86-64.
#ifndef TESTS_STRESS_STEPPER_H
#define TESTS_STRESS_STEPPER_H

#include <stdbool.h>
#include <stddef.h>

// Runs `subject`, and before each instruction of the program's own calls `pause`, from a signal
// handler, with its offset, until that returns false. The C library's instructions, and so its
// allocator's, are passed over.
void step_through(void (*subject)(void *ctx), bool (*pause)(size_t offset, void *ctx), void *ctx);

// One more than the greatest offset.
size_t code_size(void);

size_t offset_of(void (*function)(void));

#endif

// Random trees of tasks. Only for threads that tick.
#ifndef TESTS_STRESS_TREES_H
#define TESTS_STRESS_TREES_H

#include <tarn/tarn.h>

TARN_NODISCARD tarn_task any_tree(size_t depth);

// A task that waits for no other task of the program, so that blocking on it cannot deadlock.
TARN_NODISCARD tarn_task any_pause(void);

// Consumes it by any route that does not block.
void consume_somehow(tarn_task task);

#endif

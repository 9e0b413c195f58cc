// Failing each allocation in turn.
#ifndef TESTS_SUPPORT_STARVE_H
#define TESTS_SUPPORT_STARVE_H

#include <stddef.h>

// Runs `scenario` on a cold library, with the first allocation failing, then the second, and so
// on; and again with all later ones failing too. It calls starve() when it is ready.
void at_each_allocation(void (*scenario)(size_t variant), size_t variant);
void starve(void);

#endif

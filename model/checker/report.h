// How a search ends. Each runs in a process of its own, which a failure ends at once.
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include <cstdint>

namespace report
{

enum Status { PASSED, BROKEN = 2, FOUND_FAULT };

// Shared with the parent process.
struct Outcome {
    uint64_t executions; // Those of the deepest search, and the random ones.
    char fault[200];
};

// `traced` prints the steps that led to a fault.
void start(Outcome *outcome, bool traced);
Outcome &outcome();

// One step of the present execution.
struct Step {
    unsigned thread;
    const char *what;
    const char *order;
    const void *address;
    uint64_t value;
    const void *pc;
};

void begin_execution();
void step(const Step &step);

// The code under test is wrong, at `pc` and perhaps also at `other_pc`.
[[noreturn]] void fault(const char *why, const void *pc = nullptr, const void *other_pc = nullptr);
// The scenario or the checker is wrong.
[[noreturn]] void broken(const char *what, const char *detail);

// A condition that must hold in some execution; and the check, at the end, that each did.
void sometimes(bool holds, const char *what);
void require_sometimes();

} // namespace report

#endif

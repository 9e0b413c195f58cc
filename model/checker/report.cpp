#include "report.h"

#include "subject.h"

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace report
{
namespace
{

Outcome *shared;
bool prints_trace;
bool executing;

Step steps[2048]; // The latest.
size_t step_count;

struct Condition {
    const char *what;
    bool held;
};
Condition conditions[64];
size_t condition_count;

[[noreturn]] void end(Status status)
{
    std::fflush(stdout);
    std::_Exit(status);
}

void print_trace()
{
    size_t kept = std::size(steps);
    for (size_t i = step_count > kept ? step_count - kept : 0; i < step_count; i++) {
        const Step &step = steps[i % kept];
        std::printf("  thread %u %-11s %-7s %14p %16" PRIx64 "  ", step.thread, step.what,
                    step.order, step.address, step.value);
        subject::print_place(step.pc);
        std::putchar('\n');
    }
}

void crashed(int)
{
    fault("crash");
}

} // namespace

void start(Outcome *outcome, bool traced)
{
    shared = outcome;
    prints_trace = traced;
    struct sigaction action = {};
    action.sa_handler = crashed;
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
        sigaction(signal, &action, nullptr);
}

Outcome &outcome()
{
    return *shared;
}

void begin_execution()
{
    executing = true;
    step_count = 0;
    shared->executions++;
}

void step(const Step &step)
{
    steps[step_count++ % std::size(steps)] = step;
}

void fault(const char *why, const void *pc, const void *other_pc)
{
    std::snprintf(shared->fault, sizeof shared->fault, "%s", why);
    if (prints_trace) {
        print_trace();
        for (const void *place : {pc, other_pc}) {
            if (!place)
                continue;
            std::printf("  %s at ", place == pc ? why : "and");
            subject::print_place(place);
            std::putchar('\n');
        }
    }
    // A seeded bug that already stops the setup says nothing about the search.
    end(executing ? FOUND_FAULT : BROKEN);
}

void broken(const char *what, const char *detail)
{
    std::printf("model: %s: %s\n", what, detail);
    end(BROKEN);
}

void sometimes(bool holds, const char *what)
{
    for (Condition &condition : std::span(conditions, condition_count)) {
        if (condition.what == what) {
            condition.held |= holds;
            return;
        }
    }
    if (condition_count == std::size(conditions))
        broken("too many conditions", what);
    conditions[condition_count++] = {what, holds};
}

void require_sometimes()
{
    bool all = true;
    for (const Condition &condition : std::span(conditions, condition_count)) {
        if (!condition.held)
            std::printf("model: true in no execution: %s\n", condition.what);
        all &= condition.held;
    }
    if (!condition_count)
        broken("a scenario must show its rare path", "it has no SOMETIMES");
    if (!all)
        end(BROKEN);
}

} // namespace report

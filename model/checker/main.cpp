// Usage: model [--quick] [--trace] [NAME...]
// Searches each scenario, and then requires each seeded bug to be caught. A NAME picks the
// scenarios and seeds that start with it. --trace also prints how each seed was caught.
#include "engine.h"
#include "report.h"
#include "subject.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

constexpr uint64_t quick_random_executions = 2000;
constexpr uint64_t full_random_executions = 20000;
constexpr unsigned longest_search_seconds = 1800;

struct Options {
    bool quick = false;
    bool trace = false;
    std::vector<std::string> names;

    bool picks(const std::string &name) const
    {
        return names.empty() || std::any_of(names.begin(), names.end(), [&](const auto &start) {
                   return name.starts_with(start);
               });
    }
};

struct Totals {
    unsigned tried = 0, good = 0;
    uint64_t executions = 0;
};

[[noreturn]] void run_child(const Options &options, const std::string &name, unsigned seed)
{
    clearenv(); // The library reads settings there.
    alarm(longest_search_seconds);
    active_seed = seed;
    subject::load(seed ? MODEL_SEEDED : MODEL_SHIPPED);
    const model_scenario &scenario = subject::scenario(name);
    // A seed ends its search early, so it can afford the full depth.
    search(scenario, {options.quick && !seed ? scenario.quick : scenario.full,
                      options.quick || seed ? quick_random_executions : full_random_executions});
    report::require_sometimes();
    std::_Exit(report::PASSED);
}

// One search, of the shipped source or with one seed, and its line of the table.
void run(const Options &options, const std::string &label, const std::string &scenario,
         unsigned seed, Totals &totals)
{
    static auto *outcome = static_cast<report::Outcome *>(mmap(nullptr, sizeof(report::Outcome),
                                                               PROT_READ | PROT_WRITE,
                                                               MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    *outcome = {};
    std::fflush(stdout);
    pid_t child = fork();
    if (!child) {
        report::start(outcome, !seed || options.trace);
        run_child(options, scenario, seed);
    }
    int status = 0;
    rusage usage = {};
    bool good = child > 0 && wait4(child, &status, 0, &usage) == child && WIFEXITED(status) &&
                WEXITSTATUS(status) == (seed ? report::FOUND_FAULT : report::PASSED);
    double seconds =
        static_cast<double>(usage.ru_utime.tv_sec * 1000000 + usage.ru_utime.tv_usec) / 1e6;

    const char *const verdicts[2][2] = {{"FAILED", "passed"}, {"MISSED", "caught"}};
    std::printf("%s  %-48s %9" PRIu64 " executions %6.1f s  %s\n", verdicts[seed != 0][good],
                label.c_str(), outcome->executions, seconds, outcome->fault);
    totals.tried++;
    totals.good += good;
    totals.executions += outcome->executions;
}

} // namespace

int main(int argc, char **argv)
{
    Options options;
    for (std::string argument : std::span(argv + 1, argv + argc)) {
        if (argument == "--quick")
            options.quick = true;
        else if (argument == "--trace")
            options.trace = true;
        else
            options.names.push_back(std::move(argument));
    }

    Totals scenarios;
    for (const std::string &name : subject::scenarios(MODEL_SHIPPED))
        if (options.picks(name))
            run(options, name, name, 0, scenarios);

    Totals seeds;
    std::ifstream list(MODEL_SEED_LIST);
    if (!list)
        report::broken("cannot read", MODEL_SEED_LIST);
    std::string scenario;
    std::string bug;
    for (unsigned seed = 1; list >> scenario >> bug; seed++) {
        std::string label = scenario;
        if (options.picks(label.append(".").append(bug)))
            run(options, label, scenario, seed, seeds);
    }

    if (!scenarios.tried && !seeds.tried)
        report::broken("nothing has such a name", "usage: model [--quick] [--trace] [NAME...]");
    std::printf("%u of %u scenarios passed, in %" PRIu64 " executions; %u of %u seeds caught\n",
                scenarios.good, scenarios.tried, scenarios.executions, seeds.good, seeds.tried);
    return scenarios.good == scenarios.tried && seeds.good == seeds.tried ? 0 : 1;
}

// The search, on Relacy's schedulers and memory model.
//
// Threads switch only before an operation that can conflict with another thread's, which spares
// most schedules. The conflicts are learnt as executions show them, and a search that learns one
// starts again, so the last search has them all.
#include "machine.h"
#include "shadow.h"
#include "subject.h"

#include <sstream>

namespace
{

// The loads in one execution that may return an old value.
unsigned stale_loads;
constexpr unsigned random_stale_loads = 3;
// A search that has to start again goes on for a while, since it may well learn more.
constexpr uint64_t executions_after_learning = 300;
constexpr unsigned longest_execution = 20000;

const char *name_of(Order order)
{
    static const char *const names[] = {"relaxed", "consume", "acquire",
                                        "release", "acq_rel", "seq_cst"};
    return names[static_cast<int>(order)];
}

rl::thread_info_base &self()
{
    return *rl::ctx().threadx_;
}

// Relacy has a function for each ordering. These return an index into the atomic's values.

unsigned load_any(rl::atomic_data *data, Order order)
{
    if (order == Order::relaxed)
        return self().atomic_load_relaxed(data);
    return order == Order::seq_cst ? self().atomic_load_seq_cst(data)
                                   : self().atomic_load_acquire(data);
}

unsigned load_newest(rl::atomic_data *data, Order order)
{
    return order == Order::relaxed ? self().atomic_load_relaxed_rmw(data)
                                   : self().atomic_load_acquire_rmw(data);
}

unsigned store_value(rl::atomic_data *data, Order order)
{
    if (order == Order::relaxed)
        return self().atomic_store_relaxed(data);
    return order == Order::seq_cst ? self().atomic_store_seq_cst(data)
                                   : self().atomic_store_release(data);
}

unsigned modify_value(rl::atomic_data *data, Order order)
{
    bool aba;
    switch (order) {
    case Order::relaxed:
        return self().atomic_rmw_relaxed(data, aba);
    case Order::release:
        return self().atomic_rmw_release(data, aba);
    case Order::acq_rel:
        return self().atomic_rmw_acq_rel(data, aba);
    case Order::seq_cst:
        return self().atomic_rmw_seq_cst(data, aba);
    default:
        return self().atomic_rmw_acquire(data, aba);
    }
}

// Follows a call in which other threads may have run.
void resume()
{
    machine::thread = static_cast<unsigned>(self().index_);
}

void let_others_run()
{
    rl::ctx().sched();
    resume();
}

void note(const char *what, const Site &site, uint64_t value = 0, const char *order = "")
{
    report::step({machine::thread, what, order, site.address, value, site.pc});
}

// One execution. Relacy makes it, runs its threads and destroys it.
template <int Threads>
class Execution final : public rl::test_suite<Execution<Threads>, Threads>, Engine
{
  public:
    static inline const model_scenario *scenario;
    static inline Shadow<Threads> shadow;
    static inline bool learnt;
    static inline uint64_t patience;

    void before()
    {
        machine::restore();
        subject::forget_calls();
        report::begin_execution();
        shadow.begin_execution();
        engine = this;
    }

    void thread(unsigned index)
    {
        resume();
        scenario->threads[index]();
    }

    void after()
    {
        engine = nullptr;
        machine::thread = MODEL_MAIN;
        scenario->check();
        subject::finish();
        if (machine::counts().blocks)
            report::fault("a block was never released");
        RL_UNTIL(learnt && !patience--);
    }

  private:
    rl::mutex control;
    const void *asleep_on[Threads] = {};
    unsigned stale_left = stale_loads;

    template <typename Check>
    void each_byte(const void *start, size_t size, const void *pc, Check allowed)
    {
        auto address = reinterpret_cast<uintptr_t>(start);
        for (size_t n; size; address += n, size -= n) {
            size_t offset = address % word_bytes;
            n = std::min(size, word_bytes - offset);
            Word<Threads> &word = *shadow.at(address).word;
            if (word.released)
                report::fault("use after release", pc);
            for (Bytes<Threads> &bytes : shadow.bytes_of(word, offset, n)) {
                bytes.last_pc[machine::thread] = nullptr;
                if (!allowed(bytes))
                    report::fault("data race", pc,
                                  *std::max_element(bytes.last_pc, bytes.last_pc + Threads));
                bytes.last_pc[machine::thread] = pc;
            }
        }
    }

    void access(const void *start, size_t size, Access kind, const void *pc) override
    {
        each_byte(start, size, pc, [kind](Bytes<Threads> &bytes) {
            return kind == Access::read
                       ? bytes.plain.load(self()) && bytes.atomic_writes.load(self())
                       : bytes.plain.store(self());
        });
        // A plain write starts an atomic's history afresh.
        auto address = reinterpret_cast<uintptr_t>(start);
        for (size_t n; kind != Access::read && size; address += n, size -= n) {
            size_t offset = address % word_bytes;
            n = std::min(size, word_bytes - offset);
            Word<Threads> &word = *shadow.at(address).word;
            std::fill_n(word.atomics + offset, n, nullptr);
            word.released = kind == Access::release;
        }
    }

    void approach(const Site &site, bool writes) override
    {
        auto &entry = shadow.at(reinterpret_cast<uintptr_t>(site.address));
        bool stable = machine::is_stable(site.address);
        learnt |= stable && entry.seen.add(machine::thread, writes);
        if (!stable || entry.known.conflicts(machine::thread, writes))
            let_others_run();
        // Before the operation, so that a release covers it.
        each_byte(site.address, site.size, site.pc,
                  [](Bytes<Threads> &bytes) { return bytes.plain.load(self()); });
    }

    uint64_t load(const Site &site, Order order) override
    {
        approach(site, false);
        Atomic<Threads> &atomic = shadow.atomic_at(site);
        unsigned index = (stale_left ? load_any : load_newest)(&atomic.order, order);
        bool stale = index != atomic.order.current_index_ % rl::atomic_history_size;
        stale_left -= stale;
        note(stale ? "stale load" : "load", site, atomic.values[index], name_of(order));
        return atomic.values[index];
    }

    void write(const Site &site, uint64_t value, Order order, decltype(store_value) *how)
    {
        each_byte(site.address, site.size, site.pc, [](Bytes<Threads> &bytes) {
            bytes.atomic_writes.init(self());
            return true;
        });
        Atomic<Threads> &atomic = shadow.atomic_at(site);
        atomic.values[how(&atomic.order, order)] = value;
        site.set(value);
        note(how == store_value ? "store" : "modify", site, value, name_of(order));
    }

    void store(const Site &site, uint64_t value, Order order) override
    {
        approach(site, true);
        write(site, value, order, store_value);
    }

    void modify(const Site &site, uint64_t value, Order order) override
    {
        write(site, value, order, modify_value);
    }

    void fail_swap(const Site &site, Order order) override
    {
        load_newest(&shadow.atomic_at(site).order, order);
        machine::counts().lost_swaps++;
        note("failed swap", site, site.newest(), name_of(order));
    }

    void fence(Order order) override
    {
        static_assert(static_cast<int>(Order::seq_cst) == rl::mo_seq_cst, "the same numbering");
        rl::atomic_thread_fence(static_cast<rl::memory_order>(order), RL_INFO);
        resume();
    }

    void lock(const void *pc) override
    {
        control.lock(RL_INFO);
        resume();
        note("lock", {nullptr, 0, pc});
    }

    void unlock(const void *pc) override
    {
        // A switch just before the next conflict has the same effect as one here.
        rl::preemption_disabler undisturbed(rl::ctx());
        control.unlock(RL_INFO);
        note("unlock", {nullptr, 0, pc});
    }

    void barrier(const void *pc) override
    {
        let_others_run();
        rl::systemwide_fence(RL_INFO);
        note("barrier", {nullptr, 0, pc});
    }

    // The kernel compares the newest value. Waking orders nothing.
    void sleep(const Site &site, uint32_t expected) override
    {
        approach(site, true);
        load_newest(&shadow.atomic_at(site).order, Order::relaxed);
        if (site.newest() != expected)
            return;
        note("sleep", site, expected);
        machine::counts().sleeps++;
        asleep_on[machine::thread] = site.address;
        rl::ctx().park_current_thread(false, false, false, RL_INFO);
        resume();
    }

    void wake(const Site &site, int sleepers) override
    {
        let_others_run();
        note("wake", site);
        for (int thread = 0; thread < Threads && sleepers; thread++) {
            if (asleep_on[thread] == site.address) {
                asleep_on[thread] = nullptr;
                rl::ctx().unpark_thread(thread, false, RL_INFO);
                sleepers--;
            }
        }
    }

    void yield() override
    {
        rl::ctx().yield(1, RL_INFO);
        resume();
    }
};

// False if it has to start again.
template <int Threads, template <int> class Scheduler>
bool run(rl::test_params &params, uint64_t patience)
{
    std::ostream nowhere(nullptr);
    params.output_stream = params.progress_stream = &nowhere;
    params.execution_depth_limit = longest_execution;
    Execution<Threads>::shadow.begin_search();
    Execution<Threads>::learnt = false;
    Execution<Threads>::patience = patience;
    rl::test_result_e result =
        rl::run_test<Execution<Threads>, Scheduler<Threads>>(params, nowhere, false);
    if (result != rl::test_result_success && result != rl::test_result_until_condition_hit)
        report::fault(rl::test_result_str(result));
    return !Execution<Threads>::learnt;
}

// Every execution whose preemptions and stale loads come to at most `depth`. False as for run.
template <int Threads> bool exhaust(unsigned depth)
{
    for (unsigned preemptions = 0; preemptions <= depth; preemptions++) {
        rl::test_params bounded;
        bounded.search_type = rl::sched_bound;
        bounded.context_bound = preemptions;
        stale_loads = depth - preemptions;
        if (!run<Threads, rl::context_bound_scheduler>(bounded, executions_after_learning))
            return false;
    }
    return true;
}

template <int Threads> void search_with(const model_scenario &scenario, Effort effort)
{
    Execution<Threads>::scenario = &scenario;
    // Shallow searches first: they learn cheaply, and find the simplest trace.
    for (unsigned depth = 1; depth <= effort.depth;) {
        report::outcome().executions = 0;
        depth += exhaust<Threads>(depth);
    }

    // These have no bound on preemptions, and nothing to start again for.
    rl::test_params random;
    random.iteration_count = effort.random_executions;
    stale_loads = random_stale_loads;
    run<Threads, rl::random_scheduler>(random, UINT64_MAX);
}

} // namespace

void search(const model_scenario &scenario, Effort effort)
{
    scenario.setup();
    machine::save();
    if (scenario.threads[3])
        search_with<4>(scenario, effort);
    else if (scenario.threads[2])
        search_with<3>(scenario, effort);
    else
        search_with<2>(scenario, effort);
}

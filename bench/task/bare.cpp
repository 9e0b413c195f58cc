// The task workloads on bare C++20 coroutines. Each checks the values that it passes.
#include "bare.h"
#include "harness.h"

#include <array>
#include <deque>
#include <vector>

using bare::consume;
using bare::promise;
using bare::task;

namespace
{

constexpr size_t most_tasks = 100'000'000;
constexpr size_t children = 10;

size_t count;

size_t read_count()
{
    count = bench_parameter("count", most_tasks);
    return count;
}

int64_t run(const task &root)
{
    root.frame.resume();
    return root.await_resume();
}

promise *make_promise()
{
    auto *made = new promise;
    bench_escape(made);
    return made;
}

void add_value(promise *done, void *sum)
{
    *static_cast<int64_t *>(sum) += consume{done}.await_resume();
}

BENCH_INLINE void promise_loop(void *, size_t rounds)
{
    int64_t sum = 0;
    for (size_t i = 0; i < rounds; i++) {
        promise *pending = make_promise();
        pending->then(add_value, &sum);
        bench_escape(pending);
        pending->complete(1);
    }
    bench_expect(sum, rounds);
}
BENCH_PLACE(promise_loop);

[[gnu::noinline]] task identity(int64_t value)
{
    co_return value;
}

task call_often(size_t calls)
{
    int64_t sum = 0;
    for (size_t i = 0; i < calls; i++)
        sum += co_await identity(1);
    co_return sum;
}

BENCH_INLINE void call_loop(void *, size_t rounds)
{
    bench_expect(run(call_often(rounds)), rounds);
}
BENCH_PLACE(call_loop);

[[gnu::noinline]] task relay(promise *awaited)
{
    co_return co_await consume{awaited};
}

BENCH_INLINE void await_loop(void *, size_t rounds)
{
    for (; rounds > 0; rounds--) {
        promise *pending = make_promise();
        task waiter = relay(pending);
        waiter.frame.resume();
        pending->complete(1);
        bench_expect(waiter.await_resume(), 1);
    }
}
BENCH_PLACE(await_loop);

BENCH_INLINE void settled_loop(void *, size_t rounds)
{
    for (; rounds > 0; rounds--) {
        promise *settled = make_promise();
        settled->complete(1);
        bench_expect(run(relay(settled)), 1);
    }
}
BENCH_PLACE(settled_loop);

[[gnu::noinline]] task descend(size_t depth, promise *awaited)
{
    if (depth > 1)
        co_return co_await descend(depth - 1, awaited) + 1;
    co_return co_await consume{awaited} + 1;
}

BENCH_INLINE void chain_loop(void *, size_t rounds)
{
    for (; rounds > 0; rounds--) {
        promise *pending = make_promise();
        task outermost = descend(count, pending);
        outermost.frame.resume();
        pending->complete(0);
        bench_expect(outermost.await_resume(), count);
    }
}
BENCH_PLACE(chain_loop);

[[gnu::noinline]] task when_all(const std::vector<promise *> &inputs)
{
    int64_t sum = 0;
    for (promise *input : inputs)
        sum += co_await consume{input};
    co_return sum;
}

BENCH_INLINE void all_loop(void *, size_t rounds)
{
    std::vector<promise *> inputs(count);
    for (; rounds > 0; rounds--) {
        for (promise *&input : inputs)
            input = make_promise();
        task all = when_all(inputs);
        all.frame.resume();
        for (promise *input : inputs)
            input->complete(1);
        bench_expect(all.await_resume(), count);
    }
}
BENCH_PLACE(all_loop);

// Outlives its winner, until the last input has finished.
struct race : bare::on_mimalloc {
    promise *first;
    size_t pending;
};

void finish_input(promise *input, void *ctx)
{
    auto *state = static_cast<race *>(ctx);
    int64_t value = consume{input}.await_resume();
    if (state->first)
        std::exchange(state->first, nullptr)->complete(value);
    if (--state->pending == 0)
        delete state;
}

[[gnu::noinline]] promise *when_any(const std::vector<promise *> &inputs)
{
    auto *state = new race{{}, make_promise(), inputs.size()};
    for (promise *input : inputs)
        input->then(finish_input, state);
    return state->first;
}

BENCH_INLINE void any_loop(void *, size_t rounds)
{
    std::vector<promise *> inputs(count);
    for (; rounds > 0; rounds--) {
        for (promise *&input : inputs)
            input = make_promise();
        promise *any = when_any(inputs);
        int64_t value = 0;
        for (promise *input : inputs)
            input->complete(++value);
        bench_expect(consume{any}.await_resume(), 1);
    }
}
BENCH_PLACE(any_loop);

std::vector<std::coroutine_handle<>> next_tick, this_tick;
int64_t resumed;

struct next_frame : std::suspend_always {
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        next_tick.push_back(waiter);
    }
};

task every_tick()
{
    for (;;) {
        co_await next_frame{};
        resumed++;
    }
}

BENCH_INLINE void tick_loop(void *, size_t rounds)
{
    resumed = 0;
    for (size_t i = 0; i < rounds; i++) {
        this_tick.swap(next_tick);
        for (std::coroutine_handle<> waiter : this_tick)
            waiter.resume();
        this_tick.clear();
    }
    bench_expect(resumed, rounds * count);
}
BENCH_PLACE(tick_loop);

void tick()
{
    std::vector<task> tasks(read_count());
    for (task &each : tasks) {
        each = every_tick();
        each.frame.resume();
    }
    bench_time(tick_loop_placed, count);
}

// Counts its leaves. Every child goes through the queue before it runs.
task subtree(std::deque<std::coroutine_handle<>> &queue, size_t leaves)
{
    if (leaves <= 1)
        co_return static_cast<int64_t>(leaves);
    std::array<task, children> below;
    for (size_t i = 0; i < children; i++) {
        below[i] = subtree(queue, (leaves + i) / children);
        queue.push_back(below[i].frame);
    }
    int64_t sum = 0;
    for (const task &child : below)
        sum += co_await bare::join{child};
    co_return sum;
}

BENCH_INLINE void tree_loop(void *, size_t rounds)
{
    std::deque<std::coroutine_handle<>> queue;
    for (; rounds > 0; rounds--) {
        task root = subtree(queue, count);
        for (queue.push_back(root.frame); !queue.empty(); queue.pop_front())
            queue.front().resume();
        bench_expect(root.await_resume(), count);
    }
}
BENCH_PLACE(tree_loop);

void tree()
{
    read_count();
    tree_loop(nullptr, bench_parameter("after", most_tasks));
    bench_time(tree_loop_placed, count);
}

void parked()
{
    std::vector<std::pair<promise *, task>> tasks(read_count());
    size_t before = bench_resident_bytes();
    for (auto &[pending, waiter] : tasks) {
        pending = make_promise();
        waiter = relay(pending);
        waiter.frame.resume();
    }
    bench_report(static_cast<double>(bench_resident_bytes() - before) / static_cast<double>(count));
    for (auto &[pending, waiter] : tasks)
        pending->complete(1);
}

void over_inputs(bench_loop *const *loops)
{
    read_count();
    bench_time(loops, 1);
}

} // namespace

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"promise", [] { bench_time(promise_loop_placed, 1); }},
        {"call", [] { bench_time(call_loop_placed, 1); }},
        {"await", [] { bench_time(await_loop_placed, 1); }},
        {"settled", [] { bench_time(settled_loop_placed, 1); }},
        {"chain", [] { bench_time(chain_loop_placed, read_count()); }},
        {"all", [] { over_inputs(all_loop_placed); }},
        {"any", [] { over_inputs(any_loop_placed); }},
        {"tick", tick},
        {"tree", tree},
        {"parked", parked},
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

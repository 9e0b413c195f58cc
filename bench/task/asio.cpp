// The task workloads that Asio has a direct form of.
#include "harness.h"

#include <utility> // Asio 1.22 uses std::exchange without including it.

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>

namespace
{

constexpr size_t most_tasks = 10'000'000;
constexpr size_t most_workers = 1024;

size_t count;
int64_t finished;
asio::thread_pool *workers;

asio::io_context &loop()
{
    static asio::io_context context(1);
    return context;
}

void run_until(size_t expected)
{
    loop().run();
    loop().restart();
    bench_expect(std::exchange(finished, 0), expected);
}

[[gnu::noinline]] asio::awaitable<int64_t> identity(int64_t value)
{
    co_return value;
}

asio::awaitable<void> call_often(size_t calls)
{
    for (size_t i = 0; i < calls; i++)
        finished += co_await identity(1);
}

BENCH_INLINE void call_loop(void *, size_t rounds)
{
    asio::co_spawn(loop(), call_often(rounds), asio::detached);
    run_until(rounds);
}
BENCH_PLACE(call_loop);

BENCH_INLINE void jobs_loop(void *, size_t rounds)
{
    for (; rounds > 0; rounds--) {
        auto busy = asio::make_work_guard(loop());
        auto back = [&busy] {
            if (++finished == static_cast<int64_t>(count))
                busy.reset();
        };
        for (size_t i = 0; i < count; i++)
            asio::post(*workers, [back] { asio::post(loop(), back); });
        run_until(count);
    }
}
BENCH_PLACE(jobs_loop);

void jobs()
{
    count = bench_parameter("count", most_tasks);
    asio::thread_pool threads(bench_parameter("workers", most_workers));
    workers = &threads;
    bench_time(jobs_loop_placed, count);
    workers = nullptr;
}

} // namespace

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {
        {"call", [] { bench_time(call_loop_placed, 1); }},
        {"jobs", jobs},
    };
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

// TARN_POOL from C++, as objects that a unique_ptr gives back.
#include "harness.h"

#include <cstdlib>
#include <memory>
#include <tarn/pool.h>
#include <vector>

namespace
{

struct object {
    uint64_t words[8];
};

TARN_POOL(objects, object);

struct give_back {
    void operator()(object *lent) const
    {
        objects_put(lent);
    }
};

using loan = std::unique_ptr<object, give_back>;

BENCH_INLINE loan borrow(size_t value)
{
    loan lent(objects_get());
    lent->words[0] = value;
    bench_escape(lent.get());
    return lent;
}

BENCH_INLINE void pair_loop(void *, size_t rounds)
{
    for (; rounds > 0; rounds--)
        borrow(rounds);
}
BENCH_PLACE(pair_loop);

size_t count;

BENCH_INLINE void burst_loop(void *, size_t rounds)
{
    std::vector<object *> held(count);
    for (; rounds > 0; rounds--) {
        for (object *&lent : held)
            lent = borrow(rounds).release();
        for (object *lent : held)
            loan{lent}.reset();
    }
}
BENCH_PLACE(burst_loop);

void measure(bench_loop *const *loops, size_t operations)
{
    if (bench_parameter("size", SIZE_MAX) != sizeof(object) || bench_option("max_idle", SIZE_MAX))
        std::exit(BENCH_NOT_OFFERED);
    bench_job job{};
    job.loops = loops;
    job.operations = operations;
    job.threads = bench_parameter("threads", SIZE_MAX);
    bench_measure(&job);
}

void pair()
{
    measure(pair_loop_placed, 1);
}

void burst()
{
    count = bench_parameter("count", SIZE_MAX);
    measure(burst_loop_placed, count);
}

} // namespace

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"pair", pair}, {"burst", burst}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

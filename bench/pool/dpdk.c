// DPDK's mempool with its largest per-core cache, on ordinary pages and without devices.
#include "subject.h"

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_lcore.h>
#include <rte_mempool.h>
#include <sched.h>
#include <stdio.h>

#define SUBJECT_PER_THREAD

enum { CACHE = RTE_MEMPOOL_CACHE_MAX_SIZE, OBJECT_OVERHEAD = 512, SPARE_MIB = 64 };

static void start_environment(size_t bytes)
{
    char memory[32];
    char core[32];
    (void)snprintf(memory, sizeof memory, "-m%zu", (bytes >> 20) + SPARE_MIB);
    (void)snprintf(core, sizeof core, "--lcores=0@%d", sched_getcpu());
    char *options[] = {(char[]){"dpdk"},
                       memory,
                       core,
                       (char[]){"--no-huge"},
                       (char[]){"--no-pci"},
                       (char[]){"--no-telemetry"},
                       (char[]){"--no-shconf"},
                       (char[]){"--log-level=error"}};

    // DPDK pins its caller, and every thread started afterwards would share that one core.
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    if (rte_eal_init(BENCH_COUNT(options), options) < 0)
        bench_fail("rte_eal_init: %s", rte_strerror(rte_errno));
    sched_setaffinity(0, sizeof cores, &cores);
}

static void *subject_start(const pool_shape *given)
{
    // It cannot grow, so it needs what the threads hold and what their caches may hoard.
    size_t count = given->threads * (given->held + (size_t)2 * CACHE);
    start_environment(count * (given->size + OBJECT_OVERHEAD));
    struct rte_mempool *pool =
        rte_mempool_create("objects", (unsigned)count, (unsigned)given->size, CACHE, 0, NULL, NULL,
                           NULL, NULL, SOCKET_ID_ANY, RTE_MEMPOOL_F_NO_IOVA_CONTIG);
    if (!pool)
        bench_fail("rte_mempool_create: %s", rte_strerror(rte_errno));
    return pool;
}

static void *subject_enter(void *pool)
{
    // Past DPDK's limit on threads this fails, and the thread runs without a cache.
    if (rte_lcore_id() == LCORE_ID_ANY)
        (void)rte_thread_register();
    return pool;
}

static void subject_leave(void *pool)
{
    (void)pool;
    rte_thread_unregister();
}

BENCH_INLINE void subject_get_many(void *pool, void **objects, size_t n)
{
    if (rte_mempool_get_bulk(pool, objects, (unsigned)n) != 0)
        bench_fail("the mempool ran dry");
}

BENCH_INLINE void subject_put_many(void *pool, void **objects, size_t n)
{
    rte_mempool_put_bulk(pool, objects, (unsigned)n);
}

#ifndef SUBJECT_BULK
BENCH_INLINE void *subject_get(void *pool)
{
    void *object = NULL;
    subject_get_many(pool, &object, 1);
    return object;
}

BENCH_INLINE void subject_put(void *pool, void *object)
{
    subject_put_many(pool, &object, 1);
}
#endif

#include "workloads.h"

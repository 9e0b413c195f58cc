#include "load.h"

#include "harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tarn/config.h>

static struct sockaddr_in address;
static pthread_barrier_t listening;
static atomic_size_t allocations;

static void *allocate(size_t size, size_t align, void *ctx)
{
    (void)ctx;
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release(void *block, size_t size, size_t align, void *ctx)
{
    (void)size, (void)align, (void)ctx;
    free(block);
}

// It ends with the process.
static void *run_server(void *loop)
{
    load_listen(loop, &address);
    pthread_barrier_wait(&listening);
    uv_run(loop, UV_RUN_DEFAULT);
    bench_fail("the server has stopped");
}

// From the middle of a run, when its connections are all open, to near its end.
static void expect_no_allocation(size_t seconds)
{
    uv_sleep((unsigned)seconds * 500);
    size_t warm = atomic_load_explicit(&allocations, memory_order_relaxed);
    uv_sleep((unsigned)seconds * 400);
    size_t made = atomic_load_explicit(&allocations, memory_order_relaxed) - warm;
    if (made > 0)
        bench_fail("tarn made %zu allocations when warm", made);
}

// Returns the requests in a second.
static double run_wrk(size_t connections, size_t seconds)
{
    char line[256];
    (void)snprintf(line, sizeof line, "wrk -t1 -c%zu -d%zus http://127.0.0.1:%d/", connections,
                   seconds, ntohs(address.sin_port));
    FILE *wrk = popen(line, "re"); // NOLINT(cert-env33-c): only numbers vary.
    if (!wrk)
        bench_fail("cannot start wrk");
    expect_no_allocation(seconds);
    double rate = 0;
    while (fgets(line, sizeof line, wrk)) {
        if (strstr(line, "Socket errors") || strstr(line, "Non-2xx"))
            bench_fail("wrk: %s", line);
        if (strstr(line, "Requests/sec:"))
            rate = strtod(strchr(line, ':') + 1, NULL);
    }
    if (pclose(wrk) != 0 || !(rate > 0))
        bench_fail("wrk has failed");
    return rate;
}

static void get(void)
{
    // No trim may undo the warm-up.
    if (!tarn_set_allocator(&(tarn_allocator){allocate, release, NULL}) ||
        !tarn_settings_parse("TARN_TRIM_INTERVAL", "1000s"))
        bench_fail("%s", tarn_last_error());
    (void)signal(SIGPIPE, SIG_IGN);
    uv_ip4_addr("127.0.0.1", 0, &address);
    pthread_barrier_init(&listening, NULL, 2);
    pthread_t server;
    if (pthread_create(&server, NULL, run_server, uv_default_loop()) != 0)
        bench_fail("cannot start the server's thread");
    pthread_barrier_wait(&listening);

    bench_report(1e9 / run_wrk(bench_parameter("count", 10000), bench_parameter("seconds", 60)));
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"get", get}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

#include "driver.h"
#include "files.h"
#include "heap.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <tarn/inspect.h>
#include <time.h>
#include <unistd.h>

enum { MIN_CHUNK = 4 << 10, MAX_CHUNK = 1 << 20, MIN_THREADS = 2, MAX_THREADS = 16 };

// One run of a job over all the files.
struct pass {
    const char *label;
    job_fn *job;
    file_list *files;
    bool show_progress;
    // Relaxed: each index goes to one thread, and the sums are read only after the joins.
    _Atomic uint64_t next, done, bytes, packed_bytes;
    int threads;
    double seconds;
    uint64_t allocations;
};

static outcome run_job(job_fn *job, const struct file *file)
{
    // Without O_NONBLOCK, a file that has become a pipe since the walk would hang here.
    int fd = open(file->path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return (outcome){.error = strerror(errno)};
    outcome result = job(fd, (size_t)MIN(MAX(file->size, MIN_CHUNK), MAX_CHUNK));
    close(fd);
    return result;
}

static void *work(void *arg)
{
    struct pass *pass = arg;
    uint64_t i, count = pass->files->count;
    while ((i = atomic_fetch_add_explicit(&pass->next, 1, memory_order_relaxed)) < count) {
        if (pass->show_progress && i % (count / 100 + 1) == 0)
            fprintf(stderr, "\r\033[K%s: %" PRIu64 "%%", pass->label, 100 * i / count);
        struct file *file = &pass->files->items[i];
        if (file->failed)
            continue;
        outcome result = run_job(pass->job, file);
        if (result.error) {
            complain(file->path, result.error);
            file->failed = true;
            continue;
        }
        atomic_fetch_add_explicit(&pass->done, 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&pass->bytes, result.bytes, memory_order_relaxed);
        atomic_fetch_add_explicit(&pass->packed_bytes, result.packed_bytes, memory_order_relaxed);
    }
    return NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void run(struct pass *pass, file_list *files)
{
    long wanted = MIN(MAX(sysconf(_SC_NPROCESSORS_ONLN), MIN_THREADS), MAX_THREADS);
    pass->files = files;
    pass->show_progress = isatty(STDERR_FILENO);
    uint64_t allocations = heap_count();
    double start = now();

    // This thread works too, so the pass ends even if no other can start.
    pthread_t others[MAX_THREADS];
    int started = 0;
    while (started + 1 < wanted && pthread_create(&others[started], NULL, work, pass) == 0)
        started++;
    work(pass);
    for (int i = 0; i < started; i++)
        pthread_join(others[i], NULL);

    pass->threads = started + 1;
    pass->seconds = now() - start;
    pass->allocations = heap_count() - allocations;
    if (pass->show_progress)
        fputs("\r\033[K", stderr);
}

// Brings the files into the page cache, so that neither job pays for the disk on the other's
// behalf.
static outcome only_read(int fd, size_t chunk)
{
    char bytes[64 << 10];
    ssize_t got;
    do
        got = read(fd, bytes, MIN(chunk, sizeof bytes));
    while (got > 0);
    return (outcome){.error = got < 0 ? strerror(errno) : NULL};
}

static void print_pass(const struct pass *pass)
{
    printf("%-20s %10.3f %12" PRIu64 "\n", pass->label, pass->seconds, pass->allocations);
}

static void print_pool(const tarn_pool_info *pool, void *ctx)
{
    (void)ctx;
    if (pool->created)
        printf("%-20s %10zu %12" PRIu64 " %6zu %7zu\n", pool->name, pool->size, pool->created,
               pool->idle, pool->in_use);
}

// Returns how many paths failed.
static uint64_t report(const file_list *files, const struct pass *unpooled,
                       const struct pass *pooled)
{
    uint64_t done = atomic_load_explicit(&pooled->done, memory_order_relaxed);
    uint64_t failed = files->unlisted + files->count - done;
    printf("%" PRIu64 " files, %" PRIu64 " bytes, packed to %" PRIu64 " and back on %d threads\n",
           done, atomic_load_explicit(&pooled->bytes, memory_order_relaxed),
           atomic_load_explicit(&pooled->packed_bytes, memory_order_relaxed), pooled->threads);
    printf("%" PRIu64 " failed; %zu links and special files skipped\n", failed, files->skipped);
    printf("\n%-20s %10s %12s\n", "", "seconds", "allocations");
    print_pass(unpooled);
    print_pass(pooled);
    printf("\n%-20s %10s %12s %6s %7s\n", "pool", "size", "created", "idle", "in use");
    tarn_pools_visit(print_pool, NULL);
    return failed;
}

int drive(int argc, char **argv, job_fn *without_pools, job_fn *with_pools)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: pack [DIR]\nCompresses each file under DIR (by default /usr/include) in "
              "memory, with and without pooling.\n",
              stderr);
        return 2;
    }
    setlocale(LC_CTYPE, "");
    file_list files = files_find(argc == 2 ? argv[1] : "/usr/include");
    if (files.unlisted && !files.count) {
        files_free(&files);
        return 1;
    }

    struct pass reading = {.label = "reading", .job = only_read};
    struct pass unpooled = {.label = "without pooling", .job = without_pools};
    struct pass pooled = {.label = "with pooling", .job = with_pools};
    run(&reading, &files);
    run(&unpooled, &files);
    run(&pooled, &files);

    uint64_t failed = report(&files, &unpooled, &pooled);
    files_free(&files);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("standard output", strerror(errno));
        return 1;
    }
    return failed ? 1 : 0;
}

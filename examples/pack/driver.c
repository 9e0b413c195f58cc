#include "driver.h"
#include "heap.h"
#include "interrupt.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <tarn/tarn.h>
#include <unistd.h>

enum { MIN_CHUNK = 4 << 10, MAX_CHUNK = 1 << 20 };
enum { LANES_PER_WORKER = 2, MIN_WORKERS = 2, MAX_WORKERS = MAX_LANES / LANES_PER_WORKER };

struct file *next_file(struct pass *pass)
{
    for (size_t count = pass->files->count; pass->next < count;) {
        size_t i = pass->next++;
        if (pass->show_progress && i % (count / 100 + 1) == 0)
            fprintf(stderr, "\r\033[K%s: %zu%%", pass->label, 100 * i / count);
        if (!pass->files->items[i].failed)
            return &pass->files->items[i];
    }
    return NULL;
}

size_t chunk_capacity(const struct file *file)
{
    // With a byte to spare, the job that reads a small file also finds its end.
    return (size_t)MIN(MAX(file->size + 1, MIN_CHUNK), MAX_CHUNK);
}

static TARN_ASYNC(run_passes, (pass_fn *, run), (struct pass *, passes))
{
    TARN_BEGIN(struct pass * pass; uint64_t allocations; int64_t start;);
    for (self->pass = passes; self->pass < passes + PASSES; self->pass++) {
        self->allocations = heap_count();
        self->start = tarn_now();
        TARN_TRY(run(self->pass));
        self->pass->ns = tarn_now() - self->start;
        self->pass->allocations = heap_count() - self->allocations;
    }
    TARN_FINALLY;
    if (passes->show_progress)
        fputs("\r\033[K", stderr);
    TARN_END;
}

// Returns 0, EINTR after Ctrl-C, or another error. No task outlives it.
static int run_until_interrupted(pass_fn *run, struct pass *passes)
{
    struct interrupt interrupt;
    int error = interrupt_start(&interrupt);
    if (error)
        return error;
    // Whichever ends first, the race cancels the other and waits for it to clean up.
    tarn_task tasks[] = {tarn_promise_task(interrupt.pressed), run_passes(run, passes)};
    error = tarn_wait(tarn_race(tasks, 2, NULL)).error;
    tarn_loop_close(TARN_FOREVER); // A combinator that lacks memory leaves its inputs running.
    interrupt_stop(&interrupt);
    return error;
}

static size_t choose_workers(void)
{
    tarn_settings settings = tarn_settings_get();
    if (!settings.workers)
        settings.workers = (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), MIN_WORKERS);
    settings.workers = MIN(settings.workers, MAX_WORKERS);
    tarn_settings_set(&settings);
    return settings.workers;
}

// Returns the exit status.
static int print_passes(const file_list *files, const struct pass *passes, size_t workers)
{
    const struct pass *last = &passes[POOLED];
    uint64_t failed = files->unlisted + files->count - last->done;
    printf("%" PRIu64 " files, %" PRIu64 " bytes, packed to %" PRIu64 " and back on %zu workers\n",
           last->done, last->bytes, last->packed_bytes, workers);
    printf("%" PRIu64 " failed; %zu links and special files skipped\n", failed, files->skipped);
    printf("\n%-20s %10s %12s\n", "", "seconds", "allocations");
    for (const struct pass *pass = &passes[UNPOOLED]; pass <= last; pass++)
        printf("%-20s %10.3f %12" PRIu64 "\n", pass->label, (double)pass->ns / 1e9,
               pass->allocations);
    return failed ? 1 : 0;
}

static int compare(file_list *files, pass_fn *run, struct pass *passes)
{
    size_t workers = choose_workers();
    for (int i = 0; i < PASSES; i++) {
        passes[i].files = files;
        passes[i].lanes = LANES_PER_WORKER * workers;
        passes[i].show_progress = isatty(STDERR_FILENO);
    }
    int error = run_until_interrupted(run, passes);
    if (error)
        complain("stopped", error == EINTR ? "Interrupted" : tarn_strerror(error));
    int status = error == EINTR ? 128 + SIGINT : error ? 1 : print_passes(files, passes, workers);

    putchar('\n');
    if (!tarn_snapshot_print(NULL, TARN_FORMAT_TABLE, stdout) || fflush(stdout) != 0 ||
        ferror(stdout)) {
        complain("standard output", strerror(errno));
        return 1;
    }
    return status;
}

int drive(int argc, char **argv, pass_fn *run, struct pass passes[PASSES])
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: pack [DIR]\nCompresses each file under DIR (by default /usr/include) in "
              "memory, with and without pooling.\n",
              stderr);
        return 2;
    }
    setlocale(LC_CTYPE, "");
    file_list files = files_find(argc == 2 ? argv[1] : "/usr/include");
    int status = files.unlisted && !files.count ? 1 : compare(&files, run, passes);
    files_free(&files);
    tarn_shutdown();
    return status;
}

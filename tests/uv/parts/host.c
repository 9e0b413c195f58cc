#define CHECK_NO_MAIN
#include "host.h"

#include "check.h"
#include "client.h"
#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

enum { THREADS = 2 };

static uv_loop_t loop;
static size_t descriptors;

size_t descriptors_of(pid_t process)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd", (int)process);
    DIR *directory = opendir(path);
    CHECK(directory);
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void on_unobserved(const tarn_unobserved *report, void *ctx)
{
    (void)ctx;
    (void)fprintf(stderr, "%s: %s\n", report->task, tarn_uv_strerror(report->error));
    check_failed(__FILE__, __LINE__, "an unobserved failure");
}

// libuv reads the variable once, and keeps some descriptors from its first loop on.
__attribute__((constructor)) static void prepare_libuv(void)
{
    CHECK_EQ(setenv("UV_THREADPOOL_SIZE", (char[]){'0' + THREADS, 0}, 1), 0);
    CHECK_EQ(uv_loop_init(&loop), 0);
    CHECK_EQ(uv_loop_close(&loop), 0);
}

uv_loop_t *host_open(void)
{
    descriptors = descriptors_of(getpid());
    tarn_on_unobserved(on_unobserved, NULL);
    CHECK_EQ(uv_loop_init(&loop), 0);
    CHECK_EQ(tarn_uv_attach(&loop), 0);
    return &loop;
}

void host_close(void)
{
    tarn_uv_detach();
    CHECK_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
    CHECK_EQ(uv_loop_close(&loop), 0);
    CHECK_EQ(descriptors_of(getpid()), descriptors);
}

tarn_value must(tarn_task task)
{
    tarn_result result = tarn_uv_wait(task);
    CHECK_EQ(result.error, 0);
    return result.value;
}

int error_of(tarn_task task)
{
    tarn_result result = tarn_uv_wait(task);
    int error = result.error;
    tarn_result_drop(&result);
    return error;
}

static pthread_barrier_t gate;

static void block(uv_work_t *work)
{
    (void)work;
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
}

void host_block_threads(void)
{
    static uv_work_t blockers[THREADS];
    CHECK_EQ(pthread_barrier_init(&gate, NULL, THREADS + 1), 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK_EQ(uv_queue_work(&loop, &blockers[i], block, NULL), 0);
    pthread_barrier_wait(&gate);
}

void host_unblock_threads(void)
{
    pthread_barrier_wait(&gate);
}

typedef struct {
    void (*body)(void *ctx);
    void *ctx;
    tarn_promise done;
} errand;

static void *run_errand(void *ctx)
{
    errand *self = ctx;
    self->body(self->ctx);
    tarn_promise_complete(self->done, tarn_ok());
    return NULL;
}

void host_run_beside(void (*body)(void *ctx), void *ctx)
{
    errand self = {body, ctx, tarn_promise_create(TARN_CANCEL_BY_PRODUCER)};
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, run_errand, &self), 0);
    must(tarn_promise_task(self.done));
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

tarn_uv_socket *host_listen(struct sockaddr_in *address)
{
    *address = loopback(0);
    tarn_uv_socket *listener = must(tarn_uv_listen((struct sockaddr *)address)).ptr;
    CHECK_EQ(uv_tcp_getsockname(tarn_uv_handle(listener), (struct sockaddr *)address,
                                &(int){sizeof *address}),
             0);
    return listener;
}

// tarn_run, and the host's own job system.
#include "sync/job.h"

#include "base/lifecycle.h"
#include "sync/workers.h"

#include <tarn/sync.h>

struct job {
    tarn_core core;
    struct tarn_trail trail;
};

// Under the control lock.
static struct executor {
    int (*submit)(tarn_job *job, void *ctx);
    void *ctx;
} host_executor;

// Relaxed: it only says whether to take the lock and look.
static atomic_bool has_executor;

static TARN_PER_THREAD_ const tarn_core *running_job_;
#define running_job TARN_MY_(running_job_)

static void cancel_queued_job(tarn_core *core)
{
    ((struct job *)(void *)core)->trail.traffic = TARN_LIGHT;
    tarn_finish(core, tarn_fail(TARN_CANCELLED));
}

static const struct tarn_impl_ops job_ops = {.cancel = cancel_queued_job,
                                             .trail_at = offsetof(struct job, trail)};

TARN_KIND(job, struct job, "job", &job_ops);
TARN_POOL(tickets, tarn_job, .name = "submitted job");

void tarn_job_refuse(uint64_t id, int error)
{
    tarn_core *core = tarn_job_start(id);
    if (core)
        tarn_job_end(core, tarn_fail(error));
}

void tarn_job_perform(const tarn_job *request, struct tarn_trail trail)
{
    struct job *job = (struct job *)(void *)tarn_job_start(request->id);
    if (!job)
        return;
    job->trail = trail;
    const tarn_core *outer = running_job;
    running_job = &job->core;
    tarn_callback_begin();
    tarn_result result = tarn_shutting_down() ? tarn_fail(TARN_CLOSED) : request->fn(request->arg);
    tarn_callback_end();
    running_job = outer;
    tarn_job_end(&job->core, result);
}

TARN_NOINLINE_ static int submit_to_host(uint64_t id, void *object, tarn_job_function *fn,
                                         void *arg)
{
    tarn_lock();
    struct executor executor = host_executor;
    tarn_unlock();
    if (!executor.submit)
        return tarn_workers_submit(id, object, fn, arg);
    tarn_job *ticket = tickets_get();
    if (!ticket)
        return TARN_NO_MEMORY;
    *ticket = (tarn_job){id, object, fn, arg};
    tarn_callback_begin();
    int error = executor.submit(ticket, executor.ctx);
    tarn_callback_end();
    if (error)
        tickets_put(ticket);
    return error;
}

TARN_COLD static tarn_task refused_job(uint64_t id, int error)
{
    tarn_job_refuse(id, error);
    return tarn_ready(tarn_take(tarn_task_named(id)));
}

tarn_task tarn_run(tarn_result (*fn)(void *arg), void *arg)
{
    if (TARN_UNLIKELY_(!fn || tarn_shutting_down()))
        return tarn_task_failed(fn ? TARN_CLOSED : TARN_INVALID);
    struct job *job = job_new();
    if (TARN_UNLIKELY_(!job))
        return tarn_task_failed(TARN_NO_MEMORY);
    // A pool gives back in reverse order, so the trail also leads to the jobs that come next.
    tarn_prefetch_task(job->trail.earlier);
    tarn_task task = tarn_core_open(&job->core);
    int error = atomic_load_explicit(&has_executor, memory_order_relaxed)
                    ? submit_to_host(task.body_, job, fn, arg)
                    : tarn_workers_submit(task.body_, job, fn, arg);
    return TARN_LIKELY_(!error) ? task : refused_job(task.body_, error);
}

bool tarn_run_cancelled(void)
{
    return running_job && (tarn_core_cancel_asked(running_job) || tarn_shutting_down());
}

void tarn_set_executor(int (*submit)(tarn_job *job, void *ctx), void *ctx)
{
    tarn_lock();
    host_executor = (struct executor){submit, ctx};
    atomic_store_explicit(&has_executor, submit != NULL, memory_order_relaxed);
    tarn_unlock();
}

void tarn_job_run(tarn_job *job)
{
    tarn_job request = *job;
    tickets_put(job);
    tarn_job_perform(&request, (struct tarn_trail){0});
}

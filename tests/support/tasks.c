#define CHECK_NO_MAIN
#include "support/tasks.h"
#include "check.h"

static atomic_llong test_time;

static int64_t read_clock(void *ctx)
{
    CHECK(ctx == &test_time);
    return atomic_load_explicit(&test_time, memory_order_relaxed);
}

void clock_install(void)
{
    CHECK_EQ(tarn_set_clock(read_clock, &test_time), 0);
}

void clock_advance(int64_t ns)
{
    atomic_fetch_add_explicit(&test_time, ns, memory_order_relaxed);
}

void poll_after(int64_t ns)
{
    clock_advance(ns);
    tarn_poll();
}

void tick_after(int64_t ns)
{
    clock_advance(ns);
    tarn_tick();
}

void tick_times(int ticks)
{
    for (int i = 0; i < ticks; i++)
        tarn_tick();
}

static counter report_count;
static report_log first_report;

static void record(const tarn_unobserved *report, void *ctx)
{
    CHECK(ctx == &first_report && report->task);
    if (counter_add(&report_count, 1) != 0)
        return;
    first_report = (report_log){.error = report->error, .value = report->value.i};
    (void)snprintf(first_report.task, sizeof first_report.task, "%s", report->task);
}

void reports_record(void)
{
    counter_set(&report_count, 0);
    tarn_on_unobserved(record, &first_report);
}

report_log reports_take(void)
{
    size_t count = counter_set(&report_count, 0);
    report_log log = count ? first_report : (report_log){0};
    log.count = count;
    return log;
}

static bool as_expected(report_log log, size_t count, int error, const char *name)
{
    if (log.count == count && log.error == error && (!name || strcmp(log.task, name) == 0))
        return true;
    (void)fprintf(stderr, "%zu reports, the first of \"%s\": %d, %s\n", log.count, log.task,
                  log.error, tarn_strerror(log.error));
    return false;
}

bool reported_once(int error, const char *name)
{
    return as_expected(reports_take(), 1, error, name);
}

void tasks_begin(void)
{
    reports_record();
    atomic_store_explicit(&test_time, 0, memory_order_relaxed);
    clock_install();
}

void tasks_end(void)
{
    CHECK_EQ(tarn_loop_pending(), 0);
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK(as_expected(reports_take(), 0, 0, NULL));
}

int64_t value_of(tarn_result result)
{
    if (result.error)
        (void)fprintf(stderr, "the task failed: %s\n", tarn_strerror(result.error));
    return result.error ? INT64_MIN : result.value.i;
}

void count_call(void *count)
{
    counter_add(count, 1);
}

tarn_result owned(counter *drops)
{
    return tarn_ok_owned(drops, count_call);
}

static pledge pledge_in(tarn_cancel_mode mode)
{
    tarn_promise promise = tarn_promise_create(mode);
    CHECK_EQ(tarn_status(tarn_promise_task(promise)), TARN_TASK_PENDING);
    return (pledge){promise, tarn_promise_task(promise)};
}

pledge pledge_make(void)
{
    return pledge_in(TARN_CANCEL_AT_ONCE);
}

pledge pledge_stubborn(void)
{
    return pledge_in(TARN_CANCEL_BY_PRODUCER);
}

void pledge_keep(pledge made, int64_t value)
{
    CHECK(tarn_promise_complete(made.promise, tarn_ok_int(value)));
}

void pledge_break(pledge made, int error)
{
    CHECK(tarn_promise_complete(made.promise, tarn_fail(error)));
}

tarn_task finished(tarn_result result)
{
    pledge made = pledge_make();
    CHECK(tarn_promise_complete(made.promise, result));
    return made.task;
}

void receive(tarn_result result, void *ctx)
{
    receipt *got = ctx;
    *got = (receipt){got->calls + 1, result, pthread_self()};
}

void keep_step(void *made)
{
    pledge_keep(*(pledge *)made, 7);
}

void cancel_step(void *task)
{
    CHECK(tarn_cancel(*(tarn_task *)task));
}

void poll_step(void *ignored)
{
    (void)ignored;
    tarn_poll();
}

TARN_ASYNC(relay, (tarn_task, task), (counter *, cleanups))
{
    TARN_BEGIN(pthread_t thread;);
    self->thread = pthread_self();
    TARN_AWAIT(task);
    TARN_RETURN(TARN_RESULT);
    TARN_FINALLY;
    CHECK(pthread_equal(self->thread, pthread_self()));
    if (cleanups)
        counter_add(cleanups, 1);
    TARN_END;
}

tarn_task wrap(size_t way, tarn_task task)
{
    return way == 0 ? tarn_when_all(&task, 1, NULL) : carry(way - 1, task);
}

tarn_task carry(size_t way, tarn_task task)
{
    switch (way) {
    case 0:
        return tarn_race(&task, 1, NULL);
    case 1:
        return tarn_when_any(&task, 1, NULL);
    case 2:
        return tarn_timeout(task, TARN_SECONDS(1000000));
    case 3:
        return relay(task, NULL);
    default:
        return task;
    }
}

static void add_tasks(const tarn_pool_info *info, void *sum)
{
    if (strncmp(info->name, "array ", strlen("array ")) != 0)
        *(size_t *)sum += info->in_use;
}

size_t tasks_in_use(void)
{
    size_t sum = 0;
    tarn_pools_visit(add_tasks, &sum);
    return sum;
}

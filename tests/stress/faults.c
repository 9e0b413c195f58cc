// Each call for a thread, a thread's key, the barrier or a descriptor fails in turn, alone and then
// with all later ones. The linker sends them here.
#include "check.h"
#include "support/tasks.h"
#include "support/tracking.h"
#include <fcntl.h>
#include <unistd.h>

static counter calls, first_refused, refusals;

static bool refuses(void)
{
    size_t turn = counter_add(&calls, 1);
    size_t first = counter_read(&first_refused);
    return turn >= first && turn - first < counter_read(&refusals);
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names.
#define MAY_FAIL(type, name, parameters, arguments, failure)  \
    type __real_##name parameters;                            \
    type __wrap_##name parameters;                            \
    type __wrap_##name parameters                             \
    {                                                         \
        return refuses() ? failure : __real_##name arguments; \
    }                                                         \
    struct name##_end

// The test's own threads go round this: it wraps the library's seam.
MAY_FAIL(int, tarn_os_thread_start, (void *thread), (thread), EAGAIN);
MAY_FAIL(bool, tarn_os_barrier, (void), (), false);
MAY_FAIL(int, pthread_key_create, (pthread_key_t * key, void (*fn)(void *)), (key, fn), EAGAIN);
MAY_FAIL(int, pthread_setspecific, (pthread_key_t key, const void *value), (key, value), ENOMEM);
MAY_FAIL(int, socket, (int domain, int type, int kind), (domain, type, kind), (errno = EMFILE, -1));
MAY_FAIL(int, listen, (int fd, int backlog), (fd, backlog), (errno = EMFILE, -1));
MAY_FAIL(int, eventfd, (unsigned count, int flags), (count, flags), (errno = EMFILE, -1));
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

// After each failure, the same calls must work again without a shutdown in between.
static void at_each_call(bool (*scenario)(void), size_t least_calls)
{
    int descriptors = open_descriptors();
    for (int lasting = 0; lasting < 2; lasting++) {
        size_t first = 0;
        for (bool refused = true; refused; first++) {
            counter_set(&calls, 0);
            counter_set(&first_refused, first);
            counter_set(&refusals, lasting ? SIZE_MAX : 1);
            bool worked = scenario();
            refused = counter_read(&calls) > first;
            counter_set(&refusals, 0);
            CHECK((worked || refused) && scenario());
            CHECK_EQ(tarn_shutdown(), 0);
            CHECK_EQ(heap_blocks(), 0);
            CHECK_EQ(open_descriptors(), descriptors);
        }
        CHECK_GE(first - 1, least_calls);
    }
}

// Whether trims reached the cache of a sleeping thread.
static bool trimming(void)
{
    census seen = {0};
    tarn_pool *pool = item_pool(&seen, (tarn_pool_options){.trim = TARN_TRIM_GENERATIONAL});
    actor *sleeper = actor_start();
    for (int checks = 1; checks <= 3; checks++) {
        burst_on(sleeper, pool, 20);
        burst(pool, 100);
        trim_times(pool, checks);
    }
    burst_on(sleeper, pool, 20);
    tarn_trim_all();
    tarn_pool_clear(pool);
    bool reached = idle_in(pool) <= 1;
    actor_stop(sleeper);
    item_pool_end(pool, &seen);
    return reached;
}

TEST(pools_work_without_the_barrier_or_a_hook_for_thread_exit)
{
    at_each_call(trimming, 6);
}

static tarn_result yielding(void *unused)
{
    (void)unused;
    return tarn_wait(relay(tarn_yield(), NULL));
}

static bool jobs(void)
{
    tarn_task job = tarn_run(yielding, NULL);
    CHECK_SOON(tarn_done(job));
    int error = tarn_take(job).error;
    CHECK(error == 0 || error == TARN_NO_MEMORY);
    return !error;
}

TEST(a_job_runs_or_fails_for_want_of_a_worker_or_a_loop)
{
    CHECK(tarn_settings_parse("TARN_WORKERS", "2"));
    at_each_call(jobs, 5);
}

static bool trimmer(void)
{
    bool started = tarn_trimmer_start(TARN_MS(1));
    CHECK(started || errno == EAGAIN);
    return started;
}

TEST(the_trimmer_starts_or_says_why_not)
{
    at_each_call(trimmer, 1);
}

static bool tracker(void)
{
    bool started = tarn_tracker_start();
    CHECK(started || errno == EAGAIN || errno == EMFILE);
    tarn_buffer *text = tarn_buffer_get();
    bool fetched = tarn_tracker_fetch((uint64_t)getpid(), TARN_FORMAT_JSON, TARN_SECONDS(60), text);
    CHECK(fetched ? started : (errno == EMFILE || !started) && text->size == 0);
    tarn_buffer_put(text);
    return fetched;
}

TEST(the_tracker_starts_or_leaves_nothing_behind)
{
    home_enter();
    at_each_call(tracker, 5);
    home_leave();
}

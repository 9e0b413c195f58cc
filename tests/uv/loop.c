// Attaching, waking and sleeping.
#include "check.h"
#include "parts/host.h"
#include "support/pools.h"

static tarn_result seven(void *arg)
{
    (void)arg;
    return tarn_ok_int(7);
}

TEST(calls_need_an_attached_loop)
{
    struct sockaddr address = {.sa_family = AF_INET};
    CHECK(!tarn_uv_loop());
    CHECK_EQ(tarn_uv_attach(NULL), TARN_INVALID);
    CHECK_EQ(tarn_uv_wait((tarn_task){0}).error, TARN_INVALID);
    CHECK_EQ(tarn_take(tarn_uv_listen(&address)).error, TARN_INVALID);
    CHECK_EQ(tarn_take(tarn_uv_resolve("localhost", NULL, NULL)).error, TARN_INVALID);
    CHECK_EQ(tarn_take(tarn_uv_file_open(".", O_RDONLY, 0)).error, TARN_INVALID);
    tarn_uv_detach();

    uv_loop_t *loop = host_open();
    CHECK(tarn_uv_loop() == loop);
    CHECK_EQ(tarn_uv_attach(loop), TARN_BUSY);
    host_close();
    CHECK(!tarn_uv_loop());
}

TEST(errors_of_both_kinds_have_names)
{
    CHECK_STR(tarn_uv_strerror(UV_EADDRINUSE), uv_strerror(UV_EADDRINUSE));
    CHECK_STR(tarn_uv_strerror(TARN_TIMED_OUT), tarn_strerror(TARN_TIMED_OUT));
    CHECK_STR(tarn_uv_strerror(-99999), tarn_strerror(-99999));
}

TEST(timers_yields_and_jobs_finish)
{
    tarn_task earlier = tarn_delay(TARN_MS(2));
    host_open();
    must(earlier);
    int64_t start = tarn_now();
    must(tarn_delay(TARN_MS(20)));
    CHECK_GE(tarn_now() - start, TARN_MS(20));
    must(tarn_yield());
    CHECK_EQ(must(tarn_run(seven, NULL)).i, 7);
    host_close();
}

static void count_turn(uv_prepare_t *handle)
{
    ++*(int *)handle->data;
}

TEST(an_idle_loop_sleeps)
{
    int turns = 0;
    uv_prepare_t watcher = {.data = &turns};
    uv_prepare_init(host_open(), &watcher);
    uv_prepare_start(&watcher, count_turn);
    must(tarn_delay(TARN_MS(300)));
    CHECK_LE(turns, 5);
    uv_close((uv_handle_t *)&watcher, NULL);
    host_close();
}

static void fill_pool(uv_timer_t *handle)
{
    burst(handle->data, 100);
}

TEST(pools_that_callbacks_filled_are_trimmed)
{
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "2ms"));
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    uv_loop_t *loop = host_open();
    uv_timer_t later = {.data = pool};
    uv_timer_init(loop, &later);
    uv_timer_start(&later, fill_pool, 100, 0);
    // With no check scheduled, this sleeps for ever.
    while (tarn_pool_inspect(pool).trimmed < 99)
        uv_run(loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&later, NULL);
    host_close();
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

static void finish(tarn_result result, void *promise)
{
    tarn_promise_complete(*(tarn_promise *)promise, result);
}

static void start_timer(uv_prepare_t *handle)
{
    uv_prepare_stop(handle);
    CHECK_EQ(tarn_then(tarn_delay(TARN_MS(1)), finish, handle->data), 0);
}

// A prepare callback is the last thing that libuv runs before it sleeps.
TEST(a_timer_started_just_before_sleep_wakes_the_loop)
{
    uv_prepare_t last_moment;
    uv_prepare_init(host_open(), &last_moment);
    tarn_promise fired = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    last_moment.data = &fired;
    tarn_task far = tarn_timeout(tarn_promise_task(fired), TARN_SECONDS(3));
    uv_run(tarn_uv_loop(), UV_RUN_NOWAIT);

    // Without the wake, libuv would sleep until `far`, and then finish both.
    uv_prepare_start(&last_moment, start_timer);
    int64_t start = tarn_now();
    must(far);
    CHECK_LE(tarn_now() - start, TARN_MS(2900));
    uv_close((uv_handle_t *)&last_moment, NULL);
    host_close();
}

enum { RALLIES = 3000 };

static TARN_ASYNC(rally)
{
    TARN_BEGIN(int i; int64_t deadline;);
    for (; self->i < RALLIES; self->i++) {
        self->deadline = tarn_now() + TARN_SECONDS(10);
        TARN_TRY(tarn_timeout(tarn_run(seven, NULL), TARN_SECONDS(10)));
        CHECK_LE(tarn_now(), self->deadline); // Else it was the timer that woke the loop.
        CHECK_EQ(TARN_RESULT.value.i, 7);
    }
    TARN_END;
}

// Completions from two workers land all over the loop's turn. A lost one stalls its rally.
TEST(no_wake_from_another_thread_is_lost)
{
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1000s"));
    host_open();
    must(tarn_when_all((tarn_task[]){rally(), rally()}, 2, NULL));
    host_close();
}

static TARN_ASYNC(spin)
{
    TARN_BEGIN();
    for (;;)
        TARN_TRY(tarn_yield());
    TARN_END;
}

TEST(endless_yields_do_not_starve_libuv)
{
    host_open();
    tarn_task tasks[] = {spin(), tarn_uv_file_open("/nonexistent/file", O_RDONLY, 0)};
    CHECK_EQ(error_of(tarn_race(tasks, 2, NULL)), UV_ENOENT);
    host_close();
}

static TARN_ASYNC(detach_midway)
{
    TARN_BEGIN();
    TARN_TRY(tarn_yield());
    tarn_uv_detach();
    TARN_END;
}

TEST(a_task_can_detach_and_so_end_uv_run)
{
    uv_loop_t *loop = host_open();
    tarn_task task = detach_midway();
    CHECK_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
    CHECK_EQ(tarn_take(task).error, 0);
    host_close();
}

static TARN_ASYNC(misbehave)
{
    TARN_BEGIN();
    TARN_TRY(detach_midway());
    CHECK_EQ(tarn_uv_wait(tarn_yield()).error, TARN_INVALID);
    TARN_TRY(tarn_delay(TARN_MS(1)));
    TARN_END;
}

TEST(a_wait_outlasts_a_detach_and_refuses_to_nest)
{
    host_open();
    must(misbehave());
    CHECK(!tarn_uv_loop());
    host_close();
}

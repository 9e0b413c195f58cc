// Chains a million deep, on a small stack. This program and its copy of the library are built at
// -O0, so that no tail call can hide a recursion.
#include "check.h"
#include "support/sanitizer.h"
#include "support/tasks.h"

enum { DEPTH = UNDER_ASAN || UNDER_TSAN || UNDER_EMULATION ? 20000 : 1000000, STACK = 256 * 1024 };

static void *run_chain(void *chain)
{
    (*(void (**)(void))chain)();
    CHECK_EQ(tarn_loop_pending(), 0);
    return NULL;
}

static void on_small_stack(void (*chain)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK_EQ(pthread_attr_init(&attributes), 0);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, STACK), 0);
    CHECK_EQ(pthread_create(&thread, &attributes, run_chain, &chain), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(pthread_attr_destroy(&attributes), 0);
}

#define DEEP_TEST(name)               \
    static void name##_chain(void);   \
    TASK_TEST(name)                   \
    {                                 \
        on_small_stack(name##_chain); \
    }                                 \
    static void name##_chain(void)

static tarn_promise promises[DEPTH + 1];

static void make_promises(void)
{
    for (size_t i = 0; i <= DEPTH; i++)
        promises[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
}

static void complete_next(tarn_result result, void *next)
{
    CHECK(tarn_promise_complete(*(tarn_promise *)next, tarn_ok_int(result.value.i + 1)));
}

DEEP_TEST(each_callback_completes_the_next_promise)
{
    for (int direct = 0; direct < 2; direct++) {
        make_promises();
        for (size_t i = 0; i < DEPTH; i++)
            CHECK_EQ((direct ? tarn_then_inline : tarn_then)(tarn_promise_task(promises[i]),
                                                             complete_next, &promises[i + 1]),
                     0);
        CHECK(tarn_promise_complete(promises[0], tarn_ok_int(0)));
        CHECK_VALUE(tarn_promise_task(promises[DEPTH]), DEPTH);
    }
}

static void cancel_next(void *next)
{
    CHECK(tarn_cancel(tarn_promise_task(*(tarn_promise *)next)));
}

DEEP_TEST(each_cancel_hook_cancels_the_next_promise)
{
    make_promises();
    for (size_t i = 0; i < DEPTH; i++) {
        CHECK(tarn_promise_on_cancel(promises[i], cancel_next, &promises[i + 1]));
        tarn_forget(tarn_promise_task(promises[i]));
    }
    cancel_next(&promises[0]);
    CHECK_ERROR(tarn_promise_task(promises[DEPTH]), TARN_CANCELLED);
}

static void subscribe_again(tarn_result result, void *ctx)
{
    size_t *left = ctx;
    if (--*left == 0)
        return;
    tarn_task task = result.value.i & 1 ? finished(result) : tarn_ready(result);
    CHECK_EQ((result.value.i & 2 ? tarn_then : tarn_then_inline)(task, subscribe_again, left), 0);
}

DEEP_TEST(each_callback_subscribes_to_a_finished_task)
{
    for (int form = 0; form < 4; form++) {
        size_t left = DEPTH;
        subscribe_again(tarn_ok_int(form), &left);
        CHECK_EQ(left, 0);
    }
}

static TARN_ASYNC(passes_on, (size_t, index))
{
    TARN_BEGIN();
    TARN_TRY(tarn_promise_task(promises[index]));
    complete_next(TARN_RESULT, &promises[index + 1]);
    TARN_END;
}

DEEP_TEST(each_function_releases_the_next)
{
    make_promises();
    for (size_t i = 0; i < DEPTH; i++)
        tarn_forget(passes_on(i));
    CHECK(tarn_promise_complete(promises[0], tarn_ok_int(0)));
    CHECK_VALUE(tarn_promise_task(promises[DEPTH]), DEPTH);
}

// The last way, which would not wrap at all, mixes the others.
static tarn_task tower(size_t way, tarn_task task)
{
    for (size_t i = 0; i < DEPTH; i++)
        task = wrap(way == WRAPPERS - 1 ? i % (WRAPPERS - 1) : way, task);
    return task;
}

DEEP_TEST(a_result_climbs_and_a_cancel_descends_any_tower)
{
    for (size_t way = 0; way < WRAPPERS; way++) {
        pledge made = pledge_stubborn();
        counter asked = 0;
        CHECK(tarn_promise_on_cancel(made.promise, count_call, &asked));
        tarn_task top = tower(way, made.task);
        CHECK(tarn_cancel(top));
        CHECK_EQ(counter_read(&asked), 1);
        pledge_break(made, EIO);
        CHECK_ERROR(top, EIO);
    }
}

DEEP_TEST(each_race_cancels_the_tower_that_lost_it)
{
    tarn_task task = pledge_make().task;
    for (size_t i = 0; i < DEPTH / 2; i++)
        task = tarn_race((tarn_task[]){task, pledge_make().task}, 2, NULL);
    CHECK_ERROR(tarn_race((tarn_task[]){task, tarn_ready(tarn_ok())}, 2, NULL), 0);
}

DEEP_TEST(shields_and_shared_tasks_nest)
{
    static tarn_shared *shares[DEPTH / 2];
    pledge made = pledge_make();
    tarn_task task = made.task;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        task = tarn_shared_task(shares[i] = tarn_share(tarn_shield(task)));
    pledge_keep(made, 5);
    CHECK_VALUE(task, 5);
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        tarn_shared_release(shares[i]);
}

DEEP_TEST(wait_and_close_look_through_a_tower)
{
    tarn_task top = relay(tarn_next_frame(), NULL);
    for (size_t i = 0; i < DEPTH; i++)
        top = i % (DEPTH / 100) ? relay(top, NULL) : wrap(i % WRAPPERS_OF_NO_THREAD, top);
    CHECK_EQ(tarn_wait(top).error, TARN_INVALID);
    CHECK_EQ(tarn_loop_close(0), 0);
    CHECK_ERROR(top, TARN_CANCELLED);
}

static tarn_task abandoned;

static void leave_a_tower(void)
{
    abandoned = tower(WRAPPERS - 1, tarn_next_frame());
    pthread_exit(NULL);
}

TASK_TEST(a_thread_s_exit_fails_a_tower)
{
    on_small_stack(leave_a_tower);
    CHECK_ERROR(abandoned, TARN_CLOSED);
}

// Async functions: parameters, locals, the three awaits and cleanup.
#include "check.h"
#include "support/tasks.h"

// Finishes with `result` after this many ticks; inline for 0.
static TARN_ASYNC(after, (int, ticks), (tarn_result, result))
{
    TARN_BEGIN();
    TARN_AWAIT(tarn_delay_frames(ticks));
    TARN_RETURN(result);
    TARN_END;
}

static tarn_result run(tarn_task task)
{
    for (int i = 0; i < 100 && !tarn_done(task); i++)
        tarn_tick();
    return tarn_take(task);
}

static TARN_ASYNC(nothing)
{
    TARN_BEGIN();
    TARN_END;
}

TASK_TEST(a_call_that_never_suspends_is_inline_and_gives_its_frame_back)
{
    for (int i = 0; i < 100; i++) {
        tarn_task task = after(0, tarn_ok_int(i)), failed = after(0, tarn_fail(EIO));
        CHECK_EQ(totals_of("after").in_use, 0);
        CHECK_VALUE(task, i);
        CHECK_ERROR(failed, EIO);
        CHECK_VALUE(nothing(), 0);
    }
    CHECK_EQ(totals_of("after").created, 1);
    CHECK_EQ(totals_of("nothing").pools, 1);
}

typedef struct {
    char text[40];
} label;

static TARN_ASYNC(eight, (char, a), (double, b), (const char *, c), (int64_t, d), (label, e),
                  (bool, f), (float, g), (short *, h))
{
    TARN_BEGIN(int i;);
    for (self->i = 0; self->i < 3; self->i++) {
        CHECK(a == 'a' && b == 2.5 && *c == 'c' && d == INT64_MIN && f && g == 0.25f);
        CHECK_STR(e.text, "a label");
        ++*h;
        TARN_TRY(tarn_next_frame());
    }
    TARN_END;
}

TASK_TEST(parameters_keep_their_values_across_awaits)
{
    short turns = 0;
    tarn_task (*plain)(char, double, const char *, int64_t, label, bool, float, short *) = eight;
    tarn_task task = plain('a', 2.5, "c", INT64_MIN, (label){"a label"}, true, 0.25f, &turns);
    CHECK_EQ(turns, 1);
    CHECK_EQ(run(task).error, 0);
    CHECK_EQ(turns, 3);
}

static TARN_ASYNC(scribble, (int, ticks))
{
    TARN_BEGIN(void *address; int a, b; _Alignas(256) unsigned char bytes[300]; char last;);
    CHECK_EQ((uintptr_t)self->bytes % 256, 0);
    CHECK(!self->address && !self->a && !self->b && !self->last);
    for (size_t i = 0; i < sizeof self->bytes; i++)
        CHECK_EQ(self->bytes[i]++, 0);
    self->address = &self->a;
    self->a = self->b = 1;
    self->last = 'z';
    TARN_TRY(tarn_delay_frames(ticks));
    CHECK(self->address == &self->a && self->b == 1 && self->last == 'z');
    TARN_END;
}

TASK_TEST(locals_start_zeroed_are_aligned_and_never_move)
{
    for (int i = 0; i < 6; i++)
        CHECK_EQ(run(scribble(i % 3)).error, 0);
    CHECK_EQ(totals_of("scribble").created, 1);
}

static TARN_ASYNC(huge)
{
    TARN_BEGIN(char bytes[LARGE_SIZE];);
    CHECK_EQ(self->bytes[LARGE_SIZE - 1]++, 0);
    TARN_TRY(tarn_next_frame());
    TARN_RETURN(tarn_ok_int(self->bytes[LARGE_SIZE - 1]));
    TARN_END;
}

TASK_TEST(a_frame_may_be_large)
{
    for (int i = 0; i < 3; i++)
        CHECK_EQ(value_of(run(huge())), 1);
}

enum { AWAIT, TRY, CATCH };

static TARN_ASYNC(await_by, (int, form), (tarn_task, task), (counter *, cleanups))
{
    TARN_BEGIN();
    if (form == AWAIT)
        TARN_AWAIT(task);
    else if (form == TRY)
        TARN_TRY(task);
    else
        TARN_CATCH(task);
    TARN_RETURN(tarn_ok_int(TARN_RESULT.error));
    TARN_FINALLY;
    counter_add(cleanups, 1);
    TARN_END;
}

TASK_TEST(each_await_jumps_on_its_own_errors_and_cleanup_runs_once)
{
    const int errors[] = {0, EIO, TARN_TIMED_OUT, TARN_CANCELLED};
    for (int i = 0; i < 4 * 3 * 3; i++) {
        int error = errors[i % 4], form = i / 4 % 3, timing = i / 12;
        tarn_result sent = {.error = error, .value.i = 77};
        counter cleanups = 0;
        tarn_result got =
            run(await_by(form, timing == 2 ? finished(sent) : after(timing, sent), &cleanups));
        bool jumps = form == TRY ? error != 0 : form == CATCH && error == TARN_CANCELLED;
        CHECK_EQ(got.error, jumps ? error : 0);
        CHECK_EQ(got.value.i, jumps ? 77 : error);
        CHECK_EQ(counter_read(&cleanups), 1);
    }
}

static TARN_ASYNC(falls_off, (int, ticks), (bool *, cleaned))
{
    TARN_BEGIN();
    TARN_AWAIT(after(ticks, tarn_fail(EIO)));
    TARN_FINALLY;
    TARN_AWAIT(after(ticks, tarn_fail(EIO)));
    *cleaned = TARN_OUTCOME.error == 0;
    TARN_END;
}

TASK_TEST(reaching_the_end_succeeds_whatever_was_last_awaited)
{
    for (int ticks = 0; ticks < 2; ticks++) {
        bool cleaned = false;
        CHECK_EQ(value_of(run(falls_off(ticks, &cleaned))), 0);
        CHECK(cleaned);
    }
}

enum { KEEP, ASSIGN, RETURN, RETURN_IT, FAIL };

static TARN_ASYNC(cleans_up, (int, ticks), (tarn_result, first), (int, how), (int *, tail))
{
    TARN_BEGIN();
    TARN_RETURN(first);
    TARN_FINALLY;
    TARN_TRY(after(ticks, tarn_ok_int(-1)));
    TARN_TRY(after(ticks, tarn_ok_int(-2)));
    CHECK(TARN_OUTCOME.error == first.error && TARN_OUTCOME.value.i == first.value.i);
    if (how == ASSIGN)
        TARN_OUTCOME = tarn_ok_int(10);
    if (how == RETURN)
        TARN_RETURN(tarn_ok_int(20));
    if (how == RETURN_IT)
        TARN_RETURN(TARN_OUTCOME);
    TARN_TRY(after(ticks, how == FAIL ? tarn_fail(ENOSPC) : tarn_ok()));
    ++*tail;
    TARN_END;
}

TASK_TEST(cleanup_can_read_keep_and_replace_the_outcome)
{
    for (int ticks = 0; ticks < 2; ticks++) {
        int tail = 0;
        CHECK_EQ(run(cleans_up(ticks, tarn_fail(EIO), KEEP, &tail)).error, EIO);
        CHECK_EQ(value_of(run(cleans_up(ticks, tarn_fail(EIO), ASSIGN, &tail))), 10);
        CHECK_EQ(tail, 2);
        CHECK_EQ(run(cleans_up(ticks, tarn_fail(EIO), RETURN_IT, &tail)).error, EIO);
        CHECK_NO_REPORT();

        CHECK_EQ(value_of(run(cleans_up(ticks, tarn_fail(EIO), RETURN, &tail))), 20);
        CHECK_REPORT(EIO, "cleans_up");
        CHECK_EQ(run(cleans_up(ticks, tarn_fail(EIO), FAIL, &tail)).error, ENOSPC);
        CHECK_REPORT(EIO, "cleans_up");
        CHECK_EQ(tail, 2);
    }
}

TASK_TEST(cleanup_drops_an_owned_outcome_only_if_it_replaces_it)
{
    for (int ticks = 0; ticks < 2; ticks++) {
        int tail = 0;
        counter drops = 0;
        CHECK(run(cleans_up(ticks, owned(&drops), KEEP, &tail)).value.ptr == &drops);
        CHECK(run(cleans_up(ticks, owned(&drops), RETURN_IT, &tail)).value.ptr == &drops);
        CHECK_EQ(counter_read(&drops), 0);
        CHECK_EQ(value_of(run(cleans_up(ticks, owned(&drops), RETURN, &tail))), 20);
        CHECK_EQ(run(cleans_up(ticks, owned(&drops), FAIL, &tail)).error, ENOSPC);
        CHECK_EQ(counter_read(&drops), 2);
    }
}

static TARN_ASYNC(crowded_line)
{
    TARN_BEGIN(int64_t sum;);
    // clang-format off
    TARN_TRY(after(1, tarn_ok_int(1))); self->sum += TARN_RESULT.value.i; TARN_TRY(after(1, tarn_ok_int(20))); self->sum += TARN_RESULT.value.i;
    // clang-format on
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

TASK_TEST(two_awaits_on_one_line_work)
{
    CHECK_EQ(value_of(run(crowded_line())), 21);
}

static TARN_ASYNC(loops)
{
    TARN_BEGIN(int i, j, sum;);
    for (self->i = 0;; self->i++) {
        TARN_TRY(tarn_next_frame());
        if (self->i == 1)
            continue;
        if (self->i == 4)
            break;
        self->j = 0;
        do {
            TARN_TRY(tarn_yield());
            self->sum += self->i;
        } while (++self->j < 2);
    }
    TARN_RETURN(tarn_ok_int(self->sum));
    TARN_END;
}

TASK_TEST(loops_break_and_continue_around_awaits)
{
    CHECK_EQ(value_of(run(loops())), 10);
}

static TARN_ASYNC(fibonacci, (int, n))
{
    TARN_BEGIN(tarn_result halves[2];);
    if (n < 2) {
        TARN_TRY(tarn_delay_frames(n));
        TARN_RETURN(tarn_ok_int(n));
    }
    TARN_TRY(tarn_when_all((tarn_task[]){fibonacci(n - 1), fibonacci(n - 2)}, 2, self->halves));
    TARN_RETURN(tarn_ok_int(self->halves[0].value.i + self->halves[1].value.i));
    TARN_END;
}

TASK_TEST(a_function_may_call_itself_and_lend_its_locals)
{
    CHECK_EQ(value_of(run(fibonacci(15))), 610);
}

TASK_TEST(a_function_resumes_only_on_its_own_thread)
{
    counter cleanups = 0;
    pledge made = pledge_make();
    tarn_task task = relay(made.task, &cleanups);
    actor *other = actor_start();
    actor_run(other, keep_step, &made);
    actor_run(other, poll_step, NULL);
    actor_stop(other);
    CHECK_EQ(counter_read(&cleanups), 0);
    tarn_poll();
    CHECK_VALUE(task, 7);
}

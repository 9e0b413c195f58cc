// Every macro in each of its forms, as both C and C++. It must compile without a warning.
#ifndef TESTS_TASK_PARTS_FORMS_H
#define TESTS_TASK_PARTS_FORMS_H

#include <tarn/tarn.h>

static TARN_ASYNC(empty)
{
    TARN_BEGIN();
    TARN_END;
}

static TARN_ASYNC(only_returns, (int, n))
{
    TARN_BEGIN();
    TARN_RETURN(tarn_ok_int(n));
    TARN_END;
}

static TARN_ASYNC(only_cleans_up, (int *, cleanups))
{
    TARN_BEGIN();
    TARN_FINALLY;
    ++*cleanups;
    TARN_END;
}

// Not static, and declared like any function.
TARN_NODISCARD tarn_task everything(int a, long b, char c, double d, const char *e, bool f,
                                    size_t g, int *cleanups);

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program includes it.
TARN_ASYNC(everything, (int, a), (long, b), (char, c), (double, d), (const char *, e), (bool, f),
           (size_t, g), (int *, cleanups))
{
    TARN_BEGIN(int i, sum; tarn_task tasks[2]; tarn_result results[2];);
    for (self->i = 0; self->i < a; self->i++)
        TARN_TRY(tarn_yield());
    if (f)
        TARN_AWAIT(empty());
    else
        TARN_CATCH(empty());
    {
        int between_awaits = (int)b + c + (int)d + e[0] + (int)g;
        self->tasks[0] = only_returns(between_awaits);
    }
    self->tasks[1] = only_cleans_up(cleanups);
    TARN_TRY(tarn_when_all(self->tasks, 2, self->results));
    if (TARN_IS_CANCELLED)
        TARN_RETURN(tarn_fail(TARN_CANCELLED));
    TARN_RETURN(self->results[0]);
    TARN_FINALLY;
    TARN_TRY(tarn_yield());
    TARN_OUTCOME.value.i += TARN_RESULT.error + self->i;
    TARN_END;
}

static bool forms_work(void)
{
    int cleanups = 0;
    tarn_result result = tarn_wait(everything(2, 10, 20, 30.5, "\1", true, 100, &cleanups));
    return result.error == 0 && result.value.i == 163 && cleanups == 1;
}

#endif

// What only Windows has: its own threads and fibers, Wine, and no tracker.
#include "check.h"
#include "support/tasks.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

TARN_POOL(numbers, int);

static DWORD WINAPI leave_a_function_parked(void *task)
{
    numbers_put(numbers_get());
    *(tarn_task *)task = relay(tarn_next_frame(), NULL);
    return 0;
}

TASK_TEST(a_thread_that_no_c_library_started_hands_over_when_it_ends)
{
    tarn_task task;
    HANDLE thread = CreateThread(NULL, 0, leave_a_function_parked, &task, 0, NULL);
    CHECK_EQ(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
    CHECK(CloseHandle(thread));
    CHECK_ERROR(task, TARN_CLOSED);
    numbers_put(numbers_get());
    CHECK_EQ(totals_of("numbers").created, 1);
}

static tarn_task from_fiber;

static void WINAPI be_first_to_use_the_library(void *host)
{
    leave_a_function_parked(&from_fiber);
    SwitchToFiber(host);
}

TASK_TEST(deleting_a_fiber_does_not_end_its_thread)
{
    void *fiber = CreateFiber(0, be_first_to_use_the_library, ConvertThreadToFiber(NULL));
    CHECK(fiber);
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
    CHECK(ConvertFiberToThread());
    tarn_tick();
    CHECK_ERROR(from_fiber, 0);
}

TEST(the_barrier_is_trusted_unless_this_is_wine)
{
    bool wine = GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != NULL;
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    actor *sleeper = actor_start();
    for (int round = 0; round < 5; round++)
        burst_on(sleeper, pool, 30);
    tarn_pool_clear(pool);
    CHECK_EQ(idle_in(pool) > 1, wine);
    actor_stop(sleeper);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TASK_TEST(a_snapshot_names_the_program_and_cuts_a_long_thread_name)
{
    typedef HRESULT WINAPI namer(HANDLE thread, const wchar_t *description);
    namer *name = (namer *)(void (*)(void))GetProcAddress(GetModuleHandleA("kernelbase.dll"),
                                                          "SetThreadDescription");
    CHECK(SUCCEEDED(name(GetCurrentThread(), L"fourteen bytes\u6c60")));
    CHECK_EQ(tarn_wait(relay(tarn_yield(), NULL)).error, 0);
    tarn_snapshot *snapshot = tarn_snapshot_take();
    CHECK_STR(snapshot->program, "test_task_system.exe");
    CHECK_EQ(snapshot->loop_count, 1);
    CHECK_EQ(snapshot->loops[0].thread, GetCurrentThreadId());
    CHECK_STR(snapshot->loops[0].name, "fourteen bytes");
    tarn_snapshot_free(snapshot);
}

TEST(the_tracker_says_that_it_needs_linux)
{
    CHECK_FAILS(tarn_tracker_start(), ENOSYS);
    CHECK(strstr(tarn_last_error(), "only on Linux"));
    tarn_buffer *text = tarn_buffer_get();
    CHECK_FAILS(tarn_tracker_fetch(1, TARN_FORMAT_TABLE, 0, text), ENOSYS);
    CHECK(strstr(tarn_last_error(), "only on Linux"));
    tarn_buffer_put(text);
}

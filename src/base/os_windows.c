// The OS seam on Windows 10 and later.
#include "base/os.h"

#ifdef _WIN32

#include "base/os_exit.h"

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <malloc.h>
#include <process.h>
#include <string.h>

static SRWLOCK control = SRWLOCK_INIT;

void tarn_os_lock(void)
{
    AcquireSRWLockExclusive(&control);
}

void tarn_os_unlock(void)
{
    ReleaseSRWLockExclusive(&control);
}

void tarn_os_watch_fork(void (*child)(void))
{
    (void)child;
}

typedef HRESULT WINAPI describer(HANDLE thread, wchar_t **description);

// Asked of the loader once, as it loads this module. To ask later could deadlock: an exiting thread
// holds the loader's lock while it waits for the control lock.
static struct {
    bool under_wine;
    describer *describe; // The first releases of Windows 10 lack it, and so do MinGW's headers.
    char name[MAX_PATH];
} process;

// Leaves "" if it does not fit.
static void to_utf8(const wchar_t *text, char *out, size_t size)
{
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, out, (int)size, NULL, NULL))
        *out = '\0';
}

static void learn_about_process(void)
{
    process.under_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != NULL;
    process.describe = (describer *)(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"kernelbase.dll"), "GetThreadDescription");
    wchar_t path[4 * MAX_PATH] = {0};
    GetModuleFileNameW(NULL, path, ARRAYSIZE(path));
    const wchar_t *separator = wcsrchr(path, L'\\');
    to_utf8(separator ? separator + 1 : path, process.name, sizeof process.name);
}

// The loader calls this while the thread-locals of every module still stand. A fiber-local
// callback would not do: it runs when a fiber is deleted, on whichever thread does that.
static void NTAPI on_loader_event(void *module, DWORD event, void *reserved)
{
    (void)module, (void)reserved;
    if (event == DLL_PROCESS_ATTACH)
        learn_about_process();
    if (event == DLL_THREAD_DETACH)
        exit_watch_notify();
}

// Callbacks run in the order of their sections' names, so C++'s destructors, in XLD, come first.
#if defined(__GNUC__) || defined(__clang__)
__attribute__((used, section(".CRT$XLT")))
#else
#pragma comment(linker, "/include:tarn_os_loader_callback")
#pragma section(".CRT$XLT", read)
__declspec(allocate(".CRT$XLT"))
#endif
const PIMAGE_TLS_CALLBACK tarn_os_loader_callback = on_loader_event;

bool tarn_os_watch_exit(void (*hook)(void))
{
    exit_watch_begin(hook);
    return true;
}

void tarn_os_unwatch_exits(void)
{
    exit_watch_end_all();
}

static unsigned __stdcall run_thread(void *arg)
{
    struct tarn_os_thread *thread = arg;
    thread->run(thread->arg);
    return 0;
}

int tarn_os_thread_start(struct tarn_os_thread *thread)
{
    thread->handle = _beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle ? 0 : EAGAIN;
}

void tarn_os_thread_join(struct tarn_os_thread *thread)
{
    HANDLE handle = (HANDLE)thread->handle;
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

size_t tarn_os_processors(void)
{
    DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}

uint64_t tarn_os_thread_id(void)
{
    return GetCurrentThreadId();
}

void tarn_os_thread_name(uint64_t id, char *name, size_t size)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)id);
    wchar_t *description;
    *name = '\0';
    if (!thread)
        return;
    if (process.describe && SUCCEEDED(process.describe(thread, &description))) {
        for (size_t length = wcslen(description); length && !*name; description[--length] = L'\0')
            to_utf8(description, name, size);
        LocalFree(description);
    }
    CloseHandle(thread);
}

uint64_t tarn_os_process_id(void)
{
    return GetCurrentProcessId();
}

const char *tarn_os_program_name(void)
{
    return process.name;
}

void tarn_os_wait(_Atomic uint32_t *word, uint32_t expected, int64_t ns)
{
    // Rounded up, or a short wait would spin. A day fits, and callers loop.
    const int64_t day = TARN_SECONDS(86400);
    int64_t capped = ns < 0 ? 0 : ns < day ? ns : day;
    DWORD ms = ns == TARN_FOREVER ? INFINITE : (DWORD)((capped + TARN_MS(1) - 1) / TARN_MS(1));
    WaitOnAddress((void *)(uintptr_t)word, &expected, sizeof expected, ms);
}

void tarn_os_wake(_Atomic uint32_t *word, int sleepers)
{
    if (sleepers == 1)
        WakeByAddressSingle((void *)(uintptr_t)word);
    else
        WakeByAddressAll((void *)(uintptr_t)word);
}

int64_t tarn_os_now(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    // In two parts, since the product would overflow.
    return count.QuadPart / rate.QuadPart * TARN_SECONDS(1) +
           count.QuadPart % rate.QuadPart * TARN_SECONDS(1) / rate.QuadPart;
}

int64_t tarn_os_timer_slack(void)
{
    return TARN_MS(16);
}

bool tarn_os_barrier_prepare(void)
{
    // Wine's may return without doing anything, and to trust it would give an object two owners.
    return !process.under_wine;
}

bool tarn_os_barrier(void)
{
    if (!tarn_os_barrier_prepare())
        return false;
    FlushProcessWriteBuffers();
    return true;
}

static HMODULE find_module(const void *address, DWORD flags)
{
    HMODULE module;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module)
               ? module
               : NULL;
}

const void *tarn_os_module_of(const void *address)
{
    return find_module(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
}

void *tarn_os_module_hold(const void *address)
{
    return tarn_os_module_of(address) == GetModuleHandleW(NULL) ? NULL : find_module(address, 0);
}

void tarn_os_module_drop(void *hold)
{
    if (hold)
        FreeLibrary(hold);
}

void *tarn_os_allocate(size_t size, size_t align)
{
    return _aligned_malloc(size, align);
}

void tarn_os_release(void *block)
{
    _aligned_free(block);
}

size_t tarn_os_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

void tarn_os_discard(void *pages, size_t size)
{
    VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE);
}

void tarn_os_wipe(void *bytes, size_t size)
{
    SecureZeroMemory(bytes, size);
}

#endif

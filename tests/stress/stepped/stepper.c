#define CHECK_NO_MAIN
#include "stepper.h"
#include "check.h"
#include <signal.h>
#include <ucontext.h>

enum { TRAP_FLAG = 1 << 8 };

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names.
extern const char __executable_start[], etext[];

static bool (*volatile on_pause)(size_t offset, void *ctx);
static void *volatile pause_ctx;

size_t code_size(void)
{
    return (uintptr_t)etext - (uintptr_t)__executable_start;
}

size_t offset_of(void (*function)(void))
{
    return (uintptr_t)function - (uintptr_t)__executable_start;
}

// The flag is off while a handler runs, and comes back from the context that it leaves.
static void on_trap(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (!on_pause) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    registers[REG_EFL] |= TRAP_FLAG;
    size_t offset = (uintptr_t)registers[REG_RIP] - (uintptr_t)__executable_start;
    int saved = errno;
    if (offset < code_size() && !on_pause(offset, pause_ctx))
        on_pause = NULL;
    errno = saved;
}

void step_through(void (*subject)(void *ctx), bool (*pause)(size_t offset, void *ctx), void *ctx)
{
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    CHECK_EQ(sigaction(SIGTRAP, &action, NULL), 0);
    pause_ctx = ctx;
    on_pause = pause;
    __asm__ volatile("int3" ::: "memory");
    subject(ctx);
    on_pause = NULL;
}

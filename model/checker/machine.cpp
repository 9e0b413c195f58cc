#include "machine.h"

#include "report.h"
#include "subject.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace machine
{

unsigned thread = MODEL_MAIN;

namespace
{

constexpr size_t identities = MODEL_THREADS + 1;
constexpr size_t arena_bytes = 1 << 20;
constexpr size_t page_bytes = 4096;
constexpr int junk = 0xA5;

struct Header {
    size_t size;
    bool live;
};

struct State {
    Counts counts;
    size_t used[identities];
    int error_numbers[identities];
    size_t locals_used;
    alignas(64) char locals[identities][1024];
};

// An arena for each thread keeps its addresses the same under most schedules.
alignas(page_bytes) char arenas[identities][arena_bytes];
State state;

struct {
    State state;
    char arenas[identities][arena_bytes];
} saved;

// Most of the statics are large tables that no scenario touches. So they are made read-only, and
// a page is saved when it is first written.
struct Page {
    std::span<char> statics; // Its part of them.
    char saved[page_bytes];
};
Page pages[256];
size_t page_count;

size_t round_up(size_t n, size_t align)
{
    return (n + align - 1) / align * align;
}

bool within(const void *address, const void *start, size_t size)
{
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start) < size;
}

char *page_of(void *address)
{
    return static_cast<char *>(address) - reinterpret_cast<uintptr_t>(address) % page_bytes;
}

void on_bad_access(int, siginfo_t *info, void *)
{
    char *start = page_of(info->si_addr);
    char *first = std::max(start, subject::data().data());
    char *end = std::min(start + page_bytes, subject::data().data() + subject::data().size());
    if (first >= end)
        report::fault("crash");
    if (page_count == std::size(pages))
        report::broken("too many statics are written", "see machine.cpp");
    Page &page = pages[page_count++];
    page.statics = {first, end};
    std::copy(first, end, page.saved);
    mprotect(start, page_bytes, PROT_READ | PROT_WRITE);
}

void protect_statics()
{
    struct sigaction action = {};
    action.sa_sigaction = on_bad_access;
    action.sa_flags = SA_SIGINFO;
    char *start = page_of(subject::data().data());
    auto size = static_cast<size_t>(subject::data().data() - start) + subject::data().size();
    if (sysconf(_SC_PAGESIZE) != page_bytes || sigaction(SIGSEGV, &action, nullptr) ||
        mprotect(start, size, PROT_READ))
        report::broken("cannot watch the statics", "that takes pages of 4 KiB");
}

} // namespace

Counts &counts()
{
    return state.counts;
}

void save()
{
    protect_statics();
    saved.state = state;
    for (size_t i = 0; i < identities; i++)
        std::memcpy(saved.arenas[i], arenas[i], state.used[i]);
}

void restore()
{
    state = saved.state;
    for (const Page &page : std::span(pages, page_count))
        std::memcpy(page.statics.data(), page.saved, page.statics.size());
    for (size_t i = 0; i < identities; i++)
        std::memcpy(arenas[i], saved.arenas[i], state.used[i]);
}

void *allocate(size_t size, size_t align)
{
    size_t start = round_up(state.used[thread] + sizeof(Header), std::max(align, sizeof(Header)));
    if (start + size > arena_bytes)
        report::fault("out of memory");
    state.used[thread] = start + size;
    state.counts.blocks++;
    char *block = arenas[thread] + start;
    reinterpret_cast<Header *>(block)[-1] = {size, true};
    return std::memset(block, junk, size);
}

size_t size_of(const void *block, const void *pc)
{
    if (!within(block, arenas, sizeof arenas) || !static_cast<const Header *>(block)[-1].live)
        report::fault("a block was released twice", pc);
    return static_cast<const Header *>(block)[-1].size;
}

void release(void *block)
{
    Header &header = static_cast<Header *>(block)[-1];
    header.live = false;
    state.counts.blocks--;
    std::memset(block, junk, header.size);
}

void *address_of(ThreadLocal &variable)
{
    if (!variable.offset) {
        variable.offset = round_up(state.locals_used + 1, variable.align);
        state.locals_used = variable.offset + variable.size;
        if (state.locals_used > sizeof *state.locals)
            report::broken("the thread-locals are too large", "see machine.cpp");
        for (size_t i = 0; variable.initial && i < identities; i++)
            std::memcpy(state.locals[i] + variable.offset, variable.initial, variable.size);
    }
    return state.locals[thread] + variable.offset;
}

int *error_number()
{
    return &state.error_numbers[thread];
}

bool is_stable(const void *address)
{
    return within(address, arenas, sizeof arenas) ||
           within(address, subject::data().data(), subject::data().size());
}

} // namespace machine

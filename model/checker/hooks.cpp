// Everything that the instrumented module calls: the compiler's hooks, and model.h.
#include "engine.h"
#include "machine.h"
#include "report.h"
#include "subject.h"

#include <functional>
#include <utility>

#define CALLER __builtin_return_address(0)

Engine *engine;
unsigned active_seed;

namespace
{

inline void access(const void *address, size_t size, Access kind, const void *pc)
{
    if (engine)
        engine->access(address, size, kind, pc);
}

template <typename T> T load(T *address, Order order, const void *pc)
{
    return engine ? static_cast<T>(engine->load({address, sizeof(T), pc}, order)) : *address;
}

template <typename T> void store(T *address, T value, Order order, const void *pc)
{
    if (engine)
        engine->store({address, sizeof(T), pc}, value, order);
    else
        *address = value;
}

template <typename T, typename Operation>
T modify(T *address, Operation operation, T operand, Order order, const void *pc)
{
    if (!engine)
        return std::exchange(*address, static_cast<T>(operation(*address, operand)));
    Site site = {address, sizeof(T), pc};
    engine->approach(site, true);
    T old = *address;
    engine->modify(site, static_cast<T>(operation(old, operand)), order);
    return old;
}

template <typename T>
T swap(T *address, T expected, T value, Order success, Order failure, const void *pc)
{
    if (!engine)
        return std::exchange(*address, *address == expected ? value : *address);
    Site site = {address, sizeof(T), pc};
    engine->approach(site, true);
    T old = *address;
    if (old == expected)
        engine->modify(site, value, success);
    else
        engine->fail_swap(site, failure);
    return old;
}

uint64_t second(uint64_t, uint64_t operand)
{
    return operand;
}

void *copy(void *to, const void *from, size_t size, const void *pc)
{
    access(from, size, Access::read, pc);
    access(to, size, Access::write, pc);
    return std::memmove(to, from, size);
}

void *fill(void *to, int byte, size_t size, const void *pc)
{
    access(to, size, Access::write, pc);
    return std::memset(to, byte, size);
}

Site futex(const void *word, const void *pc)
{
    return {const_cast<void *>(word), sizeof(uint32_t), pc};
}

} // namespace

// The compiler and the linker choose these names.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)

#define PLAIN_HOOK(name, size, kind)                 \
    void __tsan_##name##size(const void *address)    \
    {                                                \
        access(address, size, Access::kind, CALLER); \
    }

#define PLAIN_HOOKS(size)                  \
    PLAIN_HOOK(read, size, read)           \
    PLAIN_HOOK(write, size, write)         \
    PLAIN_HOOK(unaligned_read, size, read) \
    PLAIN_HOOK(unaligned_write, size, write)

#define MODIFY_HOOK(bits, T, name, operation)                          \
    T __tsan_atomic##bits##_##name(T *address, T operand, Order order) \
    {                                                                  \
        return modify(address, operation, operand, order, CALLER);     \
    }

#define ATOMIC_HOOKS(bits, T)                                                                    \
    T __tsan_atomic##bits##_load(T *address, Order order)                                        \
    {                                                                                            \
        return load(address, order, CALLER);                                                     \
    }                                                                                            \
    void __tsan_atomic##bits##_store(T *address, T value, Order order)                           \
    {                                                                                            \
        store(address, value, order, CALLER);                                                    \
    }                                                                                            \
    T __tsan_atomic##bits##_compare_exchange_val(T *address, T expected, T value, Order success, \
                                                 Order failure)                                  \
    {                                                                                            \
        return swap(address, expected, value, success, failure, CALLER);                         \
    }                                                                                            \
    MODIFY_HOOK(bits, T, exchange, second)                                                       \
    MODIFY_HOOK(bits, T, fetch_add, std::plus<T>())                                              \
    MODIFY_HOOK(bits, T, fetch_sub, std::minus<T>())                                             \
    MODIFY_HOOK(bits, T, fetch_and, std::bit_and<T>())                                           \
    MODIFY_HOOK(bits, T, fetch_or, std::bit_or<T>())                                             \
    MODIFY_HOOK(bits, T, fetch_xor, std::bit_xor<T>())

// Clang calls the C library's up to version 14, which the linker wraps, and then its own.
#define MEMORY_HOOKS(prefix)                                       \
    void *prefix##memcpy(void *to, const void *from, size_t size)  \
    {                                                              \
        return copy(to, from, size, CALLER);                       \
    }                                                              \
    void *prefix##memmove(void *to, const void *from, size_t size) \
    {                                                              \
        return copy(to, from, size, CALLER);                       \
    }                                                              \
    void *prefix##memset(void *to, int byte, size_t size)          \
    {                                                              \
        return fill(to, byte, size, CALLER);                       \
    }

extern "C" {

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)
ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)
MEMORY_HOOKS(__wrap_)
MEMORY_HOOKS(__tsan_)

void __tsan_atomic_thread_fence(Order order)
{
    if (engine)
        engine->fence(order);
}

void __tsan_atomic_signal_fence(Order)
{
}

void __tsan_init()
{
}

void __cyg_profile_func_enter(void *function, void *)
{
    if (engine)
        subject::note_call(function, machine::thread);
}

void __cyg_profile_func_exit(void *, void *)
{
}

void *__wrap___emutls_get_address(machine::ThreadLocal *variable)
{
    return machine::address_of(*variable);
}

int *__wrap___errno_location()
{
    return machine::error_number();
}

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

// The seeded copy of the library declares it for itself.
bool model_seeded(unsigned seed)
{
    return seed == active_seed;
}

void model_fail(const char *why)
{
    report::fault(why, CALLER);
}

void model_sometimes(bool holds, const char *what)
{
    report::sometimes(holds, what);
}

bool model_ran(const char *function)
{
    return subject::callers(function);
}

bool model_ran_on(unsigned thread, const char *function)
{
    return subject::callers(function) >> thread & 1;
}

unsigned model_lost_swaps()
{
    return machine::counts().lost_swaps;
}

unsigned model_sleeps()
{
    return machine::counts().sleeps;
}

int model_add(int *counter, int change)
{
    return *counter += change;
}

unsigned model_thread()
{
    return machine::thread;
}

void model_as(unsigned thread, void (*fn)())
{
    if (engine)
        report::broken("model_as", "only `setup` and `check` may call it");
    unsigned before = std::exchange(machine::thread, thread);
    fn();
    machine::thread = before;
}

void model_lock()
{
    if (engine)
        engine->lock(CALLER);
}

void model_unlock()
{
    if (engine)
        engine->unlock(CALLER);
}

void model_barrier()
{
    if (engine)
        engine->barrier(CALLER);
}

void model_sleep(const void *word, uint32_t expected)
{
    if (engine)
        engine->sleep(futex(word, CALLER), expected);
    else if (futex(word, CALLER).newest() == expected)
        report::fault("the only thread sleeps for ever");
}

void model_wake(const void *word, int sleepers)
{
    if (engine)
        engine->wake(futex(word, CALLER), sleepers);
}

void model_nap(int64_t ns)
{
    machine::counts().now += ns;
    if (engine)
        engine->yield();
}

int64_t model_now()
{
    return machine::counts().now += 1000;
}

void *model_allocate(size_t size, size_t align)
{
    void *block = machine::allocate(size, align);
    access(block, size, Access::write, CALLER);
    return block;
}

void model_release(void *block)
{
    access(block, machine::size_of(block, CALLER), Access::release, CALLER);
    machine::release(block);
}
}

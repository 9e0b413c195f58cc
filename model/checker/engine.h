// What the hooks call while a scenario's threads run. In `setup` and `check` there is no engine,
// and the hooks act on memory directly.
#ifndef MODEL_ENGINE_H
#define MODEL_ENGINE_H

#include "model.h"

#include <cstring>

// As ThreadSanitizer numbers them.
enum class Order { relaxed, consume, acquire, release, acq_rel, seq_cst };

enum class Access { read, write, release };

// An atomic variable, and the code that uses it.
struct Site {
    void *address;
    size_t size;
    const void *pc;

    // Memory always holds the newest value. These assume a little-endian machine.
    uint64_t newest() const
    {
        uint64_t value = 0;
        std::memcpy(&value, address, size);
        return value;
    }

    void set(uint64_t value) const
    {
        std::memcpy(address, &value, size);
    }
};

class Engine
{
  public:
    virtual void access(const void *address, size_t size, Access kind, const void *pc) = 0;

    virtual uint64_t load(const Site &site, Order order) = 0;
    virtual void store(const Site &site, uint64_t value, Order order) = 0;
    // A read-modify-write is `approach`, where other threads may run, and then one of the next two.
    virtual void approach(const Site &site, bool writes) = 0;
    virtual void modify(const Site &site, uint64_t value, Order order) = 0;
    virtual void fail_swap(const Site &site, Order order) = 0;
    virtual void fence(Order order) = 0;

    virtual void lock(const void *pc) = 0;
    virtual void unlock(const void *pc) = 0;
    virtual void barrier(const void *pc) = 0;
    virtual void sleep(const Site &site, uint32_t expected) = 0;
    virtual void wake(const Site &site, int sleepers) = 0;
    virtual void yield() = 0;

  protected:
    ~Engine() = default;
};

extern Engine *engine;

// How hard to look.
struct Effort {
    unsigned depth;
    uint64_t random_executions;
};

// Runs the scenario's setup, and then searches. Returns only if it found no fault.
void search(const model_scenario &scenario, Effort effort);

// The seeded bug that is switched on, counted from 1; or 0.
extern unsigned active_seed;

#endif

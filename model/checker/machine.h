// The memory that the code under test runs in: its statics, a heap and thread-locals. All of it is
// saved after a scenario's setup, and put back before each execution.
#ifndef MODEL_MACHINE_H
#define MODEL_MACHINE_H

#include <cstddef>
#include <cstdint>

namespace machine
{

// The thread whose code is running.
extern unsigned thread;

// What does not depend on the thread.
struct Counts {
    int64_t now;
    size_t blocks;
    unsigned lost_swaps, sleeps;
};
Counts &counts();

void save();
void restore();

// No address is used twice in an execution, so every use after a release shows.
void *allocate(size_t size, size_t align);
size_t size_of(const void *block, const void *pc);
void release(void *block);

// The compiler's descriptor of a variable under -femulated-tls.
struct ThreadLocal {
    size_t size, align;
    size_t offset; // Ours to set.
    const void *initial;
};
void *address_of(ThreadLocal &variable);
int *error_number();

// Whether an address means the same in every search. Those on stacks do not.
bool is_stable(const void *address);

} // namespace machine

#endif

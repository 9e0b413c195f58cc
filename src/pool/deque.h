// One thread's magazines: a chain of rings, each twice the size of the last. The owner pushes and
// pops at the head, and so gets its own warm objects back; any thread steals at the tail.
// Rings stay in the chain, empty or not, until the deque is freed.
#ifndef TARN_POOL_DEQUE_H
#define TARN_POOL_DEQUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef TARN_FIRST_RING
#define TARN_FIRST_RING 8
#endif

struct tarn_magazine;

struct tarn_deque_ring {
    // head << 32 | tail, packed so that one CAS moves either against the other. Slots in
    // [tail, head) are full, modulo the size. Both indexes wrap.
    _Atomic uint64_t head_tail;
    // A slot is free once it is NULL: a thief keeps its slot until it has cleared it.
    struct tarn_magazine *_Atomic *slots;
    uint32_t size;                        // A power of two.
    struct tarn_deque_ring *_Atomic next; // The owner links it; thieves follow it.
    struct tarn_deque_ring *prev;         // The owner's alone.
};

struct tarn_deque {
    struct tarn_deque_ring *current; // The owner's alone. Later rings are empty.
    struct tarn_deque_ring first;
    struct tarn_magazine *_Atomic first_slots[TARN_FIRST_RING];
};

// `deque` must be zeroed.
void tarn_deque_init(struct tarn_deque *deque);
void tarn_deque_free(struct tarn_deque *deque);

// Owner only. False if every ring is full, and it may not or cannot add one.
bool tarn_deque_push(struct tarn_deque *deque, struct tarn_magazine *magazine, bool may_grow);
// Owner only. The newest magazine, or NULL.
struct tarn_magazine *tarn_deque_pop(struct tarn_deque *deque);
// Owner only, if it has not popped since it pushed: whether that magazine is still there.
bool tarn_deque_holds_last(struct tarn_deque *deque);

// Any thread. The oldest magazine of the first ring that has one, or NULL.
struct tarn_magazine *tarn_deque_steal(struct tarn_deque *deque);
// Any thread.
bool tarn_deque_empty(struct tarn_deque *deque);

#endif

#include "pool/deque.h"

#include "base/memory.h"

#define HEAD_ONE ((uint64_t)1 << 32)

// Far enough below 2^32 that a full ring and an empty one differ, and its size fits 32 bits.
#define LARGEST_RING ((uint32_t)1 << 28)

static uint32_t head_of(uint64_t head_tail)
{
    return (uint32_t)(head_tail >> 32);
}

static uint32_t tail_of(uint64_t head_tail)
{
    return (uint32_t)head_tail;
}

static struct tarn_magazine *_Atomic *slot_at(struct tarn_deque_ring *ring, uint32_t index)
{
    return &ring->slots[index & (ring->size - 1)];
}

static struct tarn_deque_ring *next_ring(struct tarn_deque_ring *ring)
{
    return atomic_load_explicit(&ring->next, memory_order_seq_cst);
}

static size_t ring_bytes(uint32_t size)
{
    return sizeof(struct tarn_deque_ring) + size * sizeof(void *);
}

void tarn_deque_init(struct tarn_deque *deque)
{
    deque->first.slots = deque->first_slots;
    deque->first.size = TARN_FIRST_RING;
    deque->current = &deque->first;
}

void tarn_deque_free(struct tarn_deque *deque)
{
    for (struct tarn_deque_ring *ring = next_ring(&deque->first), *next; ring; ring = next) {
        next = next_ring(ring);
        tarn_release(ring, ring_bytes(ring->size), TARN_LINE);
    }
}

TARN_COLD static struct tarn_deque_ring *add_ring(struct tarn_deque_ring *last)
{
    if (last->size >= LARGEST_RING)
        return NULL;
    struct tarn_deque_ring *ring = tarn_allocate_zeroed(ring_bytes(last->size * 2), TARN_LINE);
    if (!ring)
        return NULL;
    ring->slots = (struct tarn_magazine * _Atomic *)(void *)(ring + 1);
    ring->size = last->size * 2;
    ring->prev = last;
    atomic_store_explicit(&last->next, ring, memory_order_seq_cst);
    return ring;
}

static bool ring_push(struct tarn_deque_ring *ring, struct tarn_magazine *magazine)
{
    // Relaxed: only this thread moves the head.
    uint32_t head = head_of(atomic_load_explicit(&ring->head_tail, memory_order_relaxed));
    struct tarn_magazine *_Atomic *slot = slot_at(ring, head);
    // Acquire: the slot's last thief has finished with it. A full ring fails here too.
    if (atomic_load_explicit(slot, memory_order_acquire))
        return false;
    atomic_store_explicit(slot, magazine, memory_order_relaxed);
    // Hands the slot to whichever thief acquires head_tail. Sequentially consistent, like the
    // loads in tarn_deque_empty, for the sake of the roster's offers.
    atomic_fetch_add_explicit(&ring->head_tail, HEAD_ONE, memory_order_seq_cst);
    return true;
}

bool tarn_deque_push(struct tarn_deque *deque, struct tarn_magazine *magazine, bool may_grow)
{
    while (!ring_push(deque->current, magazine)) {
        struct tarn_deque_ring *next = next_ring(deque->current);
        if (!next && may_grow)
            next = add_ring(deque->current);
        if (!next)
            return false;
        deque->current = next;
    }
    return true;
}

// Claims the slot at one end, and empties it.
static inline struct tarn_magazine *ring_take(struct tarn_deque_ring *ring, bool at_head)
{
    uint64_t seen = atomic_load_explicit(&ring->head_tail, memory_order_relaxed);
    uint64_t moved;
    do {
        if (head_of(seen) == tail_of(seen))
            return NULL;
        // The tail wraps by itself, without carrying into the head.
        moved = at_head ? seen - HEAD_ONE : seen - tail_of(seen) + (uint32_t)(tail_of(seen) + 1);
    } while (!atomic_compare_exchange_weak_explicit(&ring->head_tail, &seen, moved,
                                                    memory_order_acquire, memory_order_relaxed));
    // Read only now that it is ours: the owner may have popped and pushed it since the load.
    struct tarn_magazine *_Atomic *slot = slot_at(ring, at_head ? head_of(moved) : tail_of(seen));
    struct tarn_magazine *magazine = atomic_load_explicit(slot, memory_order_relaxed);
    atomic_store_explicit(slot, NULL, memory_order_release);
    return magazine;
}

struct tarn_magazine *tarn_deque_pop(struct tarn_deque *deque)
{
    for (;;) {
        struct tarn_magazine *magazine = ring_take(deque->current, true);
        if (magazine || !deque->current->prev)
            return magazine;
        deque->current = deque->current->prev;
    }
}

struct tarn_magazine *tarn_deque_steal(struct tarn_deque *deque)
{
    struct tarn_magazine *magazine = NULL;
    for (struct tarn_deque_ring *ring = &deque->first; ring && !magazine; ring = next_ring(ring))
        magazine = ring_take(ring, false);
    return magazine;
}

static bool ring_empty(struct tarn_deque_ring *ring)
{
    uint64_t seen = atomic_load_explicit(&ring->head_tail, memory_order_seq_cst);
    return head_of(seen) == tail_of(seen);
}

bool tarn_deque_holds_last(struct tarn_deque *deque)
{
    // Within a ring, thieves take the newest last.
    return !ring_empty(deque->current);
}

bool tarn_deque_empty(struct tarn_deque *deque)
{
    for (struct tarn_deque_ring *ring = &deque->first; ring; ring = next_ring(ring))
        if (!ring_empty(ring))
            return false;
    return true;
}

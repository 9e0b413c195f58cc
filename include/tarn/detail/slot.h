// Slots, and their state words. Private: src/task/core.h has the protocol.
//
// A handle is a slot's index and a generation. The slot outlives the pooled object that it serves,
// so checking a stale handle never reads trimmed memory.
#ifndef TARN_DETAIL_SLOT_H
#define TARN_DETAIL_SLOT_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

#ifndef TARN_SLOT_CHUNK_
#define TARN_SLOT_CHUNK_ 16384
#endif

// The first slots are static, so that finding one takes no look-up. Whole chunks.
#define TARN_NEAR_SLOTS_ (4 * TARN_SLOT_CHUNK_)
#define TARN_SLOT_LIMIT_ (1 << 25)

// An id is generation << 32 | index, and a state word generation << 32 | waiter << 7 | these.
enum {
    TARN_STAGE_IDLE, // Not a task: in its pool, or only a waiter.
    TARN_STAGE_PENDING,
    TARN_STAGE_CLAIMED,       // A producer has won, and is writing the result.
    TARN_STAGE_SUCCEEDED = 4, // The three that are published share this bit.
    TARN_STAGE_FAILED,
    TARN_STAGE_CANCELLED,
    TARN_STAGE = 7,

    TARN_ASKED_TO_CANCEL = 1 << 3,
    TARN_DUE_TO_CANCEL =
        1 << 4, // Asked while it was held or guarded: the last to let go acts on it.
    TARN_HELD = 1 << 5,
    TARN_GUARDED = 1 << 6, // A cancel hook is in use, or a job has started: it may not end yet.
    TARN_WAITER_SHIFT = 7,
};

#define TARN_GENERATION_ONE (UINT64_C(1) << 32)
#define TARN_GENERATION (~(TARN_GENERATION_ONE - 1))

// A slot that reaches this generation is never used again, so no handle can come back to life.
#define TARN_LAST_GENERATION (UINT32_C(1) << 31)

struct tarn_impl_slot {
    tarn_impl_word state;
    union {
        struct tarn_impl_core *core; // Read only by those whom `state` shows to have a right to it.
        uint32_t next_free;
    };
};

// A pointer, since a program that named the array would be given a copy of it at every start.
TARN_API extern struct tarn_impl_slot *const tarn_impl_near_slots;
TARN_API extern struct tarn_impl_slot *tarn_impl_slot_chunks[TARN_SLOT_LIMIT_ / TARN_SLOT_CHUNK_];

TARN_INLINE struct tarn_impl_slot *tarn_impl_slot_chunk(uint64_t id)
{
    return TARN_LOAD_ACQUIRE_(&tarn_impl_slot_chunks[id % TARN_SLOT_LIMIT_ / TARN_SLOT_CHUNK_]);
}

// The slot of an index or id that is known to be good.
TARN_INLINE struct tarn_impl_slot *tarn_impl_slot_at(uint64_t id)
{
    struct tarn_impl_slot *slot = TARN_LIKELY_((uint32_t)id < TARN_NEAR_SLOTS_)
                                      ? tarn_impl_near_slots + (uint32_t)id
                                      : tarn_impl_slot_chunk(id) + id % TARN_SLOT_CHUNK_;
    TARN_ASSUME_(slot);
    return slot;
}

// The slot of any handle, or NULL.
TARN_INLINE struct tarn_impl_slot *tarn_impl_slot_find(uint64_t id)
{
    return TARN_LIKELY_((uint32_t)id < TARN_NEAR_SLOTS_) || tarn_impl_slot_chunk(id)
               ? tarn_impl_slot_at(id)
               : TARN_NULL_;
}

// Whether an id has reached the last generation.
TARN_INLINE bool tarn_impl_worn_out(uint64_t id)
{
    return id >> 32 >= TARN_LAST_GENERATION;
}

// The state of a pending task with no flag set: the usual one, which the short paths test for.
TARN_INLINE uint64_t tarn_impl_state_plain(uint64_t id, uint32_t waiter)
{
    return (id & TARN_GENERATION) + TARN_STAGE_PENDING + ((uint64_t)waiter << TARN_WAITER_SHIFT);
}

// Every change hands something over, one way or the other. On failure `*seen` is updated.
// NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it.
TARN_INLINE bool tarn_impl_state_swap(struct tarn_impl_slot *slot, uint64_t *seen, uint64_t next)
{
    return TARN_SWAP_ACQ_REL_(&slot->state, seen, next);
}

// Makes `waiter` the consumer of a task that is pending with no flag set. False, with nothing done,
// otherwise.
TARN_INLINE bool tarn_impl_subscribe_plainly(struct tarn_impl_slot *slot, uint64_t id,
                                             uint32_t waiter)
{
    uint64_t unawaited = tarn_impl_state_plain(id, 0);
    return tarn_impl_state_swap(slot, &unawaited, tarn_impl_state_plain(id, waiter));
}

TARN_EXTERN_C_END

#endif

// Slots. A handle is a slot's index and a generation. The slot outlives the pooled object that it
// serves, so checking a stale handle never reads trimmed memory.
#ifndef TARN_TASK_SLOT_H
#define TARN_TASK_SLOT_H

#include <stdatomic.h>
#include <tarn/detail/core.h>

#ifndef TARN_SLOT_CHUNK
#define TARN_SLOT_CHUNK 16384
#endif

// The first slots are static, so that finding one takes no load. Whole chunks.
#ifndef TARN_NEAR_SLOTS
#define TARN_NEAR_SLOTS (4 * TARN_SLOT_CHUNK)
#endif

enum {
    TARN_SLOT_LIMIT = 1 << 25,
    TARN_FIRST_SLOT = 8, // Lower indexes name no slot, and are free to mean other things.
    TARN_SLOT_RUN = 8,   // A line's worth.
};

// A slot that reaches this generation is never used again, so no handle can come back to life.
#define TARN_LAST_GENERATION UINT32_MAX

struct tarn_slot {
    _Atomic uint64_t state; // generation << 32, and the rest as core.h says.
    union {
        struct tarn_impl_core *core; // Read only by those whom `state` shows to have a right to it.
        uint32_t next_free;
    };
};

// Slots for one thread to draw on. They come in runs, so that threads do not share lines.
struct tarn_slot_stash {
    uint32_t count;
    uint32_t indexes[TARN_SLOT_RUN];
};

extern struct tarn_slot tarn_near_slots[TARN_NEAR_SLOTS];
extern struct tarn_slot *_Atomic tarn_slot_chunks[TARN_SLOT_LIMIT / TARN_SLOT_CHUNK];

static inline struct tarn_slot *tarn_slot_chunk(uint64_t id)
{
    return atomic_load_explicit(&tarn_slot_chunks[id % TARN_SLOT_LIMIT / TARN_SLOT_CHUNK],
                                memory_order_acquire);
}

// The slot of an index or id that is known to be good.
static inline struct tarn_slot *tarn_slot_at(uint64_t id)
{
    if (TARN_LIKELY_((uint32_t)id < TARN_NEAR_SLOTS))
        return &tarn_near_slots[(uint32_t)id];
    return tarn_slot_chunk(id) + id % TARN_SLOT_CHUNK;
}

// The slot of any handle, or NULL.
static inline struct tarn_slot *tarn_slot_find(uint64_t id)
{
    if (TARN_LIKELY_((uint32_t)id < TARN_NEAR_SLOTS))
        return &tarn_near_slots[(uint32_t)id];
    struct tarn_slot *chunk = tarn_slot_chunk(id);
    return TARN_LIKELY_(chunk) ? chunk + id % TARN_SLOT_CHUNK : NULL;
}

static inline uint64_t tarn_slot_state(struct tarn_slot *slot)
{
    return atomic_load_explicit(&slot->state, memory_order_acquire);
}

// Gives `core` a slot, and sets its id. `stash` may be NULL. False for lack of memory or slots.
// These three take the control lock.
bool tarn_slot_acquire(struct tarn_slot_stash *stash, struct tarn_impl_core *core);
void tarn_slot_release(const struct tarn_impl_core *core);
void tarn_slot_stash_return(struct tarn_slot_stash *stash);

// One past the highest index in use.
uint32_t tarn_slot_end(void);

// These two need the control lock. Freeing needs every slot to be out of use.
size_t tarn_slots_taken(void);
void tarn_slots_free(void);

#endif

// Giving out slots, and taking them back. <tarn/detail/slot.h> finds them.
#ifndef TARN_TASK_SLOT_H
#define TARN_TASK_SLOT_H

#include <stdatomic.h>
#include <tarn/detail/core.h>

enum {
    TARN_SLOT_LIMIT = TARN_SLOT_LIMIT_,
    TARN_FIRST_SLOT = 8, // Lower indexes name no slot, and are free to mean other things.
    TARN_SLOT_RUN = 8,   // A line's worth.
};

// Slots for one thread to draw on. They come in runs, so that threads do not share lines.
struct tarn_slot_stash {
    uint32_t count;
    uint32_t indexes[TARN_SLOT_RUN];
};

static inline uint64_t tarn_slot_state(struct tarn_impl_slot *slot)
{
    return TARN_LOAD_ACQUIRE_(&slot->state);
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

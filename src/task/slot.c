#include "task/slot.h"

#include "base/lifecycle.h"
#include "base/memory.h"

#define CHUNK_BYTES (TARN_SLOT_CHUNK_ * sizeof(struct tarn_slot))

_Alignas(TARN_LINE) static struct tarn_slot near_slots[TARN_NEAR_SLOTS_];
struct tarn_slot *const tarn_impl_near_slots = near_slots;
struct tarn_slot *tarn_impl_slot_chunks[TARN_SLOT_LIMIT / TARN_SLOT_CHUNK_];

// Written under the control lock, like the rest. Release: a scan may read the slots below it.
static _Atomic uint32_t slot_end = TARN_FIRST_SLOT;
static uint32_t first_free_slot;
static size_t slots_taken;

// Above every generation from before the last shutdown, whose handles so stay stale.
static uint32_t first_generation = 1;

uint32_t tarn_slot_end(void)
{
    return atomic_load_explicit(&slot_end, memory_order_acquire);
}

static uint32_t generation_at(uint32_t index)
{
    return (uint32_t)(tarn_slot_state(tarn_slot_at(index)) >> 32);
}

// The near slots are listed too: an id with TARN_WAS_INLINE is looked up the far way.
static bool add_chunk(uint32_t index)
{
    struct tarn_slot *chunk = index < TARN_NEAR_SLOTS_
                                  ? &near_slots[index - index % TARN_SLOT_CHUNK_]
                                  : tarn_allocate_zeroed(CHUNK_BYTES, TARN_LINE);
    if (!chunk)
        return false;
    TARN_STORE_RELEASE_(&tarn_impl_slot_chunks[index / TARN_SLOT_CHUNK_], chunk);
    return true;
}

static uint32_t take_slot(void)
{
    uint32_t index = first_free_slot;
    if (index) {
        first_free_slot = tarn_slot_at(index)->next_free;
    } else {
        index = tarn_slot_end();
        if (index == TARN_SLOT_LIMIT || (!tarn_impl_slot_chunk(index) && !add_chunk(index)))
            return 0;
        TARN_STORE_RELAXED_(&tarn_slot_at(index)->state, (uint64_t)first_generation << 32);
        atomic_store_explicit(&slot_end, index + 1, memory_order_release);
    }
    slots_taken++;
    return index;
}

static void free_slot(uint32_t index)
{
    slots_taken--;
    if (generation_at(index) == TARN_LAST_GENERATION)
        return;
    tarn_slot_at(index)->next_free = first_free_slot;
    first_free_slot = index;
}

bool tarn_slot_acquire(struct tarn_slot_stash *stash, struct tarn_impl_core *core)
{
    struct tarn_slot_stash single = {0};
    uint32_t wanted = stash ? TARN_SLOT_RUN : 1;
    if (!stash)
        stash = &single;
    if (!stash->count) {
        tarn_lock();
        while (stash->count < wanted && (stash->indexes[stash->count] = take_slot()))
            stash->count++;
        tarn_unlock();
    }
    if (!stash->count)
        return false;
    uint32_t index = stash->indexes[--stash->count];
    tarn_slot_at(index)->core = core;
    core->id = (uint64_t)generation_at(index) << 32 | index;
    return true;
}

void tarn_slot_release(const struct tarn_impl_core *core)
{
    tarn_lock();
    free_slot(core->id % TARN_SLOT_LIMIT);
    tarn_unlock();
}

void tarn_slot_stash_return(struct tarn_slot_stash *stash)
{
    tarn_lock();
    while (stash->count)
        free_slot(stash->indexes[--stash->count]);
    tarn_unlock();
}

size_t tarn_slots_taken(void)
{
    return slots_taken;
}

void tarn_slots_free(void)
{
    uint32_t end = tarn_slot_end();
    // Slots in the upper half of their life are left out, or a worn one would wear out all.
    for (uint32_t index = TARN_FIRST_SLOT; index < end; index++)
        if (generation_at(index) >= first_generation &&
            generation_at(index) < TARN_LAST_GENERATION / 2)
            first_generation = generation_at(index) + 1;
    for (uint32_t index = TARN_FIRST_SLOT; index < end && index < TARN_NEAR_SLOTS_; index++)
        TARN_STORE_RELAXED_(&near_slots[index].state, 0);
    for (uint32_t index = TARN_NEAR_SLOTS_; index < end; index += TARN_SLOT_CHUNK_) {
        tarn_release(tarn_impl_slot_chunk(index), CHUNK_BYTES, TARN_LINE);
        TARN_STORE_RELAXED_(&tarn_impl_slot_chunks[index / TARN_SLOT_CHUNK_], NULL);
    }
    atomic_store_explicit(&slot_end, TARN_FIRST_SLOT, memory_order_relaxed);
    first_free_slot = 0;
    slots_taken = 0;
}

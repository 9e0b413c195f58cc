#include "task/slot.h"

#include "base/lifecycle.h"
#include "base/memory.h"

#include <string.h>

#define CHUNK_BYTES (TARN_SLOT_CHUNK_ * sizeof(struct tarn_impl_slot))

_Alignas(TARN_LINE) static struct tarn_impl_slot near_slots[TARN_NEAR_SLOTS_];
struct tarn_impl_slot *const tarn_impl_near_slots = near_slots;
struct tarn_impl_slot *tarn_impl_slot_chunks[TARN_SLOT_LIMIT / TARN_SLOT_CHUNK_];

enum {
    CHUNKS = TARN_SLOT_LIMIT / TARN_SLOT_CHUNK_,
    NEAR_CHUNKS = TARN_NEAR_SLOTS_ / TARN_SLOT_CHUNK_
};

// Under the control lock, like the rest. All zeros is a chunk that has never been used.
static struct chunk {
    uint32_t started; // The slots past these are idle or zero, and start afresh.
    uint32_t busy;    // Those in use or worn out.
    uint32_t first_free;
    uint32_t last_generation; // The highest that a fresh slot may have had before.
} chunks[CHUNKS];

static uint32_t lowest_with_room;
static size_t slots_taken;

// Release: a scan may read the slots below it.
static _Atomic uint32_t slot_end = TARN_FIRST_SLOT;

uint32_t tarn_slot_end(void)
{
    return atomic_load_explicit(&slot_end, memory_order_acquire);
}

static uint32_t generation_at(uint32_t index)
{
    return (uint32_t)(tarn_slot_state(tarn_impl_slot_at(index)) >> 32);
}

// The near slots are listed too: an id with TARN_WAS_INLINE is looked up the far way.
static bool add_chunk(uint32_t number)
{
    struct tarn_impl_slot *slots = number < NEAR_CHUNKS
                                       ? &near_slots[(size_t)number * TARN_SLOT_CHUNK_]
                                       : tarn_allocate_zeroed(CHUNK_BYTES, TARN_LINE);
    if (!slots)
        return false;
    if (!number)
        chunks[0].started = chunks[0].busy = TARN_FIRST_SLOT;
    TARN_STORE_RELEASE_(&tarn_impl_slot_chunks[number], slots);
    return true;
}

// From the lowest chunk that has one, so that the high ones fall empty.
static uint32_t take_slot(void)
{
    while (lowest_with_room < CHUNKS && chunks[lowest_with_room].busy == TARN_SLOT_CHUNK_)
        lowest_with_room++;
    uint32_t number = lowest_with_room;
    if (number == CHUNKS || (!tarn_impl_slot_chunks[number] && !add_chunk(number)))
        return 0;
    struct chunk *chunk = &chunks[number];
    uint32_t index = chunk->first_free;
    if (index) {
        chunk->first_free = tarn_impl_slot_at(index)->next_free;
    } else {
        index = number * TARN_SLOT_CHUNK_ + chunk->started++;
        TARN_STORE_RELAXED_(&tarn_impl_slot_at(index)->state, (uint64_t)(chunk->last_generation + 1)
                                                                  << 32);
        if (index >= tarn_slot_end())
            atomic_store_explicit(&slot_end, index + 1, memory_order_release);
    }
    chunk->busy++;
    slots_taken++;
    return index;
}

// Notes the generations of a chunk's slots, so that their handles stay stale if they start afresh.
// False if one is in the latter half of its life. That one is left out, or it would wear out all.
static bool note_generations(uint32_t number)
{
    struct chunk *chunk = &chunks[number];
    bool all = true;
    for (uint32_t i = 0; i < chunk->started; i++) {
        uint32_t generation = generation_at(number * TARN_SLOT_CHUNK_ + i);
        if (generation >= TARN_LAST_GENERATION / 2)
            all = false;
        else if (generation > chunk->last_generation)
            chunk->last_generation = generation;
    }
    return all;
}

static void start_afresh(uint32_t number)
{
    chunks[number] = (struct chunk){.last_generation = chunks[number].last_generation};
}

static void free_slot(uint32_t index)
{
    slots_taken--;
    if (tarn_impl_worn_out(tarn_slot_state(tarn_impl_slot_at(index))))
        return;
    uint32_t number = index / TARN_SLOT_CHUNK_;
    struct chunk *chunk = &chunks[number];
    tarn_impl_slot_at(index)->next_free = chunk->first_free;
    chunk->first_free = index;
    if (number < lowest_with_room)
        lowest_with_room = number;
    // A stale handle may be reading an empty chunk, so it stays mapped, and only its pages go.
    if (!--chunk->busy && number >= NEAR_CHUNKS && chunk->started > TARN_SLOT_CHUNK_ / 4 &&
        note_generations(number)) {
        start_afresh(number);
        tarn_discard_pages(tarn_impl_slot_chunks[number], CHUNK_BYTES);
    }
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
    tarn_impl_slot_at(index)->core = core;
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
    for (uint32_t number = 0; number < CHUNKS && tarn_impl_slot_chunks[number]; number++) {
        note_generations(number);
        if (number >= NEAR_CHUNKS)
            tarn_release(tarn_impl_slot_chunks[number], CHUNK_BYTES, TARN_LINE);
        else
            memset(tarn_impl_slot_chunks[number], 0,
                   chunks[number].started * sizeof(struct tarn_impl_slot));
        TARN_STORE_RELAXED_(&tarn_impl_slot_chunks[number], NULL);
        start_afresh(number);
    }
    atomic_store_explicit(&slot_end, TARN_FIRST_SLOT, memory_order_relaxed);
    lowest_with_room = 0;
    slots_taken = 0;
}

// A roll of pending tasks, in the order that they were added.
//
// A task that ends leaves its id behind, stale, so ending touches nothing here. A sweep, a stretch
// at a time, keeps the roll within a few times the tasks that are pending.
#ifndef TARN_SYNC_ROLL_H
#define TARN_SYNC_ROLL_H

#include "sync/ring.h"

enum { TARN_ROLL_HOME = 4 };

// The owner sweeps at least once in this many adds, and once in this many ends.
#ifndef TARN_ROLL_STRIDE
#define TARN_ROLL_STRIDE 64
#endif

// It points into itself: see tarn_roll_move.
struct tarn_roll {
    struct tarn_value_ring ids;
    size_t head, tail;
    // The sweep goes from the tail to the head. It has yet to see [head, unswept), and has copied
    // the others that are pending to [kept, tail). A cancel may meet those twice, which is
    // harmless.
    size_t unswept, kept;
    tarn_value home[TARN_ROLL_HOME];
};

void tarn_roll_init(struct tarn_roll *roll);

// Makes room for one more. False for lack of memory.
static inline bool tarn_roll_reserve(struct tarn_roll *roll)
{
    return tarn_ring_reserve(&roll->ids, roll->head, roll->tail, 1);
}

static inline void tarn_roll_set(struct tarn_roll *roll, size_t position, uint64_t id)
{
    tarn_ring_at(&roll->ids, position)->i = (int64_t)id;
}

static inline void tarn_roll_add(struct tarn_roll *roll, uint64_t id)
{
    tarn_roll_set(roll, roll->tail++, id);
}

// Sweeps a stretch, if need be. At most `pending` of its tasks are. With none, it holds no memory
// afterwards. Room that was reserved stays so.
void tarn_roll_sweep(struct tarn_roll *roll, size_t pending);

// Copies the ids of the oldest pending tasks, at most `most`, and returns how many.
size_t tarn_roll_oldest(struct tarn_roll *roll, uint64_t *ids, size_t most);

// Leaves `from` empty. `to` need not be initialised.
void tarn_roll_move(struct tarn_roll *from, struct tarn_roll *to);

// Cancels each task in turn, and empties the roll. No lock held.
void tarn_roll_cancel(struct tarn_roll *roll);

#endif

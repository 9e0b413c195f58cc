#include "sync/roll.h"

#include "base/arith.h"
#include "task/core.h"

enum {
    SWEEP_AT = 4, // Times the pending tasks.
    // Enough that a sweep is done before half of those have ended.
    SWEEP_STRETCH = 2 * SWEEP_AT * TARN_ROLL_STRIDE,
};

static uint64_t id_at(const struct tarn_roll *roll, size_t position)
{
    return (uint64_t)tarn_ring_at(&roll->ids, position)->i;
}

static bool mid_sweep(const struct tarn_roll *roll)
{
    return roll->unswept != roll->head;
}

// This ends any sweep.
static void drop_before(struct tarn_roll *roll, size_t head)
{
    roll->head = roll->unswept = head;
    tarn_ring_fit(&roll->ids, head, roll->tail);
}

void tarn_roll_init(struct tarn_roll *roll)
{
    *roll = (struct tarn_roll){.ids = tarn_ring_in(roll->home, TARN_ROLL_HOME, TARN_ROLL_HOME)};
}

static void sweep_further(struct tarn_roll *roll)
{
    size_t at = roll->unswept;
    size_t kept = roll->kept;
    // Without a branch, so that the slots miss the cache together.
    for (size_t n = tarn_min(at - roll->head, SWEEP_STRETCH); n; n--) {
        uint64_t id = id_at(roll, --at);
        tarn_roll_set(roll, kept - 1, id);
        kept -= tarn_is_pending(id);
    }
    roll->unswept = at;
    roll->kept = kept;
    if (at == roll->head)
        drop_before(roll, kept);
}

void tarn_roll_sweep(struct tarn_roll *roll, size_t pending)
{
    size_t length = roll->tail - roll->head;
    // Eagerly, if it could then be at home.
    bool due = length > (pending < TARN_ROLL_HOME ? 1 : SWEEP_AT) * pending;
    if (due && !mid_sweep(roll))
        roll->unswept = roll->kept = roll->tail;
    if (!pending)
        drop_before(roll, roll->tail);
    else if (mid_sweep(roll))
        sweep_further(roll);
}

size_t tarn_roll_oldest(struct tarn_roll *roll, uint64_t *ids, size_t most)
{
    // Else it could meet an id twice.
    while (mid_sweep(roll))
        sweep_further(roll);
    size_t n = 0;
    size_t end = roll->head;
    for (; n < most && end != roll->tail; end++) {
        ids[n] = id_at(roll, end);
        n += tarn_is_pending(ids[n]);
    }
    // It drops the stale ids that it has passed, or each call would pass them again.
    for (size_t i = 0; i < n; i++)
        tarn_roll_set(roll, end - n + i, ids[i]);
    drop_before(roll, end - n);
    return n;
}

void tarn_roll_move(struct tarn_roll *from, struct tarn_roll *to)
{
    *to = *from;
    to->ids.home = to->home;
    if (to->ids.items == from->home)
        to->ids.items = to->home;
    tarn_roll_init(from);
}

void tarn_roll_cancel(struct tarn_roll *roll)
{
    for (size_t at = roll->head; at != roll->tail; at++)
        tarn_cancel(tarn_task_named(id_at(roll, at)));
    drop_before(roll, roll->tail);
}

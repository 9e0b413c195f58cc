// The completion core. One word in the slot holds a task's generation and all of its state, so
// checking a handle and acting on it are one CAS.
//
//   producer:  claim -> write the result -> publish -> notify the waiter, if there is one by then
//   consumer:  subscribe -> (be notified, unless it had finished) -> collect
//
// A waiter is a slot too, named in the word itself. So subscribing is one step, and a stale or
// second consumer writes nothing. Whichever of publish and subscribe comes second sees the other,
// and delivers. If there is no waiter, publishing is the producer's last access; if there is, its
// notification hands the object over. Collecting advances the generation, and pools the object.
//
// A cancel comes from outside both roles, so it first takes a hold, which keeps the object from
// its pool. The last of the collector and the holder recycles it.
#ifndef TARN_TASK_CORE_H
#define TARN_TASK_CORE_H

#include "task/result.h"
#include "task/slot.h"

typedef struct tarn_impl_core tarn_core;
typedef struct tarn_impl_kind tarn_kind;
typedef struct tarn_impl_loop tarn_loop;

// Waiters that are not slots.
enum {
    TARN_NO_WAITER,
    TARN_FORGOTTEN,
    TARN_IGNORED, // Forgotten without a report: the library's own timer.
    TARN_TAKEN,
};

// In an id, just above the index: only checked mode has pooled this task. See check.c.
#define TARN_WAS_INLINE ((uint64_t)TARN_SLOT_LIMIT)

TARN_COLD void tarn_report_consumed_twice(void);

// What a kind of task or waiter does. Any may be NULL. All run inside tarn_impl_enter.
struct tarn_impl_ops {
    // Acts on a cancel of a pending task, which is held: on its home loop, if it has one.
    void (*cancel)(tarn_core *core);
    // In its place, for a kind whose cancel runs no user code. True if the caller is now to finish
    // the task as cancelled; false if it has to run on.
    bool (*withdraw)(tarn_core *core);
    // As a waiter: `input` has finished, and is now this one's to collect. Any thread.
    void (*notify)(tarn_core *core, tarn_core *input);
    // Its TARN_VISIT message has reached `loop`, which may be closed, or NULL on a ready list.
    void (*visit)(tarn_core *core, tarn_loop *loop);
    // Whether only a tick or phase of this thread's loop can finish it. It is held.
    bool (*needs_tick)(tarn_core *core, unsigned depth);
    // The id of its home, if it can outlive that thread. Any thread then acts on its cancel.
    uint64_t (*home_id)(const tarn_core *core);
    // Its home is set before it opens, and only that loop finishes it.
    bool bound;
    // As a waiter, it is a tarn_counter.
    bool counts;
    // For snapshots: a name for each value of `mode`, to show in place of the kind's.
    const char *const *mode_names;
    // Likewise, the offset of a pointer to the group or shared task that stands between this and
    // the tasks that it awaits, or, for a waiter, those that await it.
    size_t owner_at;
    // The offset of its tarn_trail, if it keeps one.
    size_t trail_at;
};

// Where a task lives, for fetching it ahead of its use. It may be gone, or anything.
struct tarn_whereabouts {
    void *core;
    struct tarn_impl_slot *slot;
};

// Whether the threads that finish tasks can spare a processor for a loop that waits for them.
enum tarn_traffic {
    TARN_LIGHT,
    TARN_DENSE, // They are using every processor,
    TARN_FLOOD, // and will keep finishing short tasks for longer than a doze.
};

// What a thread that finishes many tasks tells the loop that receives one.
struct tarn_trail {
    struct tarn_whereabouts earlier; // Another of them, likely to be further along the same inbox.
    enum tarn_traffic traffic;
};

// Fetches a line of an object that may be gone, or NULL, so there is no arithmetic on the pointer.
static inline void tarn_prefetch_at(uintptr_t object, size_t offset)
{
    TARN_PREFETCH_((void *)(object + offset)); // NOLINT(performance-no-int-to-ptr)
}

// Fetches both to be written, with the words that follow the core.
static inline void tarn_prefetch_task(struct tarn_whereabouts task)
{
    TARN_PREFETCH_(task.core);
    tarn_prefetch_at((uintptr_t)task.core, sizeof(tarn_core));
    TARN_PREFETCH_(task.slot);
}

// A waiter of many inputs. While the upper half of its tally is not 0 and the lower is over 1, an
// input may arrive by subtracting 1, without a notification.
struct tarn_counter {
    tarn_core core;
    _Atomic uint64_t tally;
};

// Writes a field that a snapshot may be reading, as survey.c lists them. Relaxed: it is only shown.
#define TARN_SHOW(field, value) TARN_STORE_RELAXED_(&(field), value)

// Defines a kind, `id##_kind`, whose objects start with a tarn_core, and `id##_new()`, which
// returns an idle one with its slot, or NULL.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot take parentheses.
#define TARN_KIND(id, type, label, operations)                                           \
    static tarn_kind id##_kind = {{.name = (label), .built_in = true}, operations};      \
    static TARN_PER_THREAD_ struct tarn_cache *id##_cache_ = &tarn_impl_empty_cache;     \
    static inline type *id##_new(void)                                                   \
    {                                                                                    \
        void *object = tarn_impl_pop(TARN_MY_(id##_cache_));                             \
        return TARN_LIKELY_(object) ? object                                             \
                                    : tarn_core_rent(&id##_kind, &TARN_MY_(id##_cache_), \
                                                     sizeof(type), _Alignof(type));      \
    }                                                                                    \
    struct id##_end
// NOLINTEND(bugprone-macro-parentheses)

// A library call that may put things on the ready list runs between these two.
static inline void tarn_impl_enter(void)
{
    tarn_impl_thread.depth++;
}

static inline void tarn_impl_leave(void)
{
    tarn_impl_leave_on(tarn_impl_here());
}

void *tarn_core_rent(tarn_kind *kind, struct tarn_cache **slot, size_t size, size_t align);

static inline tarn_pool *tarn_kind_pool(tarn_kind *kind)
{
    return TARN_LOAD_ACQUIRE_(&kind->declared.pool);
}

static inline const char *tarn_core_name(const tarn_core *core)
{
    return core->kind->declared.name;
}

static inline bool tarn_state_names(uint64_t state, uint64_t id)
{
    return !((state ^ id) & TARN_GENERATION) && (state & TARN_STAGE) != TARN_STAGE_IDLE;
}

static inline bool tarn_state_pending(uint64_t state, uint64_t id)
{
    return (state & (TARN_GENERATION | TARN_STAGE)) ==
           ((id & TARN_GENERATION) | TARN_STAGE_PENDING);
}

// For an id that is known to be good.
static inline bool tarn_is_pending(uint64_t id)
{
    return tarn_state_pending(tarn_slot_state(tarn_impl_slot_at(id)), id);
}

static inline bool tarn_state_finished(uint64_t state)
{
    return (state & (TARN_STAGE_SUCCEEDED | TARN_GUARDED)) == TARN_STAGE_SUCCEEDED;
}

static inline uint32_t tarn_state_waiter(uint64_t state)
{
    return (uint32_t)state >> TARN_WAITER_SHIFT;
}

// Whether a waiter is there, and may be told. Nobody else can then read the result.
static inline bool tarn_state_awaited(uint64_t state)
{
    return tarn_state_waiter(state) && !(state & TARN_GUARDED);
}

static inline uint64_t tarn_state_with_stage(uint64_t state, uint64_t stage)
{
    return (state & ~(uint64_t)TARN_STAGE) | stage;
}

static inline uint64_t tarn_stage_of(tarn_result result)
{
    if (TARN_LIKELY_(!result.error))
        return TARN_STAGE_SUCCEEDED;
    return result.error == TARN_CANCELLED ? TARN_STAGE_CANCELLED : TARN_STAGE_FAILED;
}

static inline bool tarn_task_is_inline(tarn_task task)
{
    return !(task.head_ & TARN_UNFINISHED_);
}

// Otherwise it is inline, or names a moment: see moment.h.
static inline bool tarn_task_is_pooled(tarn_task task)
{
    return task.head_ == TARN_UNFINISHED_;
}

static inline tarn_task tarn_task_named(uint64_t id)
{
    return (tarn_task){TARN_UNFINISHED_, id};
}

static inline tarn_task tarn_task_failed(int error)
{
    return tarn_impl_task_of(tarn_fail(error));
}

static inline tarn_task tarn_core_open(tarn_core *core)
{
    return tarn_task_named(tarn_impl_open(tarn_impl_here(), core));
}

static inline bool tarn_core_cancel_asked(const tarn_core *core)
{
    return tarn_slot_state(tarn_impl_slot_at(core->id)) & TARN_ASKED_TO_CANCEL;
}

extern tarn_kind tarn_promise_kind;

// Leaves the recycling to a holder, if there still is one.
TARN_COLD tarn_result tarn_core_collect_held(tarn_core *core, struct tarn_impl_slot *slot);

// For the waiter of a finished task that is not held, once it has read the result.
TARN_ALWAYS_INLINE_ void tarn_core_retire(struct tarn_impl_slot *slot, tarn_core *core)
{
    // A plain store: nobody else writes a task that has both finished and found its waiter.
    uint64_t id = core->id + TARN_GENERATION_ONE;
    TARN_STORE_RELEASE_(&slot->state, id & TARN_GENERATION);
    core->id = id;
    // Promises are most of what is collected, and their cache is four dependent loads nearer.
    if (!(TARN_LIKELY_(core->kind == &tarn_promise_kind)
              ? tarn_impl_stow_in(tarn_impl_thread.promises, core)
              : tarn_impl_stow(core)))
        tarn_impl_recycle(core);
}

// tarn_core_collect, for a caller that has seen `state` since the task finished and had its waiter.
TARN_ALWAYS_INLINE_ tarn_result tarn_core_collect_at(struct tarn_impl_slot *slot, uint64_t state,
                                                     tarn_core *core)
{
    if (TARN_UNLIKELY_(state & TARN_HELD))
        return tarn_core_collect_held(core, slot);
    tarn_result result = core->result;
    tarn_core_retire(slot, core);
    return result;
}

// For the waiter of a finished task: its result. The object is gone afterwards.
static inline tarn_result tarn_core_collect(tarn_core *core)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(core->id);
    return tarn_core_collect_at(slot, tarn_slot_state(slot), core);
}

// Collects a result that nobody will receive.
void tarn_core_forget(tarn_core *core);

// Makes `waiter` the consumer of task `id`, and sets `*core`. Returns 0 if the task had finished,
// and is the caller's to collect; TARN_PENDING if the waiter will be notified; and TARN_STALE or
// TARN_BUSY if nothing was done. TARN_TAKEN does not wait: for it, TARN_PENDING means nothing done.
static inline int tarn_subscribe_quietly(uint64_t id, uint32_t waiter, tarn_core **core)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_find(id);
    if (TARN_UNLIKELY_(!slot))
        return TARN_STALE;
    uint64_t state = tarn_slot_state(slot);
    do {
        if (TARN_UNLIKELY_(!tarn_state_names(state, id) || tarn_state_waiter(state)))
            return tarn_state_names(state, id) && tarn_state_waiter(state) != TARN_TAKEN
                       ? TARN_BUSY
                       : TARN_STALE;
        if (waiter == TARN_TAKEN && !tarn_state_finished(state))
            return TARN_PENDING;
    } while (!tarn_impl_state_swap(slot, &state, state | (uint64_t)waiter << TARN_WAITER_SHIFT));
    // Any waiter but this thread's loop may be notified, and the object gone, at any moment.
    if (tarn_state_finished(state) || waiter == tarn_impl_thread.waiter)
        *core = slot->core;
    return tarn_state_finished(state) ? 0 : TARN_PENDING;
}

// Reports a consumer that was turned away, if that is misuse, and returns `status`. No lock held.
static inline int tarn_vet_consumer(uint64_t id, int status)
{
    if (TARN_UNLIKELY_(status == TARN_STALE || status == TARN_BUSY) && (id & TARN_WAS_INLINE))
        tarn_report_consumed_twice();
    return status;
}

// The two together.
static inline int tarn_subscribe(uint64_t id, uint32_t waiter, tarn_core **core)
{
    return tarn_vet_consumer(id, tarn_subscribe_quietly(id, waiter, core));
}

// Subscribes the object `waiter`, and notifies it at once if the task has finished. Returns 0,
// TARN_STALE or TARN_BUSY. Inside tarn_impl_enter.
int tarn_listen(uint64_t id, tarn_core *waiter);

// Replaces the waiter `from` by `to`. False if the task has finished, so `from` is notified.
static inline bool tarn_resubscribe(uint64_t id, uint32_t from, uint32_t to)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_at(id);
    uint64_t state = tarn_impl_state_plain(id, from);
    while (!tarn_impl_state_swap(slot, &state, state ^ (uint64_t)(from ^ to) << TARN_WAITER_SHIFT))
        if (!tarn_state_names(state, id) || tarn_state_finished(state) ||
            tarn_state_waiter(state) != from)
            return false;
    return true;
}

// Claims a pending task, for the caller to finish. NULL if it has been claimed, or has ended.
tarn_core *tarn_claim(uint64_t id);

// Claims and finishes a task. False, with nothing done, as for tarn_claim.
bool tarn_complete(uint64_t id, tarn_result result);

// Finishes a task that the caller has claimed, or of which it is the only producer. A waiter may
// run inside the call, unless that is inside tarn_impl_enter; no lock may be held.
void tarn_finish(tarn_core *core, tarn_result result);

// The same, inline. The step also clears `lifted`: 0, or TARN_HELD or TARN_GUARDED if the caller
// set it.
TARN_ALWAYS_INLINE_ void tarn_publish(tarn_core *core, tarn_result result, uint64_t lifted)
{
    core->result = result;
    struct tarn_impl_slot *slot = tarn_impl_slot_at(core->id);
    uint64_t state = tarn_slot_state(slot);
    uint64_t stage = tarn_stage_of(result);
    while (TARN_UNLIKELY_(
        !tarn_impl_state_swap(slot, &state, tarn_state_with_stage(state & ~lifted, stage))))
        ;
    if (tarn_state_awaited(state & ~lifted))
        tarn_impl_notify(core, tarn_state_waiter(state));
}

#endif

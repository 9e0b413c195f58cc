// Groups. A group is the waiter of all its members, and counts them. One that keeps outcomes gives
// each member a node instead, which is its task's waiter and then holds its outcome.
//
// Threads that add and threads that finish members seldom write the same line: adds go on the tally
// a stride ahead, and an end that cannot be the last mostly takes no lock.
//
// A group may end as soon as its lock is released, so every call takes what it needs under the
// lock, and acts on that afterwards.
#include "sync/object.h"
#include "sync/roll.h"
#include "task/moment.h"
#include "task/peek.h"
#include "task/ready.h"

#include <tarn/sync.h>

// How many members tarn_wait looks at.
enum { HANDFUL = 32 };

// Under its lock, but for the tally.
struct tarn_group {
    tarn_core core;                        // A waiter, and the message that ends it.
    bool keep_outcomes, cancel_on_failure; // Constant.
    bool closing;
    bool ending; // Its message is on the way.
    void (*ended)(void *ctx);
    void *ended_ctx;
    // Where `ended` runs, if anywhere in particular. It counts as a waiter there.
    tarn_loop *closer;

    // The running members, plus `prepaid`. An end releases it, and the last acquires it.
    _Alignas(TARN_LINE) _Atomic size_t tally;
    struct tarn_list outcomes;
    struct tarn_list takers; // Of tarn_group_next. A taker's value is where the tag goes.
    struct tarn_list joiners;

    _Alignas(TARN_LINE) size_t prepaid; // Less than a stride.
    bool cancelling;                    // Later members too.
    struct tarn_roll uncancelled;       // The members that no cancel has been sent to.
};

struct member {
    tarn_core core; // Only a waiter. `result` is the outcome, once it is kept.
    struct tarn_list link;
    tarn_group *group;
    void *tag;
    const char *name; // The task's.
};

// Lock held, from here to begin_ending.
static size_t running_in(tarn_group *group)
{
    return atomic_load_explicit(&group->tally, memory_order_acquire) - group->prepaid;
}

static void count_member_in(tarn_group *group)
{
    if (!group->prepaid) {
        size_t running =
            atomic_fetch_add_explicit(&group->tally, TARN_ROLL_STRIDE, memory_order_relaxed);
        group->prepaid = TARN_ROLL_STRIDE;
        tarn_roll_sweep(&group->uncancelled, running);
    }
    group->prepaid--;
}

// Whether the caller is to send the group's message.
static bool begin_ending(tarn_group *group)
{
    if (!group->closing || running_in(group) || group->ending)
        return false;
    group->ending = true;
    return true;
}

// Inside tarn_impl_enter.
static void send_ending(tarn_group *group)
{
    uintptr_t message = tarn_message(&group->core, TARN_VISIT);
    if (group->closer && (group->closer != tarn_impl_thread.loop || tarn_impl_thread.posting))
        tarn_loop_post(group->closer, message);
    else
        tarn_ready_push(message);
}

// Ends the node of an outcome that has left the group.
static tarn_result claim_outcome(struct member *member, void **tag)
{
    tarn_result result = member->core.result;
    if (tag)
        *tag = member->tag;
    tarn_impl_recycle(&member->core);
    return result;
}

// Lock held.
static struct member *pick_outcome(tarn_group *group)
{
    if (tarn_list_empty(&group->outcomes))
        return NULL;
    struct member *member = TARN_CONTAINER(group->outcomes.next, struct member, link);
    tarn_list_remove(&member->link);
    return member;
}

static void end_group(tarn_core *core, tarn_loop *loop)
{
    tarn_group *group = (tarn_group *)(void *)core;
    if (group->closer && loop->closed) {
        // This thread has only adopted the loop, perhaps deep in a call of its own.
        loop->waiters--;
        group->closer = NULL;
        send_ending(group);
        return;
    }
    struct tarn_mutex *lock = tarn_lock_object(group);
    for (struct member *member; !running_in(group) && (member = pick_outcome(group));) {
        tarn_mutex_unlock(lock);
        const char *name = member->name;
        tarn_result_forget(claim_outcome(member, NULL), name);
        tarn_mutex_lock(lock);
    }
    // A member that joined while the message travelled will send it again.
    bool over = !running_in(group);
    group->ending = over;
    tarn_mutex_unlock(lock);
    if (!over)
        return;
    void (*ended)(void *ctx) = group->ended;
    void *ctx = group->ended_ctx;
    if (group->closer)
        group->closer->waiters--;
    tarn_impl_recycle(core);
    if (ended)
        ended(ctx);
}

// `member` holds the outcome, or is NULL if there is none to keep. Inside tarn_impl_enter.
TARN_NOINLINE_ static void count_member_out(tarn_group *group, struct member *member, bool fatal)
{
    struct tarn_roll doomed;
    struct tarn_list takers;
    struct tarn_list joiners;
    struct tarn_mutex *lock = tarn_lock_object(group);
    struct tarn_waiter *taker = member ? tarn_queue_pick(&group->takers) : NULL;
    if (member && !taker)
        tarn_list_append(&group->outcomes, &member->link);
    if (fatal) {
        group->cancelling = true;
        tarn_roll_move(&group->uncancelled, &doomed);
    }
    size_t running =
        atomic_fetch_sub_explicit(&group->tally, 1, memory_order_acq_rel) - 1 - group->prepaid;
    tarn_roll_sweep(&group->uncancelled, running);
    if (!running) {
        tarn_queue_pick_all(&group->takers, &takers);
        tarn_queue_pick_all(&group->joiners, &joiners);
    }
    bool ends = begin_ending(group);
    tarn_mutex_unlock(lock);

    if (taker)
        tarn_finish(&taker->core, claim_outcome(member, taker->value.ptr));
    if (fatal)
        tarn_roll_cancel(&doomed);
    if (!running) {
        tarn_queue_finish_all(&takers, tarn_fail(TARN_CLOSED));
        tarn_queue_finish_all(&joiners, tarn_ok());
    }
    if (ends)
        send_ending(group);
}

// The same without the lock. False, with nothing done, if it may be the last, or a sweep is due.
static bool slip_out(tarn_group *group)
{
    size_t tally = atomic_load_explicit(&group->tally, memory_order_relaxed);
    while (tally > TARN_ROLL_STRIDE && tally % TARN_ROLL_STRIDE)
        if (atomic_compare_exchange_weak_explicit(&group->tally, &tally, tally - 1,
                                                  memory_order_release, memory_order_relaxed))
            return true;
    return false;
}

// `member` is its node, if it has one. Inside tarn_impl_enter.
static inline void end_member(tarn_group *group, struct member *member, tarn_result result,
                              const char *name)
{
    bool fatal = tarn_stage_of(result) == TARN_STAGE_FAILED && group->cancel_on_failure;
    if (member) {
        member->core.result = result;
        member->name = name;
    } else {
        // While it still counts as running: `ended` may free what a drop needs.
        tarn_result_forget_any(result, name);
    }
    if (member || fatal || !slip_out(group))
        count_member_out(group, member, fatal);
}

static inline void collect_member(tarn_group *group, struct member *member, tarn_core *input)
{
    const char *name = tarn_core_name(input);
    end_member(group, member, tarn_core_collect(input), name);
}

static void notify_group(tarn_core *core, tarn_core *input)
{
    collect_member((tarn_group *)(void *)core, NULL, input);
}

static void notify_member(tarn_core *core, tarn_core *input)
{
    struct member *member = (struct member *)(void *)core;
    collect_member(member->group, member, input);
}

// Judges by the oldest members. A join needs a tick if any does, and a taker if all do.
static bool waiter_needs_tick(tarn_core *core, unsigned depth, bool joins)
{
    const struct tarn_waiter *waiter = (struct tarn_waiter *)(void *)core;
    tarn_group *group = waiter->owner;
    uint64_t tasks[HANDFUL];
    size_t n = 0;
    size_t running = 0;
    struct tarn_mutex *lock = tarn_lock_object(group);
    if (waiter->queued) {
        running = running_in(group);
        n = tarn_roll_oldest(&group->uncancelled, tasks, HANDFUL);
    }
    tarn_mutex_unlock(lock);
    size_t stuck = 0;
    for (size_t i = 0; i < n; i++)
        stuck += tarn_needs_tick(tarn_task_named(tasks[i]), depth);
    return stuck && (joins || stuck == running);
}

static bool joiner_needs_tick(tarn_core *core, unsigned depth)
{
    return waiter_needs_tick(core, depth, true);
}

static bool taker_needs_tick(tarn_core *core, unsigned depth)
{
    return waiter_needs_tick(core, depth, false);
}

static const struct tarn_impl_ops group_ops = {.notify = notify_group, .visit = end_group};
static const struct tarn_impl_ops member_ops = {.notify = notify_member,
                                                .owner_at = offsetof(struct member, group)};
static const struct tarn_impl_ops joiner_ops = {.cancel = tarn_waiter_cancel,
                                                .needs_tick = joiner_needs_tick,
                                                .owner_at = offsetof(struct tarn_waiter, owner)};
static const struct tarn_impl_ops taker_ops = {.cancel = tarn_waiter_cancel,
                                               .needs_tick = taker_needs_tick,
                                               .owner_at = offsetof(struct tarn_waiter, owner)};

TARN_KIND(group, tarn_group, "group", &group_ops);
TARN_KIND(member, struct member, "group member", &member_ops);
TARN_KIND(joiner, struct tarn_waiter, "group join", &joiner_ops);
TARN_KIND(taker, struct tarn_waiter, "group next", &taker_ops);

tarn_group *tarn_group_create(const tarn_group_options *options)
{
    if (options && !tarn_object_options_known(options->reserved_, sizeof options->reserved_))
        return NULL;
    tarn_queues_start();
    tarn_group *group = group_new();
    if (!group)
        return NULL;
    tarn_roll_init(&group->uncancelled);
    tarn_list_init(&group->outcomes);
    tarn_list_init(&group->takers);
    tarn_list_init(&group->joiners);
    atomic_store_explicit(&group->tally, 0, memory_order_relaxed);
    group->prepaid = 0;
    group->keep_outcomes = options && options->keep_outcomes;
    group->cancel_on_failure = options && options->cancel_on_failure;
    group->cancelling = group->closing = group->ending = false;
    return group;
}

// `task` is inline or pooled, and `member` as for end_member. Inside tarn_impl_enter.
static int enrol(tarn_group *group, struct member *member, tarn_task task)
{
    uint32_t waiter = (uint32_t)(member ? member->core.id : group->core.id);
    tarn_core *finished = NULL;
    int status = 0;
    // Subscribing under the lock: no cancel reaches a task that turns out to be somebody else's.
    struct tarn_mutex *lock = tarn_lock_object(group);
    bool cancel = group->cancelling;
    if (tarn_task_is_pooled(task))
        status = cancel || tarn_roll_reserve(&group->uncancelled)
                     ? tarn_subscribe_quietly(task.body_, waiter, &finished)
                     : TARN_NO_MEMORY;
    // It may have slipped out already, but only of a tally that can spare it.
    if (!status || status == TARN_PENDING)
        count_member_in(group);
    if (status == TARN_PENDING && !cancel)
        tarn_roll_add(&group->uncancelled, task.body_);
    tarn_mutex_unlock(lock);

    if (finished)
        collect_member(group, member, finished);
    else if (!status)
        end_member(group, member, tarn_impl_result_of(task), "task");
    else if (status == TARN_PENDING && cancel)
        tarn_cancel(task);
    return status == TARN_PENDING ? 0 : tarn_vet_consumer(task.body_, status);
}

int tarn_group_add(tarn_group *group, tarn_task task, void *tag)
{
    struct member *member = NULL;
    if (group->keep_outcomes) {
        member = member_new();
        if (!member)
            return TARN_NO_MEMORY;
        TARN_SHOW(member->group, group);
        member->tag = tag;
    }
    int error = TARN_NO_MEMORY;
    tarn_task embodied = task;
    if (tarn_task_embody(&embodied)) {
        tarn_impl_enter();
        error = enrol(group, member, embodied);
        if (error)
            tarn_task_disembody(embodied, task);
        tarn_impl_leave();
    }
    if (error && member)
        tarn_impl_recycle(&member->core);
    return error;
}

size_t tarn_group_size(tarn_group *group)
{
    struct tarn_mutex *lock = tarn_lock_object(group);
    size_t running = running_in(group);
    tarn_mutex_unlock(lock);
    return running;
}

tarn_task tarn_group_next(tarn_group *group, void **tag)
{
    if (!group->keep_outcomes)
        return tarn_task_failed(TARN_INVALID);
    tarn_task task = tarn_task_failed(TARN_CLOSED);
    struct tarn_mutex *lock = tarn_lock_object(group);
    struct member *member = pick_outcome(group);
    if (!member && running_in(group))
        task = tarn_object_wait(&group->takers, group, taker_new(), (tarn_value){.ptr = tag});
    tarn_mutex_unlock(lock);
    return member ? tarn_ready(claim_outcome(member, tag)) : task;
}

tarn_task tarn_group_join(tarn_group *group)
{
    struct tarn_mutex *lock = tarn_lock_object(group);
    tarn_task task = running_in(group)
                         ? tarn_object_wait(&group->joiners, group, joiner_new(), tarn_ok().value)
                         : tarn_ready(tarn_ok());
    tarn_mutex_unlock(lock);
    return task;
}

// Takes the lock held, and releases it.
static void cancel_present(tarn_group *group, struct tarn_mutex *lock)
{
    struct tarn_roll doomed;
    tarn_roll_move(&group->uncancelled, &doomed);
    bool ends = begin_ending(group);
    tarn_mutex_unlock(lock);
    tarn_impl_enter();
    tarn_roll_cancel(&doomed);
    if (ends)
        send_ending(group);
    tarn_impl_leave();
}

void tarn_group_cancel(tarn_group *group)
{
    cancel_present(group, tarn_lock_object(group));
}

void tarn_group_close(tarn_group *group, void (*ended)(void *ctx), void *ctx)
{
    if (!group)
        return;
    tarn_loop *closer = ended ? tarn_loop_get() : NULL;
    struct tarn_mutex *lock = tarn_lock_object(group);
    if (!group->closing) {
        group->closing = group->cancelling = true;
        group->ended = ended;
        group->ended_ctx = ctx;
        group->closer = closer;
        if (closer)
            closer->waiters++;
    }
    cancel_present(group, lock);
}

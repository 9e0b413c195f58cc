// Groups. Each member has a node, which is its task's waiter and then keeps its outcome.
//
// A group may end as soon as its lock is released, so every call takes what it needs under the
// lock, and acts on that afterwards.
#include "sync/object.h"
#include "task/moment.h"
#include "task/peek.h"
#include "task/ready.h"

#include <tarn/sync.h>

// How many members are looked at in one hold of the lock.
enum { HANDFUL = 32 };

// Under its lock.
struct tarn_group {
    tarn_core core;               // Only the message that ends it.
    struct tarn_list uncancelled; // The running members that no cancel has been sent to.
    struct tarn_list outcomes;
    struct tarn_list takers; // Of tarn_group_next. A taker's value is where the tag goes.
    struct tarn_list joiners;
    size_t running;
    bool keep_outcomes, cancel_on_failure; // Constant.
    bool cancelling;                       // Later members too.
    bool closing;
    bool ending; // Its message is on the way.
    void (*ended)(void *ctx);
    void *ended_ctx;
    tarn_loop
        *closer; // Where `ended` runs, if anywhere in particular. It counts as a waiter there.
};

struct member {
    tarn_core core; // Only a waiter. `result` is the outcome, once it is kept.
    struct tarn_list link;
    tarn_group *group;
    uint64_t task;
    void *tag;
    const char *name; // The task's.
};

static struct member *member_at(struct tarn_list *link)
{
    return TARN_CONTAINER(link, struct member, link);
}

// `doomed` is under the group's lock, since members leave it as they end. It is empty by the time
// that the group is gone. Inside tarn_impl_enter.
static void cancel_members(const void *group, struct tarn_list *doomed)
{
    for (size_t n = HANDFUL; n == HANDFUL;) {
        uint64_t tasks[HANDFUL];
        struct tarn_mutex *lock = tarn_lock_object(group);
        for (n = 0; n < HANDFUL && !tarn_list_empty(doomed); n++) {
            tasks[n] = member_at(doomed->next)->task;
            tarn_list_remove(doomed->next);
        }
        tarn_mutex_unlock(lock);
        for (size_t i = 0; i < n; i++)
            tarn_cancel(tarn_task_named(tasks[i]));
    }
}

// Lock held. Whether the caller is to send the group's message.
static bool begin_ending(tarn_group *group)
{
    if (!group->closing || group->running || group->ending)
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
    struct member *member = member_at(group->outcomes.next);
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
    for (struct member *member; !group->running && (member = pick_outcome(group));) {
        tarn_mutex_unlock(lock);
        const char *name = member->name;
        tarn_result_forget(claim_outcome(member, NULL), name);
        tarn_mutex_lock(lock);
    }
    // A member that joined while the message travelled will send it again.
    bool over = !group->running;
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

// Inside tarn_impl_enter.
static void end_member(struct member *member, tarn_result result, const char *name)
{
    tarn_group *group = member->group;
    bool kept = group->keep_outcomes;
    bool fatal = group->cancel_on_failure && tarn_stage_of(result) == TARN_STAGE_FAILED;
    // While it still counts as running: `ended` may free what a drop needs.
    if (!kept)
        tarn_result_forget_any(result, name);
    member->core.result = result;
    member->name = name;

    struct tarn_list doomed;
    struct tarn_list takers;
    struct tarn_list joiners;
    struct tarn_mutex *lock = tarn_lock_object(group);
    tarn_list_remove(&member->link);
    struct tarn_waiter *taker = kept ? tarn_queue_pick(&group->takers) : NULL;
    if (kept && !taker)
        tarn_list_append(&group->outcomes, &member->link);
    if (fatal) {
        group->cancelling = true;
        tarn_list_move(&group->uncancelled, &doomed);
    }
    bool last = !--group->running;
    if (last) {
        tarn_queue_pick_all(&group->takers, &takers);
        tarn_queue_pick_all(&group->joiners, &joiners);
    }
    bool ends = begin_ending(group);
    tarn_mutex_unlock(lock);

    if (taker)
        tarn_finish(&taker->core, claim_outcome(member, taker->value.ptr));
    else if (!kept)
        tarn_impl_recycle(&member->core);
    if (fatal)
        cancel_members(group, &doomed);
    if (last) {
        tarn_queue_finish_all(&takers, tarn_fail(TARN_CLOSED));
        tarn_queue_finish_all(&joiners, tarn_ok());
    }
    if (ends)
        send_ending(group);
}

static void notify_member(tarn_core *core, tarn_core *input)
{
    const char *name = tarn_core_name(input);
    end_member((struct member *)(void *)core, tarn_core_collect(input), name);
}

// Judges by the oldest members. A join needs a tick if any does, and a taker if all do.
static bool waiter_needs_tick(tarn_core *core, unsigned depth, bool joins)
{
    const struct tarn_waiter *waiter = (struct tarn_waiter *)(void *)core;
    const tarn_group *group = waiter->owner;
    uint64_t tasks[HANDFUL];
    size_t n = 0;
    size_t running = 0;
    struct tarn_mutex *lock = tarn_lock_object(group);
    if (waiter->queued) {
        running = group->running;
        for (struct tarn_list *link = group->uncancelled.next;
             n < HANDFUL && link != &group->uncancelled; link = link->next)
            tasks[n++] = member_at(link)->task;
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

static const struct tarn_impl_ops group_ops = {.visit = end_group};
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
    tarn_list_init(&group->uncancelled);
    tarn_list_init(&group->outcomes);
    tarn_list_init(&group->takers);
    tarn_list_init(&group->joiners);
    group->running = 0;
    group->keep_outcomes = options && options->keep_outcomes;
    group->cancel_on_failure = options && options->cancel_on_failure;
    group->cancelling = group->closing = group->ending = false;
    return group;
}

// `task` is inline or pooled. Inside tarn_impl_enter.
static int enrol(tarn_group *group, struct member *member, tarn_task task)
{
    tarn_core *finished = NULL;
    // Subscribing under the lock: no cancel reaches a task that turns out to be somebody else's.
    struct tarn_mutex *lock = tarn_lock_object(group);
    int status = tarn_task_is_pooled(task)
                     ? tarn_subscribe_quietly(task.body_, (uint32_t)member->core.id, &finished)
                     : 0;
    bool cancel = group->cancelling;
    if (!status || status == TARN_PENDING)
        group->running++;
    if (status == TARN_PENDING && !cancel)
        tarn_list_append(&group->uncancelled, &member->link);
    tarn_mutex_unlock(lock);

    if (finished)
        notify_member(&member->core, finished);
    else if (!status)
        end_member(member, tarn_impl_result_of(task), "task");
    else if (status == TARN_PENDING && cancel)
        tarn_cancel(task);
    return status == TARN_PENDING ? 0 : tarn_vet_consumer(task.body_, status);
}

int tarn_group_add(tarn_group *group, tarn_task task, void *tag)
{
    struct member *member = member_new();
    if (!member)
        return TARN_NO_MEMORY;
    int error = TARN_NO_MEMORY;
    if (tarn_task_embody(&task)) {
        tarn_list_init(&member->link);
        TARN_SHOW(member->group, group);
        member->task = task.body_;
        member->tag = tag;
        tarn_impl_enter();
        error = enrol(group, member, task);
        tarn_impl_leave();
    }
    if (error)
        tarn_impl_recycle(&member->core);
    return error;
}

size_t tarn_group_size(tarn_group *group)
{
    return tarn_object_count(group, &group->running);
}

tarn_task tarn_group_next(tarn_group *group, void **tag)
{
    if (!group->keep_outcomes)
        return tarn_task_failed(TARN_INVALID);
    tarn_task task = tarn_task_failed(TARN_CLOSED);
    struct tarn_mutex *lock = tarn_lock_object(group);
    struct member *member = pick_outcome(group);
    if (!member && group->running)
        task = tarn_object_wait(&group->takers, group, taker_new(), (tarn_value){.ptr = tag});
    tarn_mutex_unlock(lock);
    return member ? tarn_ready(claim_outcome(member, tag)) : task;
}

tarn_task tarn_group_join(tarn_group *group)
{
    struct tarn_mutex *lock = tarn_lock_object(group);
    tarn_task task = group->running
                         ? tarn_object_wait(&group->joiners, group, joiner_new(), tarn_ok().value)
                         : tarn_ready(tarn_ok());
    tarn_mutex_unlock(lock);
    return task;
}

// Takes the lock held, and releases it.
static void cancel_present(tarn_group *group, struct tarn_mutex *lock)
{
    struct tarn_list doomed;
    tarn_list_move(&group->uncancelled, &doomed);
    bool ends = begin_ending(group);
    tarn_mutex_unlock(lock);
    tarn_impl_enter();
    cancel_members(group, &doomed);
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

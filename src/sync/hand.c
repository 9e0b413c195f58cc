#include "sync/hand.h"

#include "base/arith.h"

static size_t index_at(const _Atomic size_t *index)
{
    return atomic_load_explicit(index, memory_order_relaxed);
}

static void set_index(_Atomic size_t *index, size_t value)
{
    atomic_store_explicit(index, value, memory_order_relaxed);
}

bool tarn_hand_has_jobs(const struct tarn_hand *hand)
{
    return index_at(&hand->next) < index_at(&hand->end);
}

bool tarn_hand_stalled(struct tarn_hand *hand)
{
    size_t before = hand->last_seen;
    hand->last_seen = index_at(&hand->next);
    return hand->last_seen == before && tarn_hand_has_jobs(hand);
}

static struct tarn_batch *steal_jobs(struct tarn_hand *victim, struct tarn_batch *into)
{
    size_t next = index_at(&victim->next);
    size_t end = index_at(&victim->end);
    into->count = 0;
    for (size_t i = next; i < end; i++)
        into->jobs[into->count++] = victim->batch->jobs[i];
    set_index(&victim->end, tarn_min(next, end));
    return into;
}

size_t tarn_hand_fill(struct tarn_hand *hand, struct tarn_hand *victim,
                      struct tarn_backlog *backlog)
{
    hand->batch = victim ? steal_jobs(victim, &hand->stolen) : tarn_backlog_take(backlog);
    size_t n = hand->batch ? hand->batch->count : 0;
    set_index(&hand->end, n);
    hand->last_seen = SIZE_MAX;
    return n;
}

static inline struct tarn_whereabouts whereabouts_of(const tarn_job *job)
{
    return (struct tarn_whereabouts){job->object, tarn_impl_slot_at(job->id)};
}

size_t tarn_hand_run(struct tarn_hand *hand)
{
    enum { AHEAD = 6 };
    size_t count = index_at(&hand->end);
    const tarn_job *jobs = count ? hand->batch->jobs : NULL;
    for (size_t i = 1; i < count && i < AHEAD; i++)
        tarn_prefetch_task(whereabouts_of(&jobs[i]));
    size_t i = 0;
    for (; i < count && i < index_at(&hand->end); i++) {
        if (i + AHEAD < count)
            tarn_prefetch_task(whereabouts_of(&jobs[i + AHEAD]));
        set_index(&hand->next, i + 1);
        struct tarn_whereabouts *oldest = &hand->trail[hand->performed++ % TARN_TRAIL];
        struct tarn_trail trail = {*oldest, i < hand->flood ? TARN_FLOOD : hand->traffic};
        *oldest = whereabouts_of(&jobs[i]);
        tarn_job_perform(&jobs[i], trail);
    }
    return i;
}

void tarn_hand_stop(struct tarn_hand *hand)
{
    set_index(&hand->end, 0);
}

void tarn_hand_empty(struct tarn_hand *hand, struct tarn_backlog *backlog)
{
    if (hand->batch && hand->batch != &hand->stolen)
        tarn_backlog_recycle(backlog, hand->batch);
    hand->batch = NULL;
    set_index(&hand->next, 0);
    set_index(&hand->end, 0);
}

#include "task/park.h"

// Reuse shuffles frames in memory, so a walk along a long list would miss the cache at each step,
// one miss after another. So each frame is given a hint: the address of the one HINT_SPAN later,
// in its idle message link. A hint is only ever prefetched, and does no harm once it is wrong.
enum { HINT_SPAN = 16, SCOUT_LEAD = 8 };

static tarn_frame *frame_at(struct tarn_list *link)
{
    return TARN_CONTAINER(link, tarn_frame, place);
}

void tarn_clock_advance(struct tarn_clock *clock)
{
    atomic_store_explicit(&clock->count, tarn_clock_count(clock) + 1, memory_order_release);
    clock->due = clock->parked.next;
}

void tarn_park_note_crowd(struct tarn_clock *clock)
{
    if (++clock->unhinted < HINT_SPAN)
        return;
    clock->unhinted = 0;
    struct tarn_list *later = clock->due->prev;
    struct tarn_list *link = later;
    for (int i = 0; i < 2 * HINT_SPAN && link != &clock->parked; i++, link = link->prev) {
        if (i < HINT_SPAN)
            continue;
        frame_at(link)->core.next = (uintptr_t)frame_at(later);
        later = later->prev;
    }
}

// Fetches what a frame that runs soon will need, and the frame that its hint names. Returns the
// next link.
static inline struct tarn_list *scout_ahead(struct tarn_clock *clock, struct tarn_list *link)
{
    if (link == &clock->parked)
        return link;
    const tarn_frame *frame = frame_at(link);
    tarn_prefetch_at(frame->core.next, 0);
    tarn_prefetch_at(frame->core.next, 64);
    tarn_prefetch_at(frame->core.next, sizeof *frame);
    // One that waits for a tick will most likely do so again, rather than finish.
    if (!(frame->flags.state & TARN_FRAME_TICKING))
        TARN_PREFETCH_(tarn_impl_slot_at(frame->core.id));
    return link->next;
}

TARN_ALWAYS_INLINE_ void run_frames(struct tarn_clock *clock, bool crowded)
{
    const struct tarn_impl_thread_state *thread = tarn_impl_here();
    struct tarn_list *scout = clock->due;
    for (int i = 0; crowded && i < SCOUT_LEAD; i++)
        scout = scout_ahead(clock, scout);
    // Nothing unlinks a frame that is due, but the frame itself.
    for (struct tarn_list *link = clock->due; link != &clock->parked;) {
        tarn_frame *frame = frame_at(link);
        link = link->next;
        if (crowded)
            scout = scout_ahead(clock, scout);
        tarn_frame_set_state(frame, frame->flags.state | TARN_FRAME_RUNNING);
        tarn_function_of(frame)->resume(tarn_ok(), frame);
        clock->due = link;
        if (TARN_UNLIKELY_(thread->ready))
            tarn_impl_drain();
    }
}

void tarn_frames_run(const tarn_loop *loop, struct tarn_clock *clock)
{
    if (loop->waiters >= TARN_MANY_WAITERS)
        run_frames(clock, true);
    else
        run_frames(clock, false);
}

size_t tarn_loop_waiters(const tarn_loop *loop)
{
    size_t waiters = loop->waiters;
    for (const struct tarn_clock *clock = loop->clocks; clock < loop->clocks + TARN_CLOCKS; clock++)
        waiters -= clock->due != &clock->parked &&
                   (frame_at(clock->due)->flags.state & TARN_FRAME_RUNNING);
    return waiters;
}

void tarn_frames_close(tarn_loop *loop, struct tarn_clock *clock)
{
    while (!tarn_list_empty(&clock->parked)) {
        tarn_frame *frame = frame_at(clock->parked.next);
        // The thread has exited from inside it, and its outcome so far was on the stack.
        if (frame->flags.state & TARN_FRAME_RUNNING)
            frame->core.result = tarn_ok();
        tarn_unpark(loop, frame);
        tarn_frame_abandon(frame);
    }
}

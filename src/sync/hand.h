// The batch that a worker has in hand. Whatever it has not begun, another may take over. That needs
// no consent: at worst both try the same job, and one start fails.
#ifndef TARN_SYNC_HAND_H
#define TARN_SYNC_HAND_H

#include "sync/backlog.h"

enum { TARN_TRAIL = 16 };

// Under the workers' lock, but for tarn_hand_run. All zeros is empty.
struct tarn_hand {
    // The jobs at [next, end) are still to do. Its worker advances `next`, and others lower `end`.
    // Relaxed: a stale value only means that a job is tried twice.
    _Atomic size_t next, end;
    struct tarn_batch *batch;
    size_t last_seen; // `next`, when a colleague last looked.
    size_t performed;
    size_t flood;                              // So many of its first jobs are TARN_FLOOD,
    enum tarn_traffic traffic;                 // and the rest this.
    struct tarn_whereabouts trail[TARN_TRAIL]; // The last jobs that it performed.
    struct tarn_batch stolen;
};

bool tarn_hand_has_jobs(const struct tarn_hand *hand);

// Whether it has jobs, and has begun none since this was last asked.
bool tarn_hand_stalled(struct tarn_hand *hand);

// Fills an empty hand from `victim`, or if that is NULL from the backlog. Returns with how many.
size_t tarn_hand_fill(struct tarn_hand *hand, struct tarn_hand *victim,
                      struct tarn_backlog *backlog);

// Without the lock: performs the jobs that are left to it, and returns how many.
size_t tarn_hand_run(struct tarn_hand *hand);

// Ends that run after its present job.
void tarn_hand_stop(struct tarn_hand *hand);

// For after a run.
void tarn_hand_empty(struct tarn_hand *hand, struct tarn_backlog *backlog);

#endif

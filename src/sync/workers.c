// One queue feeds all workers, and each takes a batch at a time, so the lock is seldom contended.
// Whatever a worker has not begun, another may take over. It does so without the first one's
// consent: at worst both try the same job, and one start fails.
//
// One wake-up is in flight at a time. The worker that it reaches passes it on if there is more to
// do, so a burst costs few system calls, and no job waits while a worker could run it.
#include "sync/workers.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/memory.h"
#include "base/mutex.h"
#include "sync/job.h"
#include "sync/ring.h"
#include "task/wait.h"

enum {
    BATCH = 128,
    USUAL_BACKLOG = 1 << 14, // Up to here, how far the workers lag costs no memory.
    MOST_STAND_INS = 256,
    GATHER_NS = 5000,
};

// Under the crew's lock, but for its own progress through the batch.
struct worker {
    // batch[next..end) is still to do. It advances `next`, and others lower `end`. Relaxed: a stale
    // value only means that a job is tried twice.
    _Alignas(TARN_LINE) _Atomic size_t next;
    _Atomic size_t end;
    uint64_t batch[BATCH];
    size_t last_seen;        // `next`, when a colleague last looked.
    _Atomic uint32_t asleep; // Relaxed: it takes the lock when it wakes.
    struct worker *older, *next_sleeper;
    struct tarn_os_thread thread;
    bool orphaned; // Its job forked, and this is the child.
};

static struct crew {
    _Alignas(TARN_LINE) struct tarn_mutex lock;
    bool waking, stopping;
    size_t wanted; // How many may be awake. 0 until they start.
    size_t awake;  // Neither asleep nor blocked.
    struct worker *sleepers;
    struct tarn_value_ring queue;
    size_t head, tail;
    size_t hired, blocked;
    struct worker *newest, *watched;
} crew;

static tarn_value usual_backlog[USUAL_BACKLOG];
static TARN_PER_THREAD_ struct worker *this_worker_;
#define this_worker TARN_MY_(this_worker_)

static size_t queued(void)
{
    return crew.tail - crew.head;
}

static size_t position(_Atomic size_t *index)
{
    return atomic_load_explicit(index, memory_order_relaxed);
}

static bool has_jobs_left(struct worker *worker)
{
    return position(&worker->next) < position(&worker->end);
}

// Lock held, from here to rouse.
static struct worker *colleague_with_jobs(const struct worker *self)
{
    struct worker *worker = crew.newest;
    while (worker && (worker == self || !has_jobs_left(worker)))
        worker = worker->older;
    return worker;
}

// Looks at one worker each time. Without this, a queue that never empties would starve the jobs
// behind a long one.
static struct worker *stalled_colleague(void)
{
    struct worker *worker = crew.watched ? crew.watched : crew.newest;
    if (!worker)
        return NULL;
    crew.watched = worker->older;
    size_t before = worker->last_seen;
    worker->last_seen = position(&worker->next);
    return worker->last_seen == before && has_jobs_left(worker) ? worker : NULL;
}

// Fills a batch that is used up, and returns its size.
static size_t take_batch(struct worker *self)
{
    size_t n = 0;
    struct worker *victim = queued() ? stalled_colleague() : colleague_with_jobs(self);
    if (victim) {
        size_t next = position(&victim->next);
        size_t end = position(&victim->end);
        for (size_t i = next; i < end; i++)
            self->batch[n++] = victim->batch[i];
        atomic_store_explicit(&victim->end, tarn_min(next, end), memory_order_relaxed);
    }
    while (n < BATCH && queued())
        self->batch[n++] = (uint64_t)tarn_ring_at(&crew.queue, crew.head++)->i;
    tarn_ring_fit(&crew.queue, crew.head, crew.tail);
    atomic_store_explicit(&self->next, 0, memory_order_relaxed);
    atomic_store_explicit(&self->end, n, memory_order_relaxed);
    self->last_seen = SIZE_MAX;
    return n;
}

static bool work_waits(const struct worker *self)
{
    return queued() || colleague_with_jobs(self);
}

static bool may_wake(void)
{
    return !crew.waking && crew.sleepers && crew.awake < crew.wanted;
}

static struct worker *pick_sleeper(void)
{
    struct worker *worker = crew.sleepers;
    crew.sleepers = worker->next_sleeper;
    crew.waking = true;
    crew.awake++;
    atomic_store_explicit(&worker->asleep, 0, memory_order_relaxed);
    return worker;
}

// Unlocks, and wakes a worker if `needed`.
static inline void rouse(bool needed)
{
    struct worker *worker = needed ? pick_sleeper() : NULL;
    tarn_mutex_unlock(&crew.lock);
    if (worker)
        tarn_os_wake(&worker->asleep, 1);
}

// The lock is held before and after.
static void sleep_until_picked(struct worker *self)
{
    self->next_sleeper = crew.sleepers;
    crew.sleepers = self;
    crew.awake--;
    atomic_store_explicit(&self->asleep, 1, memory_order_relaxed);
    tarn_mutex_unlock(&crew.lock);
    while (atomic_load_explicit(&self->asleep, memory_order_relaxed))
        tarn_os_wait(&self->asleep, 1, TARN_FOREVER);
    tarn_mutex_lock(&crew.lock);
    crew.waking = false;
}

// Returns its size, or 0 once it is time to stop.
static size_t await_batch(struct worker *self)
{
    size_t n = 0;
    tarn_mutex_lock(&crew.lock);
    while (!crew.stopping && !n) {
        bool surplus = crew.awake > crew.wanted;
        n = surplus ? 0 : take_batch(self);
        if (!n && (surplus || !work_waits(self)))
            sleep_until_picked(self);
    }
    rouse(may_wake() && (n > 1 || work_waits(self)));
    return n;
}

static void run_batch(struct worker *self)
{
    for (size_t i = 0; i < position(&self->end); i++) {
        atomic_store_explicit(&self->next, i + 1, memory_order_relaxed);
        tarn_job_perform(self->batch[i]);
    }
}

static void note_blocking(bool blocked);

static void run_worker(void *arg)
{
    struct worker *self = arg;
    this_worker = self;
    tarn_on_blocking = note_blocking;
    for (size_t n; !self->orphaned && (n = await_batch(self));) {
        run_batch(self);
        // It has caught up with a burst. Going straight back would fight the submitter for the
        // lock, a few jobs at a time.
        if (n > 1 && n < BATCH)
            tarn_pause(GATHER_NS);
    }
    tarn_on_blocking = NULL;
}

// Lock held.
static bool hire(void)
{
    struct worker *worker = TARN_NEW(struct worker);
    if (!worker)
        return false;
    worker->thread = (struct tarn_os_thread){.run = run_worker, .arg = worker};
    if (tarn_os_thread_start(&worker->thread)) {
        TARN_DELETE(struct worker, worker);
        return false;
    }
    worker->older = crew.newest;
    crew.newest = worker;
    crew.hired++;
    crew.awake++;
    return true;
}

// A job in tarn_wait may be waiting for one that is queued, so another worker takes its place.
static void note_blocking(bool blocked)
{
    tarn_mutex_lock(&crew.lock);
    if (blocked) {
        crew.blocked++;
        crew.awake--;
        if (!crew.stopping && crew.hired - crew.blocked < crew.wanted &&
            crew.hired < crew.wanted + MOST_STAND_INS)
            hire();
    } else {
        crew.blocked--;
        crew.awake++;
    }
    rouse(may_wake() && work_waits(NULL));
}

static void disband(void)
{
    for (struct worker *worker; (worker = crew.newest);) {
        crew.newest = worker->older;
        if (worker != this_worker)
            TARN_DELETE(struct worker, worker);
    }
    crew = (struct crew){0};
}

// The queue may be in any state, so it is left behind.
static void workers_after_fork(void)
{
    if (this_worker) {
        this_worker->orphaned = true;
        atomic_store_explicit(&this_worker->end, 0, memory_order_relaxed);
        tarn_on_blocking = NULL;
    }
    disband();
}

// Jobs that start now fail with TARN_CLOSED. That comes first: a running one may wait for them.
static size_t shut_down_workers(void)
{
    struct worker self = {0};
    tarn_mutex_lock(&crew.lock);
    crew.stopping = true;
    while (crew.sleepers)
        tarn_os_wake(&pick_sleeper()->asleep, 1);
    while (work_waits(NULL)) {
        take_batch(&self);
        tarn_mutex_unlock(&crew.lock);
        run_batch(&self);
        tarn_mutex_lock(&crew.lock);
    }
    tarn_mutex_unlock(&crew.lock);
    for (struct worker *worker = crew.newest; worker; worker = worker->older)
        tarn_os_thread_join(&worker->thread);
    disband();
    return 0;
}

// Lock held. It makes do with the threads that it can have.
TARN_COLD static bool start_workers(void)
{
    size_t wanted = tarn_settings_get().workers;
    if (!wanted)
        wanted = tarn_os_processors();
    crew.queue = tarn_ring_in(usual_backlog, USUAL_BACKLOG);
    while (crew.hired < wanted && hire())
        ;
    crew.wanted = crew.hired;
    return crew.wanted;
}

int tarn_workers_submit(uint64_t id)
{
    static const struct tarn_layer layer = {
        .id = TARN_LAYER_WORKERS,
        .fork_child = workers_after_fork,
        .shutdown = shut_down_workers,
    };
    tarn_layer_start(&layer);
    tarn_mutex_lock(&crew.lock);
    int error = 0;
    if (TARN_UNLIKELY_(crew.stopping))
        error = TARN_CLOSED;
    else if (TARN_LIKELY_((crew.wanted || start_workers()) &&
                          tarn_ring_reserve(&crew.queue, crew.head, crew.tail, 1)))
        tarn_ring_at(&crew.queue, crew.tail++)->i = (int64_t)id;
    else
        error = TARN_NO_MEMORY;
    rouse(may_wake());
    return error;
}

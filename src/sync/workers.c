// One queue feeds all workers, and each takes a batch at a time, so the lock is seldom contended.
//
// One wake-up is in flight at a time. The worker that it reaches passes it on if there is more to
// do, so a burst costs few system calls. One worker may watch the queue for a moment before it
// sleeps, and counts as that wake-up.
//
// Waking a worker costs more than hundreds of short jobs. So one that expects to finish all there
// is within SOON_NS becomes the lead, and is left to it. In case it is wrong, a sleeper minds it,
// waking by itself until the lead is overdue or asleep.
#include "sync/workers.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/memory.h"
#include "base/mutex.h"
#include "base/patience.h"
#include "sync/hand.h"
#include "task/loop.h"
#include "task/wait.h"

enum {
    MOST_STAND_INS = 256,

    SOON_NS = 20000,
    NAP_NS = 100000,
    WATCH_NS = 20000,
    GATHER_NS = 600,
    GATHER_LOOKS = 6,
};

_Static_assert((int)SOON_NS < (int)TARN_LINGER_NS,
               "or a loop would sleep just before a lead is done");

struct worker {
    _Alignas(TARN_LINE) struct tarn_hand hand;

    // Its own.
    int64_t now;    // When it last read the clock.
    int64_t job_ns; // What each job of its last batch took, or 0 if that is not known.
    bool orphaned;  // Its job forked, and this is the child.

    // Under the crew's lock.
    _Atomic uint32_t asleep; // Relaxed: it takes the lock when it wakes.
    bool blocked;            // Its job is in tarn_wait.
    struct worker *older, *next_sleeper;
    struct tarn_os_thread thread;
};

// Under its lock.
static struct crew {
    _Alignas(TARN_LINE) struct tarn_mutex lock;
    bool waking, stopping;
    size_t quota; // Jobs that may be queued with nothing else done. Every lock_crew zeroes it.
    struct tarn_backlog backlog;
    size_t wanted; // How many may be awake. 0 until they start.
    size_t processors;
    size_t awake; // Neither asleep nor blocked.
    struct worker *sleepers;
    struct tarn_patience for_any, for_more; // See watch_queue.
    struct worker *lead;
    size_t slack; // The queued jobs that the lead can take on, beyond its batch.
    int64_t due;  // When it should have come back by.
    bool minded;  // A sleeper will notice if it has not.
    size_t hired, blocked;
    struct worker *newest, *watched;
} crew;

// Relaxed: it only saves a call. Not on the line that the workers write.
static atomic_bool crew_registered;

static TARN_PER_THREAD_ struct worker *this_worker_;
#define this_worker TARN_MY_(this_worker_)

static void lock_crew(void)
{
    tarn_mutex_lock(&crew.lock);
    crew.quota = 0;
}

static size_t queued(void)
{
    return tarn_backlog_count(&crew.backlog);
}

// Lock held, from here to rouse.
static struct worker *colleague_with_jobs(const struct worker *self)
{
    struct worker *worker = crew.newest;
    while (worker && (worker == self || !tarn_hand_has_jobs(&worker->hand)))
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
    return tarn_hand_stalled(&worker->hand) ? worker : NULL;
}

// What it waits for may be the very next job, and without that every stand-in could block too.
static struct worker *blocked_colleague(void)
{
    struct worker *worker = crew.blocked ? crew.newest : NULL;
    while (worker && !(worker->blocked && tarn_hand_has_jobs(&worker->hand)))
        worker = worker->older;
    return worker;
}

// Returns its size.
static size_t take_batch(struct worker *self)
{
    struct worker *victim = blocked_colleague();
    if (!victim)
        victim = queued() ? stalled_colleague() : colleague_with_jobs(self);
    return tarn_hand_fill(&self->hand, victim ? &victim->hand : NULL, &crew.backlog);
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

static bool lead_copes(void)
{
    return crew.lead && queued() <= crew.slack;
}

// For when there are jobs that no worker has begun.
static bool help_wanted(void)
{
    return may_wake() && !(crew.minded && lead_copes());
}

// For a worker that has just taken `n` jobs.
static void offer_to_lead(struct worker *self, size_t n)
{
    size_t most = TARN_OS_NAPS_BRIEFLY && self->job_ns ? (size_t)(SOON_NS / self->job_ns) : 0;
    crew.lead = n < most ? self : NULL;
    crew.slack = tarn_excess(most, n);
    if (crew.lead)
        crew.due = self->now + 2 * (int64_t)SOON_NS;
}

// For a worker that has just taken `n` jobs, and is one of `busy`.
static void judge_traffic(struct worker *self, size_t n, size_t busy)
{
    bool dense = !crew.lead && self->job_ns && busy >= crew.processors;
    self->hand.traffic = dense ? TARN_DENSE : TARN_LIGHT;
    self->hand.flood = 0;
    if (dense && self->job_ns <= 2 * (int64_t)TARN_DOZE_NS)
        self->hand.flood =
            tarn_excess(n + queued(), busy * (size_t)(TARN_LONGEST_DOZE_NS / self->job_ns));
}

static void step_down(const struct worker *self)
{
    if (crew.lead == self)
        crew.lead = NULL;
}

static bool is_asleep(struct worker *worker)
{
    return atomic_load_explicit(&worker->asleep, memory_order_relaxed);
}

// The lock is held before and after, from here to await_batch.
static void mind_the_lead(struct worker *self)
{
    crew.minded = true;
    while (self->now <= crew.due && is_asleep(self)) {
        tarn_mutex_unlock(&crew.lock);
        tarn_os_wait(&self->asleep, 1, NAP_NS);
        self->now = tarn_os_now();
        lock_crew();
    }
    crew.minded = false;
}

static void sleep_until_picked(struct worker *self)
{
    int64_t since = self->now;
    self->next_sleeper = crew.sleepers;
    crew.sleepers = self;
    crew.awake--;
    atomic_store_explicit(&self->asleep, 1, memory_order_relaxed);
    step_down(self);
    if (!crew.minded)
        mind_the_lead(self);
    rouse(help_wanted() && work_waits(NULL));
    while (is_asleep(self))
        tarn_os_wait(&self->asleep, 1, TARN_FOREVER);
    self->now = tarn_os_now();
    // A new burst may be of quite other jobs.
    if (self->now - since > NAP_NS)
        self->job_ns = 0;
    lock_crew();
    crew.waking = false;
}

// Waits while a burst goes on, for up to a batch of it. Returns the time.
static int64_t gather(size_t seen)
{
    for (int look = 0; look < GATHER_LOOKS && seen < TARN_BATCH; look++) {
        size_t before = seen;
        tarn_pause(GATHER_NS);
        seen = queued();
        if (seen <= before)
            break;
    }
    return tarn_os_now();
}

// With no job queued, this saves a sleep and its wake-up. With a few, it keeps the worker from
// treading on the submitter's heels, where each takes the lines that the other is about to use.
static void watch_queue(struct worker *self, struct tarn_patience *patience)
{
    if (crew.waking || !tarn_patience_allows(patience))
        return;
    size_t seen = queued();
    crew.waking = true;
    tarn_mutex_unlock(&crew.lock);
    self->now = seen ? gather(seen) : tarn_watch(&crew.backlog.count, 0, WATCH_NS);
    lock_crew();
    crew.waking = false;
    tarn_patience_learn(patience, queued() > seen);
}

static bool is_surplus(const struct worker *self)
{
    return crew.awake > crew.wanted || (crew.lead != self && lead_copes() && self->now <= crew.due);
}

// Returns its size, or 0 once it is time to stop.
static size_t await_batch(struct worker *self)
{
    size_t n = 0;
    lock_crew();
    tarn_hand_empty(&self->hand, &crew.backlog);
    while (!crew.stopping && !n) {
        if (!is_surplus(self) && !work_waits(self))
            watch_queue(self, &crew.for_any);
        if (!is_surplus(self) && queued() && queued() < TARN_BATCH / 2)
            watch_queue(self, &crew.for_more);
        if (crew.stopping)
            break;
        if (is_surplus(self) || !work_waits(self))
            sleep_until_picked(self);
        else
            n = take_batch(self);
    }
    offer_to_lead(self, n);
    bool helped = help_wanted() && (n > 1 || work_waits(self));
    judge_traffic(self, n, crew.awake + helped);
    rouse(helped);
    return n;
}

static void note_blocking(bool blocked);

static void run_worker(void *arg)
{
    struct worker *self = arg;
    this_worker = self;
    tarn_on_blocking = note_blocking;
    self->now = tarn_os_now();
    while (!self->orphaned && await_batch(self)) {
        int64_t start = self->now;
        size_t ran = tarn_hand_run(&self->hand);
        self->now = tarn_os_now();
        self->job_ns = ran ? (self->now - start) / (int64_t)ran + 1 : 0;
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
    lock_crew();
    this_worker->blocked = blocked;
    if (blocked) {
        step_down(this_worker);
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
    atomic_store_explicit(&crew_registered, false, memory_order_relaxed);
}

// The queue may be in any state, so it is left behind.
static void workers_after_fork(void)
{
    if (this_worker) {
        this_worker->orphaned = true;
        tarn_hand_stop(&this_worker->hand);
        tarn_on_blocking = NULL;
    }
    disband();
}

// Jobs that start now fail with TARN_CLOSED. That comes first: a running one may wait for them.
static size_t shut_down_workers(void)
{
    struct worker self = {0};
    lock_crew();
    crew.stopping = true;
    while (crew.sleepers)
        tarn_os_wake(&pick_sleeper()->asleep, 1);
    while (work_waits(NULL)) {
        take_batch(&self);
        tarn_mutex_unlock(&crew.lock);
        tarn_hand_run(&self.hand);
        lock_crew();
        tarn_hand_empty(&self.hand, &crew.backlog);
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
    crew.processors = tarn_os_processors();
    if (!wanted)
        wanted = crew.processors;
    while (crew.hired < wanted && hire())
        ;
    crew.wanted = crew.hired;
    return crew.wanted;
}

TARN_NOINLINE_ static int submit_slow(uint64_t id, void *object, tarn_job_function *fn, void *arg,
                                      bool locked)
{
    static const struct tarn_layer layer = {
        .id = TARN_LAYER_WORKERS,
        .fork_child = workers_after_fork,
        .shutdown = shut_down_workers,
    };
    if (!locked) {
        tarn_layer_start(&layer);
        atomic_store_explicit(&crew_registered, true, memory_order_relaxed);
        lock_crew();
    }
    int error = 0;
    if (crew.stopping) {
        error = TARN_CLOSED;
    } else if ((crew.wanted || start_workers()) &&
               (tarn_backlog_room(&crew.backlog) || tarn_backlog_extend(&crew.backlog))) {
        tarn_backlog_add(&crew.backlog, (tarn_job){id, object, fn, arg});
        crew.quota = tarn_backlog_room(&crew.backlog);
        if (may_wake() && !help_wanted())
            crew.quota = tarn_min(crew.quota, crew.slack - queued());
    } else {
        error = TARN_NO_MEMORY;
    }
    rouse(help_wanted());
    return error;
}

int tarn_workers_submit(uint64_t id, void *object, tarn_job_function *fn, void *arg)
{
    bool locked =
        atomic_load_explicit(&crew_registered, memory_order_relaxed) && tarn_mutex_try(&crew.lock);
    if (TARN_UNLIKELY_(!locked || !crew.quota))
        return submit_slow(id, object, fn, arg, locked);
    crew.quota--;
    tarn_backlog_add(&crew.backlog, (tarn_job){id, object, fn, arg});
    tarn_mutex_unlock(&crew.lock);
    return 0;
}

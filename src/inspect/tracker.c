// The tracker: a thread that ages the tasks, and serves snapshots to one viewer at a time.
//
// A viewer connects and sends one byte, '0' plus a tarn_format. The answer is the text and a NUL.
// No other thread ever waits for a viewer, and this one waits with no lock held.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/os_endpoint.h"
#include "base/parse.h"
#include "base/report.h"
#include "base/settings.h"
#include "base/text.h"
#include "inspect/history.h"
#include "inspect/scan.h"
#include "inspect/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SCAN_INTERVAL TARN_MS(500)
#define PATIENCE TARN_SECONDS(1)        // With a viewer that sends or takes nothing,
#define LONGEST_ANSWER TARN_SECONDS(60) // and with one that is merely slow.
#define LONGEST_REST TARN_SECONDS(2)
#define REST_AFTER_ERROR TARN_MS(10)

// For each unit of time at work it rests this many, which bounds its share of a processor.
enum { REST_FACTOR = 20 };

// Each start has its own, so a stop can join one while another runs. Descriptors are opened and
// closed under the control lock, so that the child of a fork knows which to close.
struct tracker {
    struct tarn_os_thread thread;
    int place, listener, stop, viewer; // Negative unless open.
    struct tracker *older;

    // The thread's own.
    struct tarn_scan scan;
    int64_t answer_due;
};

// Under the control lock.
static struct tracker *the_tracker;
static struct tracker *stopping;

static bool send_to_viewer(const char *bytes, size_t n, void *ctx)
{
    const struct tracker *tracker = ctx;
    int64_t deadline = tarn_sooner(tracker->answer_due, tarn_os_now() + PATIENCE);
    return !tarn_os_send(tracker->viewer, bytes, n, tracker->stop, deadline);
}

// Returns how long to rest.
static int64_t answer(struct tracker *tracker)
{
    char request;
    if (tarn_os_receive(tracker->viewer, &request, &(size_t){1}, tracker->stop,
                        tarn_os_now() + PATIENCE) ||
        !tarn_format_check((tarn_format)(request - '0')))
        return 0;
    int64_t start = tarn_os_now();
    tarn_snapshot *snapshot = tarn_snapshot_take();
    int64_t took = tarn_os_now() - start;
    tracker->answer_due = start + took + LONGEST_ANSWER;
    if (snapshot &&
        tarn_snapshot_emit(snapshot, (tarn_format)(request - '0'), send_to_viewer, tracker))
        send_to_viewer("", 1, tracker);
    tarn_snapshot_free(snapshot);
    return tarn_sooner(took * REST_FACTOR, LONGEST_REST);
}

// Returns how long to rest.
static int64_t serve_one(struct tracker *tracker)
{
    tarn_lock();
    tracker->viewer = tarn_os_accept(tracker->listener);
    tarn_unlock();
    // Out of descriptors, the listener stays readable.
    int64_t rest = tracker->viewer < 0 ? REST_AFTER_ERROR : answer(tracker);
    tarn_lock();
    tarn_os_close(tracker->viewer);
    tracker->viewer = -1;
    tarn_unlock();
    return rest;
}

static void run_tracker(void *arg)
{
    struct tracker *tracker = arg;
    int64_t scan_due = 0;
    int64_t rested = 0;
    for (int error = 0; !error || error == ETIMEDOUT;) {
        int64_t now = tarn_os_now();
        if (now >= scan_due) {
            // Without memory, ages start at the next one.
            (void)tarn_scan(&tracker->scan);
            scan_due = now + SCAN_INTERVAL + (tarn_os_now() - now) * REST_FACTOR;
        }
        if (now < rested) {
            error = tarn_os_await_readable(-1, tracker->stop, tarn_sooner(rested, scan_due));
        } else if (!(error = tarn_os_await_readable(tracker->listener, tracker->stop, scan_due))) {
            int64_t rest = serve_one(tracker);
            rested = tarn_os_now() + rest;
        }
    }
    tarn_set_free(&tracker->scan.loops);
}

// Control lock held.
static void free_tracker(struct tracker *tracker)
{
    tarn_os_close(tracker->viewer);
    tarn_os_close(tracker->stop);
    tarn_os_close(tracker->listener);
    tarn_os_close(tracker->place);
    TARN_DELETE(struct tracker, tracker);
}

void tarn_tracker_stop(void)
{
    tarn_lock();
    struct tracker *tracker = the_tracker;
    if (tracker) {
        the_tracker = NULL;
        tracker->older = stopping;
        stopping = tracker;
        tarn_os_unlisten(tracker->place);
        tarn_os_flag_raise(tracker->stop);
        tarn_history_stop();
    }
    tarn_unlock();
    if (!tracker)
        return;
    tarn_os_thread_join(&tracker->thread);
    tarn_lock();
    struct tracker **link = &stopping;
    while (*link != tracker)
        link = &(*link)->older;
    *link = tracker->older;
    free_tracker(tracker);
    tarn_unlock();
}

// The endpoint stays the parent's.
static void tracker_after_fork(void)
{
    if (the_tracker)
        free_tracker(the_tracker);
    the_tracker = NULL;
    for (struct tracker *tracker; (tracker = stopping); free_tracker(tracker))
        stopping = tracker->older;
    tarn_history_stop();
}

static size_t shut_down_tracker(void)
{
    tarn_tracker_stop();
    return 0;
}

// Returns 0 or an errno, and the last directory that it tried.
static int open_endpoint(struct tracker *tracker, char *path)
{
    for (size_t i = 0; i < TARN_OS_PLACES && tracker->place < 0; i++)
        tracker->place = tarn_os_place_open(i, true, path);
    if (tracker->place < 0)
        return -tracker->place;
    tarn_os_place_sweep(tracker->place, NULL, NULL);
    if ((tracker->stop = tarn_os_flag()) < 0)
        return -tracker->stop;
    tracker->listener = tarn_os_listen(tracker->place);
    return tracker->listener < 0 ? -tracker->listener : 0;
}

// Control lock held.
static bool launch_tracker(void)
{
    struct tracker *tracker = tarn_history_start() ? TARN_NEW(struct tracker) : NULL;
    if (!tracker)
        return tarn_error(ENOMEM, "no memory for the tracker");
    *tracker = (struct tracker){.thread = {.run = run_tracker, .arg = tracker},
                                .place = -1,
                                .listener = -1,
                                .stop = -1,
                                .viewer = -1,
                                .scan.loops = TARN_SET_OF(struct tarn_scanned_loop)};
    char path[TARN_OS_PATH];
    int error = open_endpoint(tracker, path);
    if (!error && (error = tarn_os_thread_start(&tracker->thread)))
        tarn_os_unlisten(tracker->place);
    if (!error) {
        the_tracker = tracker;
        return true;
    }
    bool placed = tracker->place >= 0;
    free_tracker(tracker);
    if (!placed && error == ENOSYS)
        return tarn_error(ENOSYS, "the tracker runs only on Linux");
    // NOLINTNEXTLINE(concurrency-mt-unsafe): every libc that tarn runs on makes it safe.
    const char *reason = strerror(error);
    return tarn_error(error, "the tracker %s %s: %s",
                      placed ? "cannot listen in" : "needs a directory for this user alone at",
                      TARN_PRINTABLE(path), reason);
}

bool tarn_tracker_start(void)
{
    static const struct tarn_layer layer = {
        .id = TARN_LAYER_TRACKER,
        .fork_child = tracker_after_fork,
        .shutdown = shut_down_tracker,
    };
    if (tarn_os_elevated())
        return tarn_error(EPERM, "the tracker does not run in a setuid program");
    tarn_barrier_prepare();
    tarn_layer_start(&layer);
    tarn_lock();
    bool started = the_tracker || launch_tracker();
    int error = errno;
    if (!started)
        tarn_history_stop();
    tarn_unlock();
    errno = error;
    return started;
}

void tarn_first_use(void)
{
    const char *text = getenv("TARN_TRACKER"); // NOLINT(concurrency-mt-unsafe): only read
    if (!text || tarn_parse_blank(text) || tarn_os_elevated())
        return;
    int saved = errno;
    bool wanted = false;
    if (!tarn_parse_switch(text, &wanted))
        (void)fprintf(stderr, "tarn: TARN_TRACKER is \"%s\", but must be on or off; it stays off\n",
                      TARN_PRINTABLE(text));
    if (wanted && !tarn_tracker_start())
        (void)fprintf(stderr, "tarn: %s\n", tarn_last_error());
    errno = saved;
}

// The thread that trims for programs without a loop.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/report.h"
#include "base/settings.h"

#include <errno.h>
#include <tarn/pool.h>

// Under the control lock. Each start has its own, so a stop can join one while another runs.
struct trimmer {
    struct tarn_os_thread thread;
    int64_t interval;
    _Atomic uint32_t changes; // Relaxed: only slept on.
};

static struct trimmer *the_trimmer;
static TARN_PER_THREAD_ bool on_trimmer_;
#define on_trimmer TARN_MY_(on_trimmer_)

static void run_trimmer(void *arg)
{
    struct trimmer *trimmer = arg;
    on_trimmer = true;
    for (int64_t last = tarn_os_now();;) {
        int64_t usual = tarn_settings_get().trim_interval;
        tarn_lock();
        bool stopped = the_trimmer != trimmer;
        int64_t due = tarn_later(last, trimmer->interval ? trimmer->interval : usual);
        uint32_t seen = atomic_load_explicit(&trimmer->changes, memory_order_relaxed);
        tarn_unlock();
        if (stopped)
            return;
        int64_t now = tarn_os_now();
        if (now < due) {
            tarn_os_wait(&trimmer->changes, seen, due - now);
        } else {
            tarn_trim_all();
            last = tarn_os_now();
        }
    }
}

static void notify(struct trimmer *trimmer)
{
    atomic_fetch_add_explicit(&trimmer->changes, 1, memory_order_relaxed);
    tarn_os_wake(&trimmer->changes, 1);
}

void tarn_trimmer_stop(void)
{
    if (on_trimmer) {
        tarn_report_misuse(TARN_MISUSE_BAD_CALL, "trimmer",
                           "it cannot be stopped by a callback that it runs");
        return;
    }
    tarn_lock();
    struct trimmer *trimmer = the_trimmer;
    the_trimmer = NULL;
    if (trimmer)
        notify(trimmer);
    tarn_unlock();
    if (trimmer)
        tarn_os_thread_join(&trimmer->thread);
    TARN_DELETE(struct trimmer, trimmer);
}

static void trimmer_after_fork(void)
{
    if (on_trimmer)
        return;
    TARN_DELETE(struct trimmer, the_trimmer);
    the_trimmer = NULL;
}

static size_t shut_down_trimmer(void)
{
    tarn_trimmer_stop();
    return 0;
}

// Returns 0 or an errno. Control lock held.
static int launch_trimmer(void)
{
    struct trimmer *trimmer = TARN_NEW(struct trimmer);
    if (!trimmer)
        return ENOMEM;
    trimmer->thread = (struct tarn_os_thread){.run = run_trimmer, .arg = trimmer};
    int error = tarn_os_thread_start(&trimmer->thread);
    if (error)
        TARN_DELETE(struct trimmer, trimmer);
    else
        the_trimmer = trimmer;
    return error;
}

bool tarn_trimmer_start(int64_t interval)
{
    static const struct tarn_layer layer = {
        .id = TARN_LAYER_TRIMMER,
        .fork_child = trimmer_after_fork,
        .shutdown = shut_down_trimmer,
    };
    if (interval < 0)
        return tarn_error(EINVAL, "the trimmer's interval is negative");
    tarn_barrier_prepare();
    tarn_layer_start(&layer);
    tarn_lock();
    int error = the_trimmer ? 0 : launch_trimmer();
    if (the_trimmer) {
        the_trimmer->interval = interval;
        notify(the_trimmer);
    }
    tarn_unlock();
    return !error || tarn_error(error, "the trimmer's thread could not start");
}

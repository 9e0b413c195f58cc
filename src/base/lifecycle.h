// Thread exit, fork and shutdown. Each layer registers when it is first used, so that a program
// links only the layers that it calls, and their hooks run last layer first.
#ifndef TARN_BASE_LIFECYCLE_H
#define TARN_BASE_LIFECYCLE_H

#include <stdatomic.h>
#include <tarn/config.h>

enum tarn_layer_id {
    TARN_LAYER_SLOTS, // Tasks' slots, which have to outlive their pools.
    TARN_LAYER_POOL,
    TARN_LAYER_LENDERS, // Tasks give items back as they shut down.
    TARN_LAYER_TASK,
    TARN_LAYER_QUEUES,
    TARN_LAYER_WORKERS,
    TARN_LAYER_TRIMMER,
    TARN_LAYER_TRACKER, // Last, so that it stops before anything that it reads is freed.
    TARN_LAYER_COUNT
};

// Any hook may be NULL.
struct tarn_layer {
    enum tarn_layer_id id;
    void (*thread_exit)(void);        // No lock held.
    void (*fork_child)(void);         // Control lock held; this is the only thread.
    bool (*busy)(void);               // Whether this thread is where a shutdown must be refused.
    size_t (*shutdown)(void);         // No lock held. Returns how many things it had to leave.
    const struct tarn_survey *survey; // How a snapshot sees its tasks.
};

// The control lock.
void tarn_lock(void);
void tarn_unlock(void);

// Registers `layer`, and keeps the library loaded until shutdown. No lock held.
void tarn_layer_start(const struct tarn_layer *layer);

// The one call from a layer to a later one. It runs, with no lock held, when the first layer
// registers, and again after a shutdown that left nothing. src/inspect/tracker.c defines it, so
// that even a static link that never names the tracker obeys TARN_TRACKER.
void tarn_first_use(void);

// The layer that has registered as `id`, or else one without hooks.
const struct tarn_layer *tarn_layer_at(size_t id);

// Has the layers' thread_exit hooks run for this thread. False if it is already exiting, or the
// system is out of keys or memory. Control lock held.
bool tarn_thread_watch(void);

// Set while the shutdown hooks run. Relaxed: it carries nothing else.
extern atomic_bool tarn_in_shutdown;

static inline bool tarn_shutting_down(void)
{
    return atomic_load_explicit(&tarn_in_shutdown, memory_order_relaxed);
}

// Whether the thread_exit hooks have begun on this thread.
extern TARN_PER_THREAD_ bool tarn_thread_exiting_;
#define tarn_thread_exiting TARN_MY_(tarn_thread_exiting_)

// How deep in users' callbacks this thread is. Its address also identifies the thread.
extern TARN_PER_THREAD_ unsigned tarn_callback_depth_;
#define tarn_callback_depth TARN_MY_(tarn_callback_depth_)

static inline void tarn_callback_begin(void)
{
    tarn_callback_depth++;
}

static inline void tarn_callback_end(void)
{
    tarn_callback_depth--;
}

static inline const void *tarn_this_thread(void)
{
    return &tarn_callback_depth;
}

#endif

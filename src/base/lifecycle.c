#include "base/lifecycle.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/report.h"

#include <errno.h>

TARN_PER_THREAD_ unsigned tarn_callback_depth_;
TARN_PER_THREAD_ bool tarn_thread_exiting_;
atomic_bool tarn_in_shutdown;

// Relaxed: each points at a constant.
static const struct tarn_layer *_Atomic layers[TARN_LAYER_COUNT];

// Exit hooks and threads run the library's code, which may be part of a plugin. Under the lock.
static struct {
    bool taken;
    void *hold;
} own_module;

const struct tarn_layer *tarn_layer_at(size_t id)
{
    static const struct tarn_layer unused;
    const struct tarn_layer *layer = atomic_load_explicit(&layers[id], memory_order_relaxed);
    return layer ? layer : &unused;
}

static void run_fork_hooks(void)
{
    for (size_t id = TARN_LAYER_COUNT; id--;) {
        const struct tarn_layer *layer = tarn_layer_at(id);
        if (layer->fork_child)
            layer->fork_child();
    }
}

static void run_exit_hooks(void)
{
    tarn_thread_exiting = true;
    for (size_t id = TARN_LAYER_COUNT; id--;) {
        const struct tarn_layer *layer = tarn_layer_at(id);
        if (layer->thread_exit)
            layer->thread_exit();
    }
}

void tarn_lock(void)
{
    tarn_os_watch_fork(run_fork_hooks);
    tarn_os_lock();
}

void tarn_unlock(void)
{
    tarn_os_unlock();
}

void tarn_layer_start(const struct tarn_layer *layer)
{
    if (tarn_layer_at(layer->id) == layer)
        return;
    void *hold = tarn_os_module_hold(layers);
    tarn_lock();
    atomic_store_explicit(&layers[layer->id], layer, memory_order_relaxed);
    bool first = !own_module.taken;
    if (first) {
        own_module.taken = true;
        own_module.hold = hold;
        hold = NULL;
    }
    tarn_unlock();
    tarn_os_module_drop(hold);
    if (first)
        tarn_first_use();
}

bool tarn_thread_watch(void)
{
    return !tarn_thread_exiting && tarn_os_watch_exit(run_exit_hooks);
}

static bool inside_library(void)
{
    for (size_t id = 0; id < TARN_LAYER_COUNT; id++) {
        const struct tarn_layer *layer = tarn_layer_at(id);
        if (layer->busy && layer->busy())
            return true;
    }
    return tarn_callback_depth != 0;
}

size_t tarn_shutdown(void)
{
    if (inside_library()) {
        tarn_error(EBUSY, "tarn_shutdown cannot run inside a callback or a task");
        return SIZE_MAX;
    }
    size_t left = 0;
    atomic_store_explicit(&tarn_in_shutdown, true, memory_order_relaxed);
    for (size_t id = TARN_LAYER_COUNT; id--;) {
        const struct tarn_layer *layer = tarn_layer_at(id);
        if (layer->shutdown)
            left += layer->shutdown();
    }
    atomic_store_explicit(&tarn_in_shutdown, false, memory_order_relaxed);
    left += tarn_loans();
    if (left)
        return left;

    tarn_lock();
    tarn_os_unwatch_exits();
    for (size_t id = 0; id < TARN_LAYER_COUNT; id++)
        atomic_store_explicit(&layers[id], NULL, memory_order_relaxed);
    void *hold = own_module.hold;
    own_module.hold = NULL;
    own_module.taken = false;
    tarn_unlock();
    tarn_memory_forget();
    tarn_os_module_drop(hold);
    return 0;
}

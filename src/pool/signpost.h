// Each thread's seat, by a hash of its thread pointer. In a shared library, reading a thread-local
// is a call that costs as much as a hit, so the exported functions look here instead. A thread
// whose place is taken reads seat 0, misses, and finds its cache on the slow path.
#ifndef TARN_POOL_SIGNPOST_H
#define TARN_POOL_SIGNPOST_H

#include "base/arith.h"
#include "base/os.h"

enum { TARN_SIGNPOST_BITS = 10 };

// Written under the control lock.
struct tarn_signpost {
    _Atomic uintptr_t thread; // Relaxed: only the thread that wrote it can match it.
    size_t seat;
};

extern struct tarn_signpost tarn_signposts[1 << TARN_SIGNPOST_BITS];

static inline struct tarn_signpost *tarn_signpost_of(uintptr_t thread)
{
    return &tarn_signposts[(uint64_t)thread * TARN_SCATTER >> (64 - TARN_SIGNPOST_BITS)];
}

// This thread's seat, or 0.
static inline size_t tarn_signposted_seat(void)
{
    uintptr_t thread = tarn_os_thread_pointer();
    struct tarn_signpost *post = tarn_signpost_of(thread);
    return TARN_LIKELY_(atomic_load_explicit(&post->thread, memory_order_relaxed) == thread)
               ? post->seat
               : 0;
}

#endif

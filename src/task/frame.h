// Async functions' frames. Only a frame's own thread touches it, apart from its core.
#ifndef TARN_TASK_FRAME_H
#define TARN_TASK_FRAME_H

#include "task/loop.h"

#include <tarn/async.h>

typedef struct tarn_impl_frame tarn_frame;

static inline tarn_frame *tarn_frame_of(tarn_core *core)
{
    return (tarn_frame *)(void *)core;
}

static inline struct tarn_impl_function *tarn_function_of(const tarn_frame *frame)
{
    return (struct tarn_impl_function *)(void *)frame->core.kind;
}

static inline void tarn_frame_set_state(tarn_frame *frame, unsigned state)
{
    TARN_SHOW(frame->flags.state, (uint8_t)state);
}

// Reports a mistake in a function's body.
void tarn_frame_report(const tarn_frame *frame, int line, const char *mistake);

// Fails a function whose thread has exited, without running it. It must not be parked.
void tarn_frame_abandon(tarn_frame *frame);

#endif

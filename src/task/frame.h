// Async functions' frames. Only a frame's own thread touches it, apart from its core.
#ifndef TARN_TASK_FRAME_H
#define TARN_TASK_FRAME_H

#include "task/loop.h"

#include <tarn/async.h>

// Moves a counting clock on, and sets aside the frames that were waiting for that, as `*due`.
void tarn_clock_advance(struct tarn_clock *clock, struct tarn_list *due);

// Resumes those frames.
void tarn_frames_run(tarn_loop *loop, struct tarn_list *due);

// Fails a function whose thread has exited, without running it.
void tarn_frame_abandon(struct tarn_impl_frame *frame);

// Abandons all that are parked on `clock`.
void tarn_frames_close(tarn_loop *loop, struct tarn_clock *clock);

#endif

// What tarn_wait tells the layers above it.
#ifndef TARN_TASK_WAIT_H
#define TARN_TASK_WAIT_H

#include <tarn/task.h>

// If set, it is called before and after this thread waits for a task that has not finished.
extern TARN_PER_THREAD_ void (*tarn_on_blocking_)(bool blocked);
#define tarn_on_blocking TARN_MY_(tarn_on_blocking_)

#endif

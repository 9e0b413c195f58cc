// Closing a loop, and the task layer's part in a shutdown.
#ifndef TARN_TASK_CLOSE_H
#define TARN_TASK_CLOSE_H

#include <stddef.h>

// Closes this thread's loop, and reports every task that is left. Returns 0: their pools count
// them.
size_t tarn_tasks_shutdown(void);

#endif

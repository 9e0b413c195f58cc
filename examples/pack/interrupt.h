// Ctrl-C as a promise. A signal handler may not call tarn, so a thread waits for the signal.
#ifndef PACK_INTERRUPT_H
#define PACK_INTERRUPT_H

#include <pthread.h>
#include <signal.h>
#include <tarn/task.h>

struct interrupt {
    tarn_promise pressed; // Fails with EINTR at Ctrl-C. The caller consumes its task.
    sigset_t signals;
    pthread_t thread;
};

// Call it before other threads start, so that they block the signal too. Returns 0 or an errno.
int interrupt_start(struct interrupt *interrupt);

// Ends the thread, once the promise's task has ended.
void interrupt_stop(struct interrupt *interrupt);

#endif

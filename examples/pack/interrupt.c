#include "interrupt.h"

#include <errno.h>

static void *await_signal(void *arg)
{
    struct interrupt *interrupt = arg;
    int number;
    sigwait(&interrupt->signals, &number);
    tarn_promise_complete(interrupt->pressed, tarn_fail(EINTR)); // Harmless if it comes too late.
    return NULL;
}

int interrupt_start(struct interrupt *interrupt)
{
    sigemptyset(&interrupt->signals);
    sigaddset(&interrupt->signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt->signals, NULL);
    interrupt->pressed = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    int error = pthread_create(&interrupt->thread, NULL, await_signal, interrupt);
    if (error) {
        tarn_cancel(tarn_promise_task(interrupt->pressed));
        tarn_forget(tarn_promise_task(interrupt->pressed));
    }
    return error;
}

void interrupt_stop(struct interrupt *interrupt)
{
    pthread_kill(interrupt->thread, SIGINT);
    pthread_join(interrupt->thread, NULL);
    pthread_sigmask(SIG_UNBLOCK, &interrupt->signals, NULL);
}

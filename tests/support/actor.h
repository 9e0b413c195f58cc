// Threads that a test directs step by step.
#ifndef TESTS_SUPPORT_ACTOR_H
#define TESTS_SUPPORT_ACTOR_H

#include <pthread.h>
#include <stdbool.h>

typedef void actor_step(void *ctx);

// A thread that runs the steps it is given, and sleeps between them.
typedef struct actor actor;

actor *actor_start(void);
void actor_begin(actor *self, actor_step *step, void *ctx); // Returns at once.
void actor_wait(actor *self);                               // For the step that was begun.
void actor_run(actor *self, actor_step *step, void *ctx);   // Begins, and waits.
void actor_stop(actor *self); // Waits for the step, and then for the thread's exit.

// Runs one step on a thread of its own, which has exited on return.
void on_new_thread(actor_step *step, void *ctx);

// Holds threads until it opens, and stays open.
typedef struct {
    bool open;
} gate;

void gate_open(gate *self);
void gate_await(gate *self);

void sleep_ms(int ms);

// Waits for something that another thread will bring about. The limit only stops a hang.
#define CHECK_SOON(test)                          \
    for (int waited_ = 0; !(test); waited_++) {   \
        CHECK(waited_ < 30000 && "soon: " #test); \
        sleep_ms(1);                              \
    }

#endif

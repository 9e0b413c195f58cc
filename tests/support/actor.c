#define CHECK_NO_MAIN
#include "support/actor.h"
#include "check.h"
#include <time.h>

struct actor {
    pthread_t thread;
    pthread_mutex_t lock; // Guards the rest.
    pthread_cond_t changed;
    actor_step *step; // NULL between steps.
    void *ctx;
    bool stopping;
};

static void *serve(void *argument)
{
    actor *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (!self->step) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        self->step(self->ctx);
        pthread_mutex_lock(&self->lock);
        self->step = NULL;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

actor *actor_start(void)
{
    actor *self = calloc(1, sizeof *self);
    CHECK(self);
    CHECK_EQ(pthread_mutex_init(&self->lock, NULL), 0);
    CHECK_EQ(pthread_cond_init(&self->changed, NULL), 0);
    CHECK_EQ(pthread_create(&self->thread, NULL, serve, self), 0);
    return self;
}

void actor_wait(actor *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->step)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

void actor_begin(actor *self, actor_step *step, void *ctx)
{
    actor_wait(self);
    pthread_mutex_lock(&self->lock);
    self->step = step;
    self->ctx = ctx;
    self->stopping = !step;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void actor_run(actor *self, actor_step *step, void *ctx)
{
    actor_begin(self, step, ctx);
    actor_wait(self);
}

void actor_stop(actor *self)
{
    actor_begin(self, NULL, NULL);
    CHECK_EQ(pthread_join(self->thread, NULL), 0);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

void on_new_thread(actor_step *step, void *ctx)
{
    actor *thread = actor_start();
    actor_begin(thread, step, ctx);
    actor_stop(thread);
}

static pthread_mutex_t gates_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t gate_opened = PTHREAD_COND_INITIALIZER;

void gate_open(gate *self)
{
    pthread_mutex_lock(&gates_lock);
    self->open = true;
    pthread_cond_broadcast(&gate_opened);
    pthread_mutex_unlock(&gates_lock);
}

void gate_await(gate *self)
{
    pthread_mutex_lock(&gates_lock);
    while (!self->open)
        pthread_cond_wait(&gate_opened, &gates_lock);
    pthread_mutex_unlock(&gates_lock);
}

void sleep_ms(int ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

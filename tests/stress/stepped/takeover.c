// A thread exits, and one that never polls takes its loop over, at each instruction in turn of a
// call that sends that loop a message. The task must end all the same, and keep no object.
#include "check.h"
#include "stepper.h"
#include "support/tasks.h"

enum message { CANCEL_HOOKED, CANCEL_TIMER, CANCEL_FUNCTION, AWAIT_TICK, CALL, MESSAGES };

typedef struct {
    enum message message;
    actor *owner, *heir;
    tarn_loop_id loop;
    tarn_task task;
    size_t steps_left;
} scene;

static void prepare(void *ctx)
{
    static counter hooks;
    scene *self = ctx;
    self->loop = tarn_loop_current();
    if (self->message == CANCEL_HOOKED) {
        pledge made = pledge_make();
        CHECK(tarn_promise_on_cancel(made.promise, count_call, &hooks));
        self->task = made.task;
    } else if (self->message == CANCEL_TIMER) {
        self->task = tarn_delay(TARN_FOREVER);
    } else if (self->message == CANCEL_FUNCTION) {
        self->task = relay(tarn_next_frame(), NULL);
    } else {
        self->task = tarn_next_frame();
    }
}

static tarn_task succeed(void *unused)
{
    (void)unused;
    return tarn_ready(tarn_ok());
}

static void send_message(void *ctx)
{
    scene *self = ctx;
    if (self->message == AWAIT_TICK)
        self->task = tarn_shield(self->task);
    else if (self->message == CALL)
        self->task = tarn_run_on(self->loop, succeed, NULL);
    else
        tarn_cancel(self->task);
}

static void take_a_loop(void *unused)
{
    (void)unused;
    CHECK(tarn_loop_current().id_);
}

static void change_threads(scene *self)
{
    actor_stop(self->owner);
    self->heir = actor_start();
    actor_run(self->heir, take_a_loop, NULL);
}

static bool count_down(size_t offset, void *ctx)
{
    (void)offset;
    scene *self = ctx;
    if (self->steps_left-- == 0)
        change_threads(self);
    return !self->heir;
}

// Returns whether the call had that many steps.
static bool take_over_after(size_t steps, enum message message, actor **owner)
{
    scene self = {.message = message, .owner = *owner, .steps_left = steps};
    actor_run(self.owner, prepare, &self);
    step_through(send_message, count_down, &self);
    bool interrupted = self.heir;
    if (!interrupted)
        change_threads(&self);
    int error = tarn_take(self.task).error;
    CHECK(error == TARN_CLOSED || error == TARN_CANCELLED);
    CHECK_EQ(tasks_in_use(), 0);
    *owner = self.heir;
    return interrupted;
}

TASK_TEST(no_message_is_left_to_a_loop_s_next_thread)
{
    actor *owner = actor_start();
    for (enum message message = 0; message < MESSAGES; message++) {
        // A first use takes the lock that the exit needs.
        take_over_after(SIZE_MAX, message, &owner);
        size_t steps = 0;
        while (take_over_after(steps, message, &owner))
            steps++;
        CHECK_GE(steps, 30);
    }
    actor_stop(owner);
}

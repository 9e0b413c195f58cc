// Who waits for a callback that another thread is stuck in, and who must not.
#include "check.h"
#include "support/pools.h"

typedef struct {
    census seen; // First, so that the callbacks' ctx is both.
    tarn_pool *pool;
    void *parcel;
    counter armed; // The next destroy sticks until `resume` opens.
    gate stuck, resume;
    counter pool_destroyed;
} trap;

static void sticky_destroy(void *object, void *ctx)
{
    trap *self = ctx;
    if (counter_set(&self->armed, 0)) {
        gate_open(&self->stuck);
        gate_await(&self->resume);
    }
    CHECK(!counter_read(&self->pool_destroyed));
    item_destroy(object, ctx);
}

static void trim_everything(void *ctx)
{
    (void)ctx;
    tarn_trim_all();
    tarn_trim_all();
}

static void clear_pool(void *pool)
{
    tarn_pool_clear(pool);
}

static void destroy_pool(void *ctx)
{
    trap *self = ctx;
    CHECK_EQ(tarn_pool_destroy(self->pool), 0);
    counter_set(&self->pool_destroyed, 1);
}

static void set_trap(trap *self)
{
    self->pool = item_pool(&self->seen, (tarn_pool_options){.destroy = sticky_destroy,
                                                            .max_idle = 50,
                                                            .trim = TARN_TRIM_GENERATIONAL});
    burst(self->pool, 100);
}

// Returns a thread that is stuck in the trap's callback.
static actor *spring(trap *self, actor_step *step)
{
    set_trap(self);
    counter_set(&self->armed, 1);
    actor *victim = actor_start();
    actor_begin(victim, step, self->pool);
    gate_await(&self->stuck);
    return victim;
}

// Destroys the pool while a callback is stuck, and then lets that go.
static void check_destroy_waits(trap *self)
{
    actor *destroyer = actor_start();
    actor_begin(destroyer, destroy_pool, self);
    sleep_ms(30);
    CHECK(!counter_read(&self->pool_destroyed));
    gate_open(&self->resume);
    actor_stop(destroyer);
    CHECK_EQ(counter_read(&self->seen.destroyed), counter_read(&self->seen.created));
}

static actor_step *const reapers[] = {trim_everything, clear_pool};

TEST(nothing_else_waits_for_a_stuck_trim_or_clear)
{
    for (size_t i = 0; i < COUNT_OF(reapers); i++) {
        tarn_pool *older = plain_pool(8, TARN_TRIM_GRADUAL);
        trap self = {0};
        actor *victim = spring(&self, reapers[i]);
        tarn_pool *newer = plain_pool(8, TARN_TRIM_GENERATIONAL);

        burst(self.pool, 100);
        on_new_thread(small_burst, self.pool);
        tarn_pool_trim(self.pool);
        tarn_pool_clear(self.pool);
        CHECK_EQ(totals_of(NULL).pools, 3);
        burst(newer, 10);
        trim_everything(NULL);
        CHECK_EQ(idle_in(newer), 1);
        CHECK_EQ(tarn_pool_destroy(older), 0);
        CHECK_EQ(tarn_pool_destroy(newer), 0);

        gate_open(&self.resume);
        actor_stop(victim);
        item_pool_end(self.pool, &self.seen);
    }
}

TEST(destroy_waits_for_a_trims_callback)
{
    trap self = {0};
    actor *victim = spring(&self, trim_everything);
    check_destroy_waits(&self);
    actor_stop(victim);
}

// The pool is full, so at its exit the thread has to destroy the one object in its cache.
static void *exit_into_a_full_pool(void *ctx)
{
    trap *self = ctx;
    tarn_pool_put(self->pool, self->parcel);
    counter_set(&self->armed, 1);
    return NULL;
}

TEST(destroy_waits_for_an_exiting_threads_callback)
{
    trap self = {0};
    set_trap(&self);
    self.parcel = tarn_pool_get(self.pool);
    burst(self.pool, 100);
    pthread_t leaver;
    CHECK_EQ(pthread_create(&leaver, NULL, exit_into_a_full_pool, &self), 0);
    gate_await(&self.stuck);
    check_destroy_waits(&self);
    CHECK_EQ(pthread_join(leaver, NULL), 0);
}

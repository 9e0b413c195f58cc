// A semaphore with one permit, which has one holder at a time and is never lost.
#include "support.h"

static tarn_semaphore *semaphore;
static int entries; // Plain, so two holders at once are a race.
static tarn_task waiting[2];

static void use_semaphore(void)
{
    ALWAYS(tarn_semaphore_try_acquire(semaphore));
    tarn_task acquire = tarn_semaphore_acquire(semaphore);
    tarn_semaphore_release(semaphore);
    tarn_forget(acquire);
}

static void setup(void)
{
    semaphore = tarn_semaphore_create(1);
    ALWAYS(semaphore);
    warm_up(MODEL_THREADS, use_semaphore);
}

static void finish(void)
{
    ALWAYS(tarn_semaphore_available(semaphore) == 1);
    tarn_semaphore_destroy(semaphore);
}

static void hold_and_release(void)
{
    entries++;
    tarn_semaphore_release(semaphore);
}

static void enter(tarn_task acquire)
{
    ALWAYS(!tarn_wait(acquire).error);
    hold_and_release();
}

static void acquire_and_enter(void)
{
    enter(tarn_semaphore_acquire(semaphore));
}

static void check_lock(void)
{
    SOMETIMES(model_ran_on(0, "acquirer_new") && model_ran_on(1, "acquirer_new"));
    SOMETIMES(model_ran("tarn_mutex_wake"));
    ALWAYS(entries == 3);
    finish();
}

SCENARIO(semaphore_lock) = {
    setup, {acquire_and_enter, acquire_and_enter, acquire_and_enter}, check_lock, 2, 3};

// The first waiter is cancelled and forgotten as the permit reaches it. The second must get it.

static void setup_cancel(void)
{
    setup();
    ALWAYS(tarn_semaphore_try_acquire(semaphore));
    waiting[0] = tarn_semaphore_acquire(semaphore);
    waiting[1] = tarn_semaphore_acquire(semaphore);
}

static void abandon_first(void)
{
    tarn_cancel(waiting[0]);
    tarn_forget(waiting[0]);
}

static void enter_second(void)
{
    enter(waiting[1]);
}

static void check_cancel(void)
{
    SOMETIMES(!model_ran("finish_borrower"));
    SOMETIMES(model_ran_on(0, "finish_borrower"));
    SOMETIMES(model_ran_on(1, "finish_borrower") && model_ran("tarn_waiter_cancel"));
    ALWAYS(entries == 2);
    finish();
}

SCENARIO(semaphore_cancel) = {
    setup_cancel, {hold_and_release, abandon_first, enter_second}, check_cancel, 2, 3};

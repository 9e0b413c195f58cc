// Each start of a worker fails in turn. The linker sends pthread_create here.
#include "../common.h"

static counter threads_allowed;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
int __real_pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*fn)(void *), void *arg);
int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*fn)(void *), void *arg);

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*fn)(void *), void *arg)
{
    if (!counter_read(&threads_allowed))
        return EAGAIN;
    counter_subtract(&threads_allowed, 1);
    return __real_pthread_create(id, how, fn, arg);
}
// NOLINTEND(bugprone-reserved-identifier)

static tarn_result nap(void *unused)
{
    (void)unused;
    return tarn_wait(tarn_delay(TARN_MS(1)));
}

TASK_TEST(workers_start_on_first_use_and_make_do_with_fewer_threads)
{
    enum { WANTED = 3 };
    use_workers(WANTED);
    CHECK_ERROR(tarn_run(nap, NULL), TARN_NO_MEMORY);
    // The last round has one to stand in for the job that waits.
    for (size_t allowed = 1; allowed <= WANTED + 1; allowed++) {
        counter_set(&threads_allowed, allowed);
        CHECK_WAIT(tarn_run(nap, NULL), 0);
        CHECK_EQ(counter_read(&threads_allowed), 0);
        CHECK_EQ(tarn_shutdown(), 0);
    }
}

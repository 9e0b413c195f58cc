// A signal freezes one thread at an arbitrary instruction, in a get, a put or a trim. Another
// thread's gets and puts must still finish, with objects that are theirs alone.
#include "check.h"
#include "support/pools.h"
#include "support/sanitizer.h"
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

// The frozen thread must not hold the allocator's lock, so this one has none: it never reuses.
static const size_t arena_size = (size_t)1 << 30;
static counter arena_used;

static void *bump(size_t size, size_t align, void *arena)
{
    size_t start = counter_add(&arena_used, size + align - 1);
    CHECK_LE(start + size + align, arena_size);
    return (char *)arena + (start + align - 1) / align * align;
}

static void forget(void *block, size_t size, size_t align, void *arena)
{
    (void)block, (void)size, (void)align, (void)arena;
}

static sem_t frozen;
static counter thaws, stopping;

static void freeze(int signal)
{
    (void)signal;
    size_t before = counter_read(&thaws);
    sem_post(&frozen);
    while (counter_read(&thaws) == before)
        sleep_ms(0);
}

static void stamp_burst(tarn_pool *pool, size_t n, size_t owner)
{
    void *objects[400];
    for (size_t i = 0; i < n; i++)
        item_claim(objects[i] = tarn_pool_get(pool), owner);
    for (size_t i = 0; i < n; i++) {
        item_unclaim(objects[i], owner);
        tarn_pool_put(pool, objects[i]);
    }
}

static void *work_and_trim(void *pool)
{
    for (size_t round = 0; !counter_read(&stopping); round++) {
        stamp_burst(pool, round * 37 % 400, 1);
        tarn_pool_trim(pool);
    }
    return NULL;
}

TEST(gets_and_puts_never_wait_for_a_frozen_thread)
{
    void *arena = mmap(NULL, arena_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(arena != MAP_FAILED);
    CHECK(tarn_set_allocator(&(tarn_allocator){bump, forget, arena}));
    CHECK_EQ(sem_init(&frozen, 0, 0), 0);
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = freeze}, NULL), 0);

    tarn_pool *pool = plain_pool(sizeof(item), TARN_TRIM_NEVER);
    stamp_burst(pool, 1, 2); // A first use may lock.
    pthread_t worker;
    CHECK_EQ(pthread_create(&worker, NULL, work_and_trim, pool), 0);
    alarm(100);
    // ThreadSanitizer would run the handler while it holds a lock of its own.
    for (size_t round = 0; round < 1000; round++) {
        if (!UNDER_TSAN) {
            CHECK_EQ(pthread_kill(worker, SIGUSR1), 0);
            CHECK_EQ(sem_wait(&frozen), 0);
        }
        stamp_burst(pool, round * 91 % 400, 2);
        counter_add(&thaws, 1);
        sleep_ms(0);
    }
    alarm(0);
    counter_set(&stopping, 1);
    CHECK_EQ(pthread_join(worker, NULL), 0);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(munmap(arena, arena_size), 0);
}

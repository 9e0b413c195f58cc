// Promises about system calls, kept in a child that seccomp kills for breaking them.
#include "check.h"
#include "support/child.h"
#include "support/pools.h"
#include "support/sanitizer.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// For this thread, and those that it starts.
static void filter_calls(uint32_t call, uint32_t on_that_call, uint32_t on_others)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, on_that_call),
        BPF_STMT(BPF_RET | BPF_K, on_others),
    };
    struct sock_fprog program = {COUNT_OF(rules), rules};
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &program), 0);
}

static void trim_beside_a_sleeper(void)
{
    tarn_pool *pool = plain_pool(64, TARN_TRIM_GENERATIONAL);
    actor *sleeper = actor_start();
    burst_on(sleeper, pool, 20);
    burst(pool, 200);
    CHECK_GE(tarn_trim_all() + tarn_trim_all(), 199);
    CHECK_LE(idle_in(pool), 21);
    tarn_pool_clear(pool);
    burst_on(sleeper, pool, 20);
    actor_stop(sleeper);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_EQ(tarn_shutdown(), 0);
}

static void forbid_the_barrier(const char *setting)
{
    actor_stop(actor_start()); // musl makes the call itself, for its first thread.
    filter_calls(SYS_membarrier, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    CHECK(tarn_settings_parse("TARN_BARRIER", setting));
}

static void trim_where_the_barrier_kills(void *setting)
{
    forbid_the_barrier(setting);
    trim_beside_a_sleeper();
}

TEST(the_setting_keeps_membarrier_from_being_called)
{
    child_must_pass(trim_where_the_barrier_kills, "off");
    CHECK_EQ(child_run(trim_where_the_barrier_kills, "on").status, -SIGSYS);
}

static void start_the_trimmer_where_the_barrier_kills(void *setting)
{
    forbid_the_barrier(setting);
    CHECK(tarn_trimmer_start(TARN_SECONDS(60)));
    CHECK_EQ(tarn_shutdown(), 0);
}

// Left to the first pool, it would stall that for milliseconds.
TEST(the_trimmer_sets_the_barrier_up_if_it_may)
{
    child_must_pass(start_the_trimmer_where_the_barrier_kills, "off");
    CHECK_EQ(child_run(start_the_trimmer_where_the_barrier_kills, "on").status, -SIGSYS);
}

static void trim_where_the_barrier_fails(void *worked_before)
{
    if (worked_before)
        trim_beside_a_sleeper();
    filter_calls(SYS_membarrier, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    trim_beside_a_sleeper();
}

TEST(trimming_works_when_membarrier_fails)
{
    child_must_pass(trim_where_the_barrier_fails, NULL);
    child_must_pass(trim_where_the_barrier_fails, "yes");
}

// The sanitizers make system calls of their own.
#if !UNDER_ASAN && !UNDER_TSAN

enum { KEEP = 32 };

typedef struct {
    census seen;
    tarn_pool *pool;
    tarn_cache *cache;
    void *spare[KEEP]; // More than the handle has room for.
    counter trims;
    bool cheat;
} studio;

static void play_a_block(studio *self)
{
    void *voices[2 * KEEP];
    size_t n = 0;
    while (n < COUNT_OF(voices) && (voices[n] = tarn_cache_try_get(self->cache)))
        item_claim(voices[n++], 1);
    CHECK_GE(n, KEEP);
    for (size_t i = 0; i < KEEP; i++) {
        item_unclaim(voices[i], 1);
        CHECK(tarn_cache_try_put(self->cache, voices[i]));
    }
    for (size_t i = KEEP; i < n; i++) {
        item_unclaim(voices[i], 1);
        (void)!tarn_cache_try_put(self->cache, voices[i]); // The process ends without them.
    }
}

// On a thread that has never used the library, and ends the process.
static void play(void *ctx)
{
    studio *self = ctx;
    filter_calls(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
    while (counter_read(&self->trims) < 2000)
        play_a_block(self);
    for (size_t i = 0; i < KEEP; i++)
        (void)!tarn_cache_try_put(self->cache, self->spare[i]);
    while (tarn_cache_try_get(self->cache))
        continue;
    if (self->cheat)
        sleep_ms(1);
    CHECK(!heap_recover());
    CHECK_EQ(counter_read(&self->seen.created), 2 * KEEP);
    CHECK_EQ(counter_read(&self->seen.destroyed), 0);
    _Exit(EXIT_SUCCESS);
}

// Trims hold the library's lock most of the time, so taking it would soon call futex.
static void play_while_trimming(void *cheat)
{
    static studio self;
    self.cheat = cheat;
    self.pool =
        item_pool(&self.seen, (tarn_pool_options){.reset = item_reset, .trim = TARN_TRIM_NEVER});
    self.cache = tarn_cache_open(self.pool, KEEP);
    CHECK_EQ(tarn_pool_get_many(self.pool, self.spare, KEEP), KEEP);
    trim_times(self.pool, 3);
    heap_fail(0, SIZE_MAX);
    actor_begin(actor_start(), play, &self);
    for (;;) {
        tarn_trim_all();
        if (counter_read(&self.seen.resets) != 0)
            counter_add(&self.trims, 1);
    }
}

TEST(a_real_time_handle_never_locks_allocates_or_calls_the_system)
{
    child_must_pass(play_while_trimming, NULL);
    CHECK_EQ(child_run(play_while_trimming, "cheat").status, -SIGSYS);
}

#endif

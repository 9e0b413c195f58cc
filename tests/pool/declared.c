// TARN_POOL in each of its forms.
#include "check.h"
#include "parts/shared_pools.h"
#include "support/misuse.h"
#include "support/pools.h"

typedef struct {
    float x, y;
} particle;

typedef struct {
    _Alignas(128) char bytes[3];
} wide;

typedef struct hidden hidden;

static census seen;

TARN_POOL(particles, particle);
TARN_POOL(never_used, int);
TARN_POOL(wides, wide);
TARN_POOL(tuned, particle, .name = "fine tuned", .size = 100, .align = 64, .max_idle = 5,
          .trim = TARN_TRIM_NEVER);
TARN_POOL(items, item, .create = item_create, .reset = item_reset, .destroy = item_destroy,
          .ctx = &seen);
TARN_POOL_OPAQUE(hiddens, hidden, .create = item_create, .destroy = item_destroy, .ctx = &seen);

TARN_POOL(misaligned, particle, .align = 3);
TARN_POOL(undersized, particle, .size = 1);
TARN_POOL_OPAQUE(sizeless, hidden);

TEST(name_size_and_alignment_come_from_the_declaration)
{
    particle *p = particles_get();
    CHECK(p->x == 0 && p->y == 0);
    tarn_pool_info info = tarn_pool_inspect(particles_pool());
    CHECK_STR(info.name, "particles");
    CHECK_EQ(info.size, sizeof(particle));
    CHECK_EQ(info.in_use, 1);
    particles_put(p);
    particles_put(NULL);
    CHECK_EQ(totals_of("never_used").pools, 0);

    wide *w = wides_get();
    CHECK_EQ((uintptr_t)w % 128, 0);
    wides_put(w);
}

TEST(options_override_the_declaration)
{
    tarn_pool_info info = tarn_pool_inspect(tuned_pool());
    CHECK_STR(info.name, "fine tuned");
    CHECK(info.size == 100 && info.ceiling == 5 && info.trim == TARN_TRIM_NEVER);
    particle *p = tuned_get();
    CHECK_EQ((uintptr_t)p % 64, 0);
    tuned_put(p);
}

TEST(the_typed_calls_and_the_pool_share_objects)
{
    particle *p = particles_get();
    tarn_pool_put(particles_pool(), p);
    CHECK(particles_get() == p);
    particles_put(p);
    CHECK(tarn_pool_try_get(particles_pool()) == p);
    particles_put(p);
}

TEST(callbacks_run_on_hits_and_on_misses)
{
    size_t resets = counter_read(&seen.resets);
    item *objects[500];
    for (size_t i = 0; i < 500; i++)
        objects[i] = items_get();
    objects[5]->broken = true;
    for (size_t i = 0; i < 500; i++)
        items_put(objects[i]);
    CHECK_EQ(counter_read(&seen.resets), resets + 500);
    tarn_pool_info info = tarn_pool_inspect(items_pool());
    CHECK_EQ(info.destroyed, info.turned_away + 1);

    hiddens_put(hiddens_get());
    CHECK_EQ(idle_in(hiddens_pool()), 1);
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(counter_read(&seen.destroyed), counter_read(&seen.created));
}

TEST(files_share_a_declared_pool)
{
    leave_message(7);
    message *found = messages_get();
    CHECK_EQ(found->id, 7);
    messages_put(found);
    CHECK_EQ(totals_of("messages").pools, 1);
    sessions_put(sessions_get());
    CHECK_EQ(totals_of("sessions").bytes, 48);
}

static void use_particles(void *start)
{
    gate_await(start);
    particle *p = particles_get();
    p->x = 1;
    particles_put(p);
}

// The threads live on through each shutdown, with their pointers to the old pool's caches.
TEST(racing_first_uses_make_one_pool_after_every_shutdown)
{
    actor *threads[4];
    for (size_t t = 0; t < 4; t++)
        threads[t] = actor_start();
    for (int round = 0; round < 100; round++) {
        gate start = {0};
        for (size_t t = 0; t < 4; t++)
            actor_begin(threads[t], use_particles, &start);
        gate_open(&start);
        for (size_t t = 0; t < 4; t++)
            actor_wait(threads[t]);
        CHECK_EQ(totals_of("particles").pools, 1);
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_EQ(heap_blocks(), 0);
    }
    for (size_t t = 0; t < 4; t++)
        actor_stop(threads[t]);
}

TEST(bad_options_are_misuse)
{
    misuse_log log;
    misuse_record(&log);
    CHECK(!misaligned_get());
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_OPTIONS, "misaligned");
    CHECK(!undersized_get());
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_OPTIONS, "undersized");
    CHECK(!sizeless_get());
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_OPTIONS, "sizeless");
}

TEST(destroying_a_declared_pool_is_misuse)
{
    misuse_log log;
    misuse_record(&log);
    particles_put(particles_get());
    tarn_pool_destroy(particles_pool());
    CHECK_MISUSE(&log, TARN_MISUSE_BAD_CALL, "particles");
    CHECK_EQ(idle_in(particles_pool()), 1);
}

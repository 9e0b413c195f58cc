#define CHECK_NO_MAIN
#include "program.h"
#include "check.h"
#include "dice.h"
#include "support/child.h"
#include "support/sanitizer.h"
#include "support/spin.h"
#include "trees.h"
#include "world.h"

enum { SEATS = 3, MOST_PLAYERS = 10, MOST_STEPS = 2000 };

// A sanitizer's own state does not survive a fork that interrupts other threads.
enum { FORKS_MID_PLAY = UNDER_ASAN + UNDER_TSAN == 0 };

// Where one thread after another plays.
typedef struct {
    pthread_t thread;
    bool taken;
    uint64_t seed;
    bool careless;
    counter finished;
} seat;

static void wait_briefly(void)
{
    tarn_task task = one_in(2) ? any_pause() : tarn_timeout(any_pause(), TARN_MS(0.1));
    tarn_result result = tarn_wait(task);
    if (result.error == TARN_INVALID) // It needs a tick.
        consume_somehow(task);
    else
        receive_somehow(result);
}

static void turn(void)
{
    if (one_in(3))
        tarn_poll();
    else
        tarn_tick();
    tarn_run_phase((unsigned)roll(2));
}

static void step(void)
{
    size_t choice = roll(100);
    if (choice < 30)
        consume_somehow(any_tree(roll(DEPTH + 1)));
    else if (choice < 60)
        turn();
    else if (choice < 75)
        world_stir();
    else if (choice < 88)
        stock_use(&ANY_OF(world->stocks));
    else if (choice < 91)
        stock_trim(&ANY_OF(world->stocks));
    else if (choice < 92)
        wait_briefly();
    else if (choice < 93)
        tarn_group_cancel(world->group);
    else if (choice < 94)
        CHECK_EQ(tarn_set_time_scale((double)(1 + roll(4))), 0);
    else
        dawdle(roll(2000));
}

static void *play(void *place)
{
    seat *self = place;
    dice = self->seed;
    careless = self->careless;
    atomic_store_explicit(&ANY_OF(world->loops), tarn_loop_current(), memory_order_release);
    for (size_t steps = roll(one_in(2) ? MOST_STEPS : 20); steps; steps--)
        step();
    if (!careless)
        CHECK_EQ(tarn_loop_close(TARN_FOREVER), 0);
    counter_set(&self->finished, 1);
    return NULL;
}

static void look_inside(void)
{
    tarn_buffer *text = tarn_buffer_get();
    CHECK(text && tarn_snapshot_write(NULL, (tarn_format)roll(4), text) && text->size != 0);
    tarn_buffer_put(text);
}

// Starts the players as seats come free, and stirs and trims until the last has gone.
static void host(uint64_t script, void (*midway)(void *ctx))
{
    seat seats[SEATS] = {0};
    size_t waiting = 1 + random_below(&script, MOST_PLAYERS);
    // A send that a close refuses has nobody to give its item to, if its function was abandoned.
    bool closes = random_below(&script, 3) == 0;
    for (size_t playing = 0, i = 0; waiting || playing; i++) {
        seat *next = &seats[i % SEATS];
        if (next->taken && counter_read(&next->finished)) {
            CHECK_EQ(pthread_join(next->thread, NULL), 0);
            next->taken = false;
            playing--;
        } else if (!next->taken && waiting) {
            *next = (seat){.taken = true, .seed = random_below(&script, INT32_MAX)};
            next->careless = !closes && random_below(&script, 3) == 0;
            CHECK_EQ(pthread_create(&next->thread, NULL, play, next), 0);
            playing++;
            if (--waiting == 1 && closes)
                tarn_channel_close(ANY_OF(world->channels));
            if (waiting == 0 && midway)
                child_must_pass(midway, NULL);
        }
        world_stir();
        stock_trim(&ANY_OF(world->stocks));
        if (one_in(32))
            look_inside();
        if (one_in(4))
            sleep_ms(0);
    }
}

static void choose_settings(void)
{
    tarn_settings settings = tarn_settings_get();
    settings.barrier = !one_in(4);
    settings.workers = 1 + roll(3);
    settings.trim_ticks = 1 + roll(20);
    settings.min_idle = roll(3);
    settings.hysteresis = 1 + roll(2);
    settings.start_ceiling = (size_t)1 << roll(9);
    settings.max_idle = one_in(4) ? 1 + roll(16) : 0;
    settings.check = one_in(4);
    settings.pooling = !one_in(8);
    CHECK(tarn_settings_set(&settings));
}

// Uses the pools that it inherited, and then plays in a world of its own.
static void in_child(void *ctx)
{
    (void)ctx;
    static shared_world own;
    for (int i = 0; i < 20; i++) {
        stock_use(&ANY_OF(world->stocks));
        stock_trim(&ANY_OF(world->stocks));
    }
    ledger_open();
    world_open(&own);
    host(roll(INT32_MAX), NULL);
    world_close();
    ledger_await();
}

size_t program_run(uint64_t seed)
{
    static shared_world storage;
    dice = seed * UINT64_C(0x9E3779B97F4A7C15);
    CHECK(heap_install());
    choose_settings();
    bool forks = one_in(4);
    bool trimmer = one_in(2);
    uint64_t script = roll(INT32_MAX);
    ledger_open();
    world_open(&storage);
    if (forks && !FORKS_MID_PLAY)
        child_must_pass(in_child, NULL);
    CHECK(!trimmer || tarn_trimmer_start(TARN_MS(0.1)));
    host(script, forks && FORKS_MID_PLAY ? in_child : NULL);
    world_close();
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK_EQ(heap_blocks(), 0);
    check_declared_objects();
    return ledger_close();
}

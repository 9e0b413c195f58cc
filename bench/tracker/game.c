// The example game's tick, alone and, with WATCHED, while another process takes snapshots of it as
// tarn-top does. Both play the same ticks of the same game.
#include "harness.h"
#include "world.h"

#include <poll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef WATCHED
#define WATCHED false
#endif

enum { SEED = 1, WARM_UP_TICKS = 120 };

struct viewer {
    pid_t process;
    int lifeline; // It ends when this is closed.
};

// Succeeds only if it saw the game's tasks, and no snapshot failed.
__attribute__((noreturn)) static void view(int lifeline, int rate)
{
    tarn_buffer *text = tarn_buffer_get();
    size_t seen = 0;
    while (text && poll(&(struct pollfd){lifeline, POLLIN, 0}, 1, 1000 / rate) == 0) {
        if (!tarn_tracker_fetch((uint64_t)getppid(), TARN_FORMAT_JSON_FOLDED, TARN_SECONDS(5),
                                text))
            bench_fail("%s", tarn_last_error());
        seen += strstr(text->data, "\"waits_for\"") != NULL;
        tarn_buffer_truncate(text, 0);
    }
    _exit(!seen);
}

static struct viewer start_viewer(void)
{
    int rate = (int)bench_parameter("rate", 1000);
    int ends[2];
    if (!tarn_tracker_start())
        bench_fail("%s", tarn_last_error());
    pid_t process = pipe(ends) ? -1 : fork();
    if (process < 0)
        bench_fail("the viewer could not start");
    close(ends[process ? 0 : 1]);
    if (!process)
        view(ends[0], rate);
    return (struct viewer){process, ends[1]};
}

static void stop_viewer(struct viewer viewer)
{
    int status;
    close(viewer.lifeline);
    if (waitpid(viewer.process, &status, 0) < 0 || status)
        bench_fail("the viewer saw nothing; give it more ticks");
    tarn_tracker_stop();
}

// Not tarn_now(), which is the game's own clock.
static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

// The mean, since a snapshot touches only a few ticks, which a median would leave out.
static double play(struct world *world, size_t ticks)
{
    double us = 0;
    for (size_t i = 0; i < ticks; i++) {
        world_finish_loading(world);
        double start = now_us();
        world_tick(world);
        us += now_us() - start;
    }
    return us / (double)ticks;
}

static void game(void)
{
    struct viewer viewer = WATCHED ? start_viewer() : (struct viewer){0};
    struct world world;
    world_open(&world, SEED, bench_parameter("sheep", 100000));
    play(&world, WARM_UP_TICKS);
    double us = play(&world, bench_parameter("ticks", 10000000));
    if (viewer.process)
        stop_viewer(viewer);
    world_close(&world);
    bench_report(us);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"game", game}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}

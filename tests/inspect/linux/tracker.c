// The tracker's endpoint, and what only the tracker knows: ages and stuck loops.
#include "check.h"
#include "support/child.h"
#include "support/tasks.h"
#include "support/tracking.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { NOBODY = 65534, DESCRIPTORS = 256, NO_SUCH_PROCESS = 1 << 30 };

static const char *home;
static char place[80];

#define TRACKER_TEST(name)                                                      \
    static void name##_case(void);                                              \
    TEST(name)                                                                  \
    {                                                                           \
        home = home_enter();                                                    \
        snprintf(place, sizeof place, "%s/tarn-%u", home, (unsigned)geteuid()); \
        int before = descriptors(0);                                            \
        name##_case();                                                          \
        CHECK_EQ(tarn_shutdown(), 0);                                           \
        CHECK_EQ(descriptors(0), before);                                       \
        CHECK(!endpoint_exists(getpid()));                                      \
        CHECK(!unsetenv("TARN_TRACKER"));                                       \
        home_leave();                                                           \
    }                                                                           \
    static void name##_case(void)

// The open ones that have none of these flags.
static int descriptors(int without)
{
    int count = 0;
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        count += fcntl(fd, F_GETFD) >= 0 && !(fcntl(fd, F_GETFD) & without);
    return count;
}

static struct sockaddr_un endpoint(pid_t process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%d", place, process);
    return address;
}

static bool endpoint_exists(pid_t process)
{
    return access(endpoint(process).sun_path, F_OK) == 0;
}

static int dial(pid_t process, const char *request)
{
    struct sockaddr_un address = endpoint(process);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(fd >= 0 && !connect(fd, (struct sockaddr *)&address, sizeof address));
    send(fd, request, strlen(request), MSG_NOSIGNAL);
    return fd;
}

static bool can_watch(pid_t process)
{
    tarn_buffer *text = tarn_buffer_get();
    bool watched =
        tarn_tracker_fetch((uint64_t)process, TARN_FORMAT_JSON_FOLDED, TARN_SECONDS(60), text);
    CHECK(watched ? strstr(text->data, "\"pools\":[") != NULL : errno == ESRCH && !text->size);
    tarn_buffer_put(text);
    return watched;
}

TRACKER_TEST(nothing_is_opened_unless_it_is_asked_for)
{
    CHECK(!setenv("TARN_TRACKER", "0", 1));
    int before = descriptors(0);
    CHECK_ERROR(finished(tarn_ok()), 0);
    CHECK(!can_watch(getpid()));
    CHECK_EQ(descriptors(0), before);
    CHECK(access(place, F_OK));
}

TRACKER_TEST(the_variable_starts_it_at_each_first_use)
{
    CHECK(!setenv("TARN_TRACKER", "1", 1));
    int inherited = descriptors(FD_CLOEXEC);
    CHECK(can_watch(getpid()));
    CHECK_EQ(descriptors(FD_CLOEXEC), inherited);
    tarn_tracker_stop();
    CHECK_ERROR(finished(tarn_ok()), 0); // Another layer's first use.
    CHECK(!can_watch(getpid()));
    CHECK_EQ(tarn_shutdown(), 0);
    CHECK(can_watch(getpid()));
    CHECK(tarn_tracker_start());
}

TRACKER_TEST(it_does_without_a_runtime_directory)
{
    CHECK(!unsetenv("XDG_RUNTIME_DIR"));
    CHECK(tarn_tracker_start());
    CHECK(endpoint_exists(getpid()));
    // A viewer that has one finds it all the same.
    CHECK(!setenv("XDG_RUNTIME_DIR", place, 1));
    CHECK(can_watch(getpid()));
}

TRACKER_TEST(it_refuses_a_directory_that_is_not_private)
{
    CHECK(!symlink(home, place));
    CHECK_FAILS(tarn_tracker_start(), ENOTDIR);
    CHECK(strstr(tarn_last_error(), place));
    CHECK(!unlink(place) && !mkdir(place, 0700) && !chmod(place, 0750));
    CHECK_FAILS(tarn_tracker_start(), EACCES);
    CHECK(!chmod(place, 0700));
    if (!chown(place, NOBODY, NOBODY))
        CHECK_FAILS(tarn_tracker_start(), EACCES);
}

static void ask_as_a_stranger(void *unused)
{
    (void)unused;
    CHECK(!setuid(NOBODY));
    CHECK_LE(read(dial(getppid(), "1"), &(char){0}, 1), 0);
}

TRACKER_TEST(another_user_gets_nothing_even_past_the_directory)
{
    CHECK(tarn_tracker_start());
    struct stat status;
    CHECK(!stat(place, &status) && (status.st_mode & 0777) == 0700);
    if (geteuid() != 0) {
        fputs("the rest needs root, to be another user\n", stderr);
        return;
    }
    CHECK(!chmod(home, 0711) && !chmod(place, 0711) && !chmod(endpoint(getpid()).sun_path, 0777));
    child_must_pass(ask_as_a_stranger, NULL);
}

static void leave_endpoint(pid_t process)
{
    struct sockaddr_un address = endpoint(process);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof address) && !close(fd));
}

static void add_process(uint64_t process, void *sum)
{
    *(uint64_t *)sum += process;
}

TRACKER_TEST(stale_endpoints_are_removed)
{
    CHECK(!mkdir(place, 0700));
    leave_endpoint(getpid());
    leave_endpoint(NO_SUCH_PROCESS);
    leave_endpoint(getppid()); // It may be about to listen.
    CHECK(tarn_tracker_start());
    CHECK(!endpoint_exists(NO_SUCH_PROCESS) && endpoint_exists(getppid()));
    uint64_t sum = 0;
    tarn_trackers_visit(add_process, &sum);
    CHECK_EQ(sum, getpid());
}

static void check_not_inherited(void *before)
{
    // Less the pipe that carries its errors.
    CHECK_LE(descriptors(0), *(int *)before + 2);
    CHECK(!can_watch(getpid()));
    tarn_tracker_stop();
    CHECK(can_watch(getppid()));
}

TRACKER_TEST(a_forked_child_leaves_it_to_the_parent)
{
    int before = descriptors(0);
    CHECK(tarn_tracker_start());
    child_must_pass(check_not_inherited, &before);
    CHECK(can_watch(getpid()));
}

TRACKER_TEST(bad_viewers_hold_up_nothing)
{
    // Enough that an answer overflows the socket.
    for (int i = 0; i < 20000; i++)
        tarn_forget(relay(tarn_next_frame(), NULL));
    CHECK(tarn_tracker_start());
    close(dial(getpid(), "1"));
    int garbling = dial(getpid(), "\377GET / HTTP/1.1");
    CHECK_LE(read(garbling, &(char){0}, 1), 0);
    int silent = dial(getpid(), "");
    int stalled = dial(getpid(), "1");
    CHECK(can_watch(getpid()));

    int last = dial(getpid(), "1");
    CHECK_EQ(read(last, &(char){0}, 1), 1);
    tarn_tick(); // While the tracker is in the middle of its answer.
    CHECK_EQ(tarn_loop_pending(), 0);
    tarn_tracker_stop();
    CHECK(!close(garbling) && !close(silent) && !close(stalled) && !close(last));
}

TRACKER_TEST(a_program_that_does_not_answer_times_out)
{
    CHECK(!mkdir(place, 0700));
    struct sockaddr_un address = endpoint(NO_SUCH_PROCESS);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof address) && !listen(fd, 1));
    tarn_buffer *text = tarn_buffer_get();
    for (int i = 0; i < 4; i++) // The later ones find its queue full.
        CHECK_FAILS(tarn_tracker_fetch(NO_SUCH_PROCESS, TARN_FORMAT_TABLE, TARN_MS(20), text),
                    ETIMEDOUT);
    tarn_buffer_put(text);
    close(fd);
}

TRACKER_TEST(a_start_without_memory_fails_cleanly)
{
    for (size_t granted = 0; granted < 2; granted++) {
        heap_fail(granted, 1);
        CHECK_FAILS(tarn_tracker_start(), ENOMEM);
        CHECK(heap_recover());
    }
}

static int64_t age_of(const char *name)
{
    tarn_snapshot *snapshot = tarn_snapshot_take();
    int64_t age = stack_named(snapshot, name)->oldest;
    tarn_snapshot_free(snapshot);
    return age;
}

TRACKER_TEST(tasks_age_while_it_is_on)
{
    CHECK(tarn_tracker_start());
    pledge made = pledge_make();
    CHECK_GE(age_of("promise"), 0);
    sleep_ms(50);
    CHECK_GE(age_of("promise"), TARN_MS(50));
    pledge_keep(made, 0);
    CHECK_ERROR(made.task, 0);

    // In the same slot.
    int64_t start = tarn_now();
    tarn_task next = finished(tarn_ok());
    int64_t age = age_of("promise");
    CHECK_LE(age, tarn_now() - start + TARN_MS(25));
    tarn_tracker_stop();
    CHECK_EQ(age_of("promise"), TARN_NO_AGE);
    CHECK_ERROR(next, 0);
}

static gate release;

static TARN_ASYNC(block, (tarn_task, first))
{
    TARN_BEGIN();
    TARN_TRY(first);
    gate_await(&release);
    TARN_END;
}

enum mishap {
    IN_A_TURN,
    IN_A_COMPLETION,
    NO_TICKS,
    LATE_TIMER,
    UNREAD_INBOX,
    MISHAPS,
    IDLE = MISHAPS
};

static void get_stuck(void *mishap)
{
    pledge made = pledge_make();
    tarn_forget(block(made.task));
    switch (*(enum mishap *)mishap) {
    case IN_A_TURN:
        CHECK(tarn_promise_post(made.promise, tarn_ok()));
        tarn_poll();
        break;
    case IN_A_COMPLETION:
        pledge_keep(made, 0);
        break;
    case NO_TICKS:
        tarn_forget(relay(tarn_next_frame(), NULL));
        break;
    case LATE_TIMER:
        tarn_forget(tarn_delay(1));
        break;
    case UNREAD_INBOX:
        on_new_thread(keep_step, &made);
        break;
    default:
        tarn_forget(relay(tarn_next_phase(0), NULL));
        tarn_forget(tarn_delay(TARN_SECONDS(1000)));
    }
    CHECK(!pthread_setname_np(pthread_self(), *(enum mishap *)mishap == IDLE ? "idle" : "stuck"));
    gate_await(&release);
    CHECK_EQ(tarn_loop_close(0), 0);
}

// It ticks this thread's loop, which has work all the time and is never stuck.
static size_t stuck_loops(void)
{
    tarn_tick();
    tarn_forget(relay(tarn_next_frame(), NULL));
    tarn_snapshot *snapshot = tarn_snapshot_take();
    size_t stuck = 0;
    for (size_t i = 0; i < snapshot->loop_count; i++) {
        const tarn_loop_info *loop = &snapshot->loops[i];
        CHECK(!loop->stuck ||
              (strcmp(loop->name, "idle") != 0 && loop->thread != (uint64_t)gettid()));
        stuck += loop->stuck >= TARN_SECONDS(1);
    }
    tarn_snapshot_free(snapshot);
    return stuck;
}

TRACKER_TEST(stuck_loops_show_and_idle_ones_do_not)
{
    CHECK(tarn_tracker_start());
    enum mishap mishaps[MISHAPS + 1];
    actor *threads[MISHAPS + 1];
    for (size_t i = MISHAPS + 1; i--;) {
        mishaps[i] = (enum mishap)i;
        actor_begin(threads[i] = actor_start(), get_stuck, &mishaps[i]);
    }
    CHECK_SOON(stuck_loops() == MISHAPS);
    sleep_ms(200);
    CHECK_EQ(stuck_loops(), MISHAPS);
    gate_open(&release);
    for (size_t i = 0; i <= MISHAPS; i++)
        actor_stop(threads[i]);
    tarn_tick();
}

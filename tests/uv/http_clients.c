// Clients that are many, slow or gone, and stopping among them.
#include "check.h"
#include "parts/reply.h"
#include "parts/server_process.h"
#include "request.h"
#include "support/counter.h"
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define HALF_A_HEAD "GET / HTTP/1.1\r\nHo"
#define HALF_A_BODY "POST /compress HTTP/1.1\r\nHost: test\r\nContent-Length: 4\r\n\r\nab"

static bool ready(int client, short event, int ms)
{
    return poll(&(struct pollfd){.fd = client, .events = event}, 1, ms) > 0;
}

// Sends requests and reads no answer, until the server stops taking them or hangs up.
static void jam(int client)
{
    char batch[100 * sizeof GET_ROOT];
    char *end = batch;
    for (int i = 0; i < 100; i++)
        end = stpcpy(end, GET_ROOT);
    size_t total = 0;
    while (ready(client, POLLOUT, 200) && client_try_send(client, batch, (size_t)(end - batch))) {
        total += (size_t)(end - batch);
        CHECK_LE(total, 64 << 20); // Past this, it is hoarding the answers.
    }
}

TEST(ten_thousand_connections_are_held)
{
    enum { CLIENTS = 10000 };
    struct rlimit limit;
    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
    CHECK_GE(limit.rlim_max, CLIENTS + 100);
    limit.rlim_cur = limit.rlim_max;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);

    server_process server = server_start("100");
    static int clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        clients[i] = client_open(server.port);
        client_send(clients[i], GET_ROOT);
        if (i % 100 == 99) // So as to stay within any backlog.
            CHECK(ready(clients[i], POLLIN, 30000));
    }
    server_await_clients(&server, CLIENTS);
    for (size_t i = 0; i < CLIENTS; i++) {
        reply_expect_greeting(clients[i]);
        client_send(clients[i], GET_ROOT);
    }
    for (size_t i = 0; i < CLIENTS; i++)
        reply_expect_greeting(clients[i]);
    server_stop(&server);
    for (size_t i = 0; i < CLIENTS; i++)
        client_expect_end(clients[i]);
}

TEST(stalled_clients_time_out)
{
    server_process server = server_start("0.2");
    int silent = client_open(server.port);
    static const char *const halves[] = {HALF_A_HEAD, HALF_A_BODY};
    int stalled[COUNT_OF(halves)];
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        client_send(stalled[i] = client_open(server.port), halves[i]);
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        CHECK_EQ(reply_status(stalled[i]), 408);
    server_await_clients(&server, 0); // Though none of them has closed.
    client_expect_end(silent);
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        client_expect_end(stalled[i]);
    server_stop(&server);
}

TEST(a_trickle_does_not_extend_the_timeout)
{
    server_process server = server_start("0.2");
    int client = client_open(server.port);
    client_send(client, HALF_A_HEAD);
    for (int bytes = 0; !ready(client, POLLIN, 20); bytes++) {
        CHECK_LE(bytes, 1000);
        client_send(client, "o");
    }
    CHECK_EQ(reply_status(client), 408);
    close(client);
    server_stop(&server);
}

TEST(a_client_that_never_reads_is_dropped)
{
    server_process server = server_start("0.5");
    int deaf = client_open(server.port);
    jam(deaf);
    int other = client_open(server.port);
    client_send(other, GET_ROOT);
    reply_expect_greeting(other);
    server_await_clients(&server, 0);
    close(other);
    close(deaf);
    server_stop(&server);
}

// The timeout is too long to be what cleans up.
TEST(clients_may_vanish_at_any_point)
{
    server_process server = server_start("100");
    char *bytes = noise(MOST_BODY);
    static const char *const last_words[] = {"", HALF_A_HEAD, HALF_A_BODY, GET_ROOT, "bad\r\n"};
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i <= COUNT_OF(last_words); i++) {
            int client = client_open(server.port);
            if (i < COUNT_OF(last_words))
                client_send(client, last_words[i]);
            else
                CHECK(send_for_compression(client, bytes, MOST_BODY));
            if (round % 2)
                client_vanish(client);
            else
                close(client);
        }
    }
    free(bytes);
    int client = client_open(server.port);
    jam(client);
    client_vanish(client);
    server_await_clients(&server, 0);
    server_stop(&server);
}

// The first answer shows that the server has read the half request behind it.
static int begin_request(const server_process *server)
{
    int client = client_open(server->port);
    client_send(client, GET_ROOT HALF_A_BODY);
    reply_expect_greeting(client);
    return client;
}

TEST(a_stop_finishes_begun_requests_and_cuts_off_the_stuck)
{
    server_process server = server_start("100");
    int idle = client_open(server.port);
    int finishing = begin_request(&server);
    int stalled = begin_request(&server);
    int deaf = client_open(server.port);
    jam(deaf);

    CHECK_EQ(kill(server.id, SIGTERM), 0);
    client_expect_end(idle);
    CHECK_EQ(kill(server.id, SIGINT), 0); // A second signal changes nothing.
    client_send(finishing, "cd");
    reply got = reply_read(finishing);
    CHECK(strstr(got.head, "\r\nConnection: close\r\n"));
    reply_check_compressed(&got, "abcd", 4);
    client_expect_end(finishing);
    CHECK_EQ(client_try_open(server.port), -1);

    server_await_exit(&server);
    client_expect_end(stalled);
    close(deaf);
}

typedef struct {
    int port;
    counter answers;
    counter stopping;
} load;

// Every answer is whole and right, or else it is missing because the server is stopping.
static void *press(void *ctx)
{
    enum { SIZE = 20000 };
    load *self = ctx;
    char *bytes = noise(SIZE);
    while (!counter_read(&self->stopping)) {
        int client = client_try_open(self->port);
        int left = 20;
        for (; client >= 0 && left > 0 && send_for_compression(client, bytes, SIZE); left--) {
            reply got = reply_read(client);
            if (got.status == 0) {
                reply_free(&got);
                break;
            }
            reply_check_compressed(&got, bytes, SIZE);
            counter_add(&self->answers, 1);
        }
        CHECK(left == 0 || counter_read(&self->stopping));
        if (client >= 0)
            close(client);
    }
    free(bytes);
    return NULL;
}

TEST(a_stop_under_load_leaves_nothing_in_use)
{
    server_process server = server_start("100");
    load shared = {.port = server.port};
    pthread_t threads[16];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, press, &shared), 0);
    while (counter_read(&shared.answers) < 300)
        usleep(1000);
    counter_add(&shared.stopping, 1);
    server_stop(&server);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

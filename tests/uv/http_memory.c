// The server inside the test, on the counting allocator.
#include "check.h"
#include "parts/host.h"
#include "parts/reply.h"
#include "server.h"
#include "support/pools.h"
#include <unistd.h>

enum { CLIENTS = 12, SIZE = 20000 };

static int port;
static tarn_task serving;

static void start(void)
{
    // Trims would free what the warm-up made, and each new worker makes caches.
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1000s"));
    CHECK(tarn_settings_parse("TARN_WORKERS", "1"));
    host_open();
    address at = {.v4 = loopback(0)};
    serving = serve(&at, TARN_SECONDS(60));
    port = ntohs(at.v4.sin_port);
}

static void stop(void)
{
    tarn_cancel(serving);
    CHECK_EQ(error_of(serving), TARN_CANCELLED);
    host_close();
}

static void visit(const char *bytes)
{
    int clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        clients[i] = client_open(port);
        client_send(clients[i], GET_ROOT GET_ROOT);
        reply_expect_greeting(clients[i]);
        reply_expect_greeting(clients[i]);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        CHECK(send_for_compression(clients[i], bytes, SIZE));
        reply got = reply_read(clients[i]);
        reply_check_compressed(&got, bytes, SIZE);
        client_send(clients[i], "bad\r\n");
        CHECK_EQ(reply_status(clients[i]), 400);
        client_expect_end(clients[i]);
    }
    while (totals_of("serve_client").in_use > 0)
        usleep(100);
}

static void visit_often(void *bytes)
{
    for (int i = 0; i < 10; i++)
        visit(bytes);
    size_t warm = heap_allocations();
    for (int i = 0; i < 10; i++)
        visit(bytes);
    CHECK_EQ(heap_allocations(), warm);
}

TEST(a_warm_server_allocates_nothing)
{
    start();
    char *bytes = noise(SIZE);
    host_run_beside(visit_often, bytes);
    CHECK_EQ(totals_of("zstd_contexts").created, 1);
    free(bytes);
    stop();
}

typedef struct {
    size_t granted, failures;
    bool hit;
} shortage;

// The request is answered, refused or dropped; and the next one is answered.
static void visit_in_shortage(void *ctx)
{
    shortage *self = ctx;
    heap_fail(self->granted, 1);
    int client = client_open(port);
    CHECK(send_for_compression(client, "abc", 3));
    reply got = reply_read(client);
    close(client);
    self->hit = heap_recover();
    if (got.status == 200) {
        reply_check_compressed(&got, "abc", 3);
    } else {
        CHECK(self->hit && (got.status == 0 || got.status == 503));
        self->failures++;
        reply_free(&got);
    }
    client = client_open(port);
    client_send(client, GET_ROOT);
    reply_expect_greeting(client);
    close(client);
}

TEST(each_allocation_may_fail)
{
    shortage plan = {.hit = true};
    for (; plan.hit; plan.granted++) {
        start();
        host_run_beside(visit_in_shortage, &plan);
        stop();
        CHECK_EQ(tarn_shutdown(), 0);
    }
    CHECK_GE(plan.failures, 10);
}

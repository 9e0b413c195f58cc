// TCP, with a plain socket as the peer.
#include "check.h"
#include "parts/client.h"
#include "parts/host.h"
#include <unistd.h>

// More than loopback's buffers hold.
enum { FLOOD = 16 << 20 };

static struct sockaddr_in address;
static tarn_uv_socket *listener, *near;
static int far;

static void pair_open(void)
{
    host_open();
    listener = host_listen(&address);
    far = client_open(ntohs(address.sin_port));
    near = must(tarn_uv_accept(listener)).ptr;
}

static void pair_close(void)
{
    must(tarn_uv_close(near));
    must(tarn_uv_close(listener));
    host_close();
}

static char *flood(void)
{
    uint32_t *words = malloc(FLOOD);
    CHECK(words);
    for (uint32_t i = 0; i < FLOOD / sizeof *words; i++)
        words[i] = i;
    return (char *)words;
}

static TARN_ASYNC(read_to_end, (tarn_uv_socket *, socket), (tarn_buffer **, all))
{
    TARN_BEGIN();
    do
        TARN_TRY(tarn_uv_read(socket, all));
    while (TARN_RESULT.value.i > 0);
    TARN_END;
}

TEST(queued_writes_arrive_whole_and_in_order)
{
    host_open();
    listener = host_listen(&address);
    tarn_task accepting = tarn_uv_accept(listener);
    near = must(tarn_uv_connect((struct sockaddr *)&address)).ptr;
    tarn_uv_socket *other = must(accepting).ptr;

    char *bytes = flood();
    tarn_buffer *all = NULL;
    tarn_task tasks[4];
    tasks[0] = tarn_uv_write(near, bytes, FLOOD - 5);
    CHECK(!tarn_done(tasks[0]));
    tasks[1] = tarn_uv_write(near, bytes + FLOOD - 5, 5);
    tasks[2] = tarn_uv_shutdown(near);
    tasks[3] = read_to_end(other, &all);
    must(tarn_when_all(tasks, COUNT_OF(tasks), NULL));
    CHECK(all);
    CHECK_EQ(all->size, FLOOD);
    CHECK_EQ(memcmp(all->data, bytes, FLOOD), 0);

    CHECK_EQ(must(tarn_uv_read(other, &all)).i, 0);
    CHECK_EQ(error_of(tarn_uv_write(near, "x", 1)), UV_EPIPE);
    tarn_buffer_put(all);
    free(bytes);
    must(tarn_uv_close(other));
    pair_close();
}

TEST(a_timed_out_read_holds_no_buffer_and_loses_nothing)
{
    pair_open();
    tarn_buffer **slot = calloc(1, sizeof(tarn_buffer *));
    CHECK(slot);
    CHECK_EQ(error_of(tarn_timeout(tarn_uv_read(near, slot), TARN_MS(2))), TARN_TIMED_OUT);
    CHECK(!*slot);
    free(slot); // A later write to it is for AddressSanitizer to find.

    client_send(far, "late");
    must(tarn_delay(TARN_MS(5)));
    tarn_buffer *buffer = NULL;
    CHECK_EQ(must(tarn_uv_read(near, &buffer)).i, 4);
    client_send(far, "r");
    must(tarn_delay(TARN_MS(5)));
    CHECK_STR(buffer->data, "late");
    CHECK_EQ(must(tarn_uv_read(near, &buffer)).i, 1);
    CHECK_STR(buffer->data, "later");
    tarn_buffer_put(buffer);
    close(far);
    pair_close();
}

TEST(a_timed_out_write_resets_the_connection)
{
    pair_open();
    char *bytes = flood();
    tarn_buffer *buffer = NULL;
    tarn_task reading = tarn_uv_read(near, &buffer);
    tarn_task first = tarn_uv_write(near, bytes, FLOOD);
    tarn_task second = tarn_uv_write(near, bytes, 1);
    tarn_task shutting = tarn_uv_shutdown(near);
    CHECK_EQ(error_of(tarn_timeout(first, TARN_MS(5))), TARN_TIMED_OUT);
    CHECK_EQ(error_of(second), TARN_CLOSED);
    free(bytes);
    CHECK_EQ(error_of(shutting), TARN_CLOSED);
    CHECK_EQ(error_of(reading), TARN_CLOSED);
    CHECK_EQ(error_of(tarn_uv_write(near, "x", 1)), TARN_CLOSED);
    CHECK_EQ(client_drain(far), ECONNRESET);
    pair_close();
}

TEST(closing_ends_what_is_pending_first)
{
    pair_open();
    char *bytes = flood();
    tarn_buffer *buffer = NULL;
    tarn_task pending[] = {tarn_uv_read(near, &buffer), tarn_uv_write(near, bytes, FLOOD),
                           tarn_uv_accept(listener)};
    tarn_task closing = tarn_uv_close(near);
    tarn_cancel(closing);
    must(closing);
    must(tarn_uv_close(listener));
    for (size_t i = 0; i < COUNT_OF(pending); i++)
        CHECK_EQ(tarn_take(pending[i]).error, TARN_CLOSED);
    CHECK_EQ(client_drain(far), ECONNRESET);
    free(bytes);
    host_close();
}

TEST(a_vanished_peer_is_an_error_and_not_a_signal)
{
    pair_open();
    client_vanish(far);
    tarn_buffer *buffer = NULL;
    CHECK_EQ(error_of(tarn_uv_read(near, &buffer)), UV_ECONNRESET);
    CHECK_EQ(error_of(tarn_uv_read(near, &buffer)), UV_ECONNRESET);
    tarn_buffer_put(buffer);
    must(tarn_uv_close(near));

    far = client_open(ntohs(address.sin_port));
    near = must(tarn_uv_accept(listener)).ptr;
    close(far);
    int error;
    while ((error = error_of(tarn_uv_write(near, "x", 1))) == 0)
        must(tarn_delay(TARN_MS(1)));
    CHECK_EQ(error, UV_EPIPE);
    pair_close();
}

TEST(a_cancelled_accept_takes_no_connection)
{
    pair_open();
    close(far);
    tarn_task accepting = tarn_uv_accept(listener);
    int clients[3];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = client_open(ntohs(address.sin_port));
    tarn_cancel(accepting);
    CHECK_EQ(error_of(accepting), TARN_CANCELLED);
    must(tarn_delay(TARN_MS(5)));
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        must(tarn_uv_close(must(tarn_uv_accept(listener)).ptr));
        client_expect_end(clients[i]);
    }
    pair_close();
}

TEST(failed_and_cancelled_attempts_leave_nothing)
{
    host_open();
    listener = host_listen(&address);
    struct sockaddr *at = (struct sockaddr *)&address;
    CHECK_EQ(error_of(tarn_uv_listen(at)), UV_EADDRINUSE);
    tarn_task connecting = tarn_uv_connect(at);
    tarn_cancel(connecting);
    CHECK_EQ(error_of(connecting), TARN_CANCELLED);
    must(tarn_uv_close(listener));

    // Bound, so that the port is nobody else's, but not listening.
    int deaf = socket(AF_INET, SOCK_STREAM, 0);
    address = loopback(0);
    CHECK_EQ(bind(deaf, at, sizeof address), 0);
    CHECK_EQ(getsockname(deaf, at, &(socklen_t){sizeof address}), 0);
    CHECK_EQ(error_of(tarn_uv_connect(at)), UV_ECONNREFUSED);
    close(deaf);

    at->sa_family = AF_UNSPEC;
    CHECK_EQ(error_of(tarn_uv_connect(at)), UV_EINVAL);
    CHECK_EQ(error_of(tarn_uv_listen(at)), UV_EINVAL);
    host_close();
}

static void use_from_afar(void *reading)
{
    CHECK_EQ(tarn_take(tarn_uv_write(near, "x", 1)).error, TARN_INVALID);
    CHECK_EQ(tarn_take(tarn_uv_close(near)).error, TARN_INVALID);
    CHECK(tarn_cancel(*(tarn_task *)reading));
    CHECK_EQ(tarn_wait(*(tarn_task *)reading).error, TARN_CANCELLED);
}

TEST(mistakes_are_refused_and_any_thread_may_cancel)
{
    pair_open();
    tarn_buffer *buffer = NULL;
    tarn_task reading = tarn_uv_read(near, &buffer);
    CHECK_EQ(error_of(tarn_uv_read(near, &buffer)), TARN_BUSY);
    CHECK_EQ(error_of(tarn_uv_read(near, NULL)), TARN_INVALID);
    CHECK_EQ(error_of(tarn_uv_read(listener, &buffer)), TARN_INVALID);
    CHECK_EQ(error_of(tarn_uv_write(NULL, "x", 1)), TARN_INVALID);
    CHECK_EQ(error_of(tarn_uv_accept(near)), TARN_INVALID);
    must(tarn_uv_close(NULL));
    host_run_beside(use_from_afar, &reading);
    close(far);
    pair_close();
}

static void drop_from_afar(void *accepting)
{
    tarn_result result = tarn_wait(*(tarn_task *)accepting);
    CHECK_EQ(result.error, 0);
    tarn_result_drop(&result);
    client_expect_end(far);
}

static void await_end(void *ctx)
{
    (void)ctx;
    client_expect_end(far);
}

TEST(a_connection_that_nobody_receives_is_closed)
{
    pair_open();
    close(far);
    tarn_forget(tarn_uv_accept(listener));
    far = client_open(ntohs(address.sin_port));
    host_run_beside(await_end, NULL);

    tarn_task accepting = tarn_uv_accept(listener);
    far = client_open(ntohs(address.sin_port));
    host_run_beside(drop_from_afar, &accepting);
    pair_close();
}

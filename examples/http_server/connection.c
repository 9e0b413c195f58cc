#include "connection.h"

#include "routes.h"

#include <tarn/tarn.h>

// Answers to pipelined requests share a write, up to this size.
enum { BATCH_BYTES = 32 << 10 };

// How long a client gets to read its last answer while it is still sending.
#define LINGER TARN_SECONDS(1)

// Between requests it holds no buffer.
typedef struct connection {
    clients *all;
    LIST_ENTRY(connection) link;
    tarn_uv_socket *socket;
    tarn_task idle_read; // The latest read that waited for a request to begin.
    tarn_buffer *input;
    size_t parsed; // Of `input`.
    tarn_buffer *output;
    request request;
    response response;
} connection;

static void put_back(tarn_buffer **buffer)
{
    tarn_buffer_put(*buffer);
    *buffer = NULL;
}

// Whether the input holds enough of a request to answer it.
static bool parse(connection *client)
{
    tarn_buffer *input = client->input;
    if (!input)
        return false;
    client->parsed +=
        request_parse(&client->request, input->data + client->parsed, input->size - client->parsed);
    if (client->parsed == input->size) {
        put_back(&client->input);
        client->parsed = 0;
    }
    return client->request.complete || client->request.refusal;
}

static TARN_ASYNC(flush, (connection *, client))
{
    TARN_BEGIN();
    if (client->output)
        TARN_TRY(
            tarn_within(tarn_uv_write(client->socket, client->output->data, client->output->size),
                        client->all->timeout));
    TARN_FINALLY;
    put_back(&client->output);
    TARN_END;
}

// Succeeds once the request is complete or refused. Fails if the client is gone, or sends no other.
static TARN_ASYNC(receive, (connection *, client))
{
    TARN_BEGIN(int64_t deadline; bool waited;);
    while (!parse(client)) {
        if (client->request.expects_continue && !response_format_continue(&client->output))
            TARN_RETURN(tarn_fail(TARN_NO_MEMORY));
        client->request.expects_continue = false;
        TARN_TRY(flush(client));
        if (client->all->stopping && !client->request.begun)
            TARN_RETURN(tarn_fail(TARN_CLOSED));

        // One deadline for the whole request, so that a trickle of bytes cannot extend it.
        if (!self->deadline && (self->waited || client->request.begun))
            self->deadline = tarn_now() + client->all->timeout;
        self->waited = true;
        tarn_task read;
        read = tarn_uv_read(client->socket, &client->input);
        if (!client->request.begun)
            client->idle_read = read;
        TARN_CATCH(
            tarn_within(read, self->deadline ? self->deadline - tarn_now() : client->all->timeout));

        if (!TARN_RESULT.error && TARN_RESULT.value.i > 0)
            continue;
        if (!client->request.begun || (TARN_RESULT.error && TARN_RESULT.error != TARN_TIMED_OUT))
            TARN_RETURN(tarn_fail(TARN_CLOSED));
        client->request.refusal =
            TARN_RESULT.error ? HTTP_STATUS_REQUEST_TIMEOUT : HTTP_STATUS_BAD_REQUEST;
        TARN_RETURN(tarn_ok());
    }
    TARN_END;
}

// Adds the request's answer to the output. Succeeds with whether it is the connection's last.
static TARN_ASYNC(answer, (connection *, client))
{
    TARN_BEGIN(bool last;);
    client->response.status = client->request.refusal;
    if (!client->request.refusal) {
        TARN_CATCH(route(&client->request, &client->response));
        if (TARN_RESULT.error) {
            response_clear(&client->response);
            client->response.status = TARN_RESULT.error == TARN_NO_MEMORY
                                          ? HTTP_STATUS_SERVICE_UNAVAILABLE
                                          : HTTP_STATUS_INTERNAL_SERVER_ERROR;
        }
    }
    self->last = client->request.refusal || !client->request.keep_alive || client->all->stopping;
    // Without memory for this answer, those before it still go out.
    if (!response_format(&client->response, &client->request, self->last, &client->output))
        self->last = true;
    TARN_RETURN(tarn_ok_int(self->last));
    TARN_FINALLY;
    response_clear(&client->response);
    request_clear(&client->request);
    TARN_END;
}

// Closing with input unread resets the connection, which can destroy an answer on its way.
static TARN_ASYNC(linger, (connection *, client))
{
    TARN_BEGIN();
    TARN_TRY(tarn_uv_shutdown(client->socket));
    do {
        put_back(&client->input);
        TARN_TRY(tarn_uv_read(client->socket, &client->input));
    } while (TARN_RESULT.value.i > 0);
    TARN_END;
}

TARN_ASYNC(serve_client, (clients *, all), (tarn_uv_socket *, socket))
{
    TARN_BEGIN(connection client; bool last;);
    self->client.all = all;
    self->client.socket = socket;
    LIST_INSERT_HEAD(&all->open, &self->client, link);
    while (!self->last) {
        TARN_TRY(receive(&self->client));
        TARN_TRY(answer(&self->client));
        self->last = TARN_RESULT.value.i;
        if (self->last || self->client.output->size >= BATCH_BYTES)
            TARN_TRY(flush(&self->client));
    }
    TARN_AWAIT(tarn_within(linger(&self->client), LINGER));

    TARN_FINALLY;
    LIST_REMOVE(&self->client, link);
    request_clear(&self->client.request);
    tarn_buffer_put(self->client.input);
    tarn_buffer_put(self->client.output);
    TARN_AWAIT(tarn_uv_close(socket));
    TARN_OUTCOME = tarn_ok(); // However a client leaves, the server has not failed.
    TARN_END;
}

void dismiss_clients(clients *all)
{
    all->stopping = true;
    for (connection *client = LIST_FIRST(&all->open); client; client = LIST_NEXT(client, link))
        tarn_cancel(client->idle_read);
}

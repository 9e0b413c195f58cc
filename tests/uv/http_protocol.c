// What the server answers, to good requests and bad.
#include "check.h"
#include "parts/reply.h"
#include "parts/server_process.h"
#include "request.h"
#include <unistd.h>

#define HOST " HTTP/1.1\r\nHost: test\r\n"
#define CHUNKED "POST /compress" HOST "Transfer-Encoding: chunked\r\n\r\n"
#define CLOSES "\r\nConnection: close\r\n"

static void expect_last(int client, int status)
{
    reply got = reply_read(client);
    CHECK_EQ(got.status, status);
    CHECK(strstr(got.head, CLOSES));
    reply_free(&got);
    client_expect_end(client);
}

TEST(routes_answer_on_one_connection)
{
    static const struct {
        const char *request;
        int status;
        const char *header;
    } cases[] = {
        {GET_ROOT, 200, " GMT\r\n"},
        {"\r\nGET /?a=b" HOST "\r\n", 200, "\r\nContent-Length: 16\r\n"},
        {"GET http://test" HOST "\r\n", 200, "\r\nContent-Type: text/plain"},
        {"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", 200, "\r\nConnection: keep-alive\r\n"},
        {"GET /" HOST "Connection: upgrade\r\nUpgrade: h2c\r\n\r\n", 200, ""},
        {"GET / HTTP/1.1\r\nEmpty:\r\nhOsT: test\r\nHostile: no\r\n\r\n", 200, ""},
        {"GET /missing" HOST "\r\n", 404, "404 Not Found"},
        {"POST /" HOST "Content-Length: 2\r\n\r\nhi", 405, "\r\nAllow: GET, HEAD\r\n"},
        {"GET /compress" HOST "\r\n", 405, "\r\nAllow: POST\r\n"},
    };
    server_process server = server_start("60");
    int client = client_open(server.port);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        client_send(client, cases[i].request);
        reply got = reply_read(client);
        CHECK_EQ(got.status, cases[i].status);
        CHECK(strstr(got.head, cases[i].header));
        reply_free(&got);
    }
    client_send(client, "HEAD /" HOST "\r\n");
    CHECK_EQ(reply_read_head(client).size, strlen(GREETING));
    client_send(client, "GET /" HOST "Connection: close\r\n\r\n" GET_ROOT);
    expect_last(client, 200);

    client = client_open(server.port);
    client_send(client, "GET / HTTP/1.0\r\n\r\n");
    expect_last(client, 200);
    server_stop(&server);
}

TEST(bodies_come_back_compressed)
{
    server_process server = server_start("60");
    int client = client_open(server.port);
    char *bytes = noise(MOST_BODY);
    static const size_t sizes[] = {0, 1, 16383, 16384, 100000, MOST_BODY};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK(send_for_compression(client, bytes, sizes[i]));
        reply got = reply_read(client);
        reply_check_compressed(&got, bytes, sizes[i]);
    }
    free(bytes);

    client_send(client, "POST /compress" HOST "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    CHECK_EQ(reply_status(client), 100);
    client_send(client, "hi");
    reply got = reply_read(client);
    reply_check_compressed(&got, "hi", 2);
    close(client);
    server_stop(&server);
}

// Every split of a request must parse alike.
TEST(a_request_may_arrive_in_any_two_pieces)
{
    static const char text[] = "POST /compress?x" HOST "Expect: 100-continue\r\n"
                               "Transfer-Encoding: chunked\r\n\r\n"
                               "2\r\nab\r\n1\r\nc\r\n0\r\nHost: trailer\r\n\r\n" GET_ROOT;
    size_t whole = strlen(text) - strlen(GET_ROOT);
    for (size_t cut = 0; cut < whole; cut++) {
        request parsed = {0};
        CHECK_EQ(request_parse(&parsed, text, cut), cut);
        CHECK(!parsed.complete);
        CHECK_EQ(request_parse(&parsed, text + cut, strlen(text) - cut), whole - cut);
        CHECK(parsed.complete && parsed.expects_continue && !parsed.refusal);
        CHECK_STR(parsed.target->data, "/compress");
        CHECK_STR(parsed.body->data, "abc");
        request_clear(&parsed);
    }
}

TEST(a_wrong_chunk_size_is_refused_in_any_two_pieces)
{
    static const char text[] = CHUNKED "1\r\nx\rz0\r\n\r\n";
    for (size_t cut = 0; cut < strlen(text); cut++) {
        request parsed = {0};
        request_parse(&parsed, text, cut);
        if (!parsed.refusal)
            request_parse(&parsed, text + cut, strlen(text) - cut);
        CHECK_EQ(parsed.refusal, 400);
        request_clear(&parsed);
    }
}

TEST(pipelined_requests_are_answered_in_order)
{
    enum { ROUNDS = 300 };
    server_process server = server_start("60");
    int client = client_open(server.port);
    tarn_buffer *text = tarn_buffer_get();
    for (int i = 0; i < ROUNDS; i++)
        CHECK(tarn_buffer_printf(text, CHUNKED "3\r\n%03d\r\n0\r\n\r\n" GET_ROOT, i));
    CHECK(tarn_buffer_printf(text, "nonsense\r\n\r\n" GET_ROOT));
    client_send(client, text->data);
    CHECK_EQ(shutdown(client, SHUT_WR), 0);
    for (int i = 0; i < ROUNDS; i++) {
        char digits[16];
        (void)snprintf(digits, sizeof digits, "%03d", i);
        reply got = reply_read(client);
        reply_check_compressed(&got, digits, 3);
        reply_expect_greeting(client);
    }
    expect_last(client, 400);
    tarn_buffer_put(text);
    server_stop(&server);
}

TEST(malformed_requests_get_400)
{
    static const char *const cases[] = {
        "\x16\x03\x01\x02\xff",
        "FETCH /" HOST "\r\n",
        "GET /\r\n\r\n",
        "GET / HTTP/2.0\r\nHost: test\r\n\r\n",
        "GET /a\x01" HOST "\r\n",
        "GET / HTTP/1.1\r\n\r\n",
        "GET /" HOST "Host: other\r\n\r\n",
        "GET /" HOST "No colon\r\n\r\n",
        "GET /" HOST "Content-Length : 1\r\n\r\nx",
        "GET /" HOST "Content-Length: -1\r\n\r\n",
        "GET /" HOST "Content-Length: 99999999999999999999999\r\n\r\n",
        "GET /" HOST "Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx",
        "GET /" HOST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "GET /" HOST "Transfer-Encoding: other\r\n\r\n",
        CHUNKED "zz\r\n",
        CHUNKED "1\r\nxyz0\r\n\r\n",
    };
    server_process server = server_start("60");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        (void)fprintf(stderr, "  case %zu\n", i);
        int client = client_open(server.port);
        client_send(client, cases[i]);
        expect_last(client, 400);
    }
    int client = client_open(server.port);
    client_send(client, "POST /compress" HOST "Content-Length: 9\r\n\r\nshort");
    CHECK_EQ(shutdown(client, SHUT_WR), 0);
    expect_last(client, 400);
    server_await_clients(&server, 0);
    server_stop(&server);
}

// The client reads only after sending everything, so the server must not hang up on it.
TEST(oversized_requests_get_their_4xx)
{
    static const struct {
        const char *before;
        int filler;
        const char *after;
        int status;
    } cases[] = {
        {"GET /", MOST_TARGET - 1, HOST "Connection: close\r\n\r\n", 404},
        {"GET /", MOST_TARGET, HOST "\r\n", 414},
        {"GET /", MOST_BODY, HOST "\r\n", 414},
        {"GET /" HOST "Connection: close\r\nX: ", MOST_HEAD - 100, "\r\n\r\n", 200},
        {"GET /" HOST "X: ", MOST_HEAD, "\r\n\r\n", 431},
        {"GET /" HOST "X: ", MOST_BODY, "", 431},
        {"POST /compress" HOST "Content-Length: 1048577\r\n\r\n", MOST_BODY + 1, "", 413},
        {"POST /compress" HOST "Content-Length: 9999999999\r\nExpect: 100-continue\r\n\r\n", 0, "",
         413},
        {CHUNKED "100001\r\n", MOST_BODY + 1, "\r\n0\r\n\r\n", 413},
    };
    server_process server = server_start("60");
    static char filler[MOST_BODY + 1];
    memset(filler, 'a', sizeof filler);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int client = client_open(server.port);
        client_send(client, cases[i].before);
        CHECK(client_try_send(client, filler, (size_t)cases[i].filler));
        client_send(client, cases[i].after);
        expect_last(client, cases[i].status);
    }
    server_stop(&server);
}

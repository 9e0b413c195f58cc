// The command line, and curl as a client.
#include "check.h"
#include "parts/reply.h"
#include "parts/server_process.h"
#include <signal.h>

static char output[4096];

#define RUN(...) run_program((const char *[]){__VA_ARGS__, NULL}, output, sizeof output)

TEST(bad_arguments_are_named)
{
    static const char *const ports[] = {"", "http", "65536", "80x", " 80", "18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(ports); i++) {
        CHECK_EQ(RUN(HTTP_SERVER, ports[i]), 2);
        CHECK(strstr(output, "PORT must be a number from 0 to 65535"));
    }
    static const char *const timeouts[] = {"", "0", "-1", "nan", "1s", "1e99"};
    for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
        CHECK_EQ(RUN(HTTP_SERVER, "--timeout", timeouts[i], "0"), 2);
        CHECK(strstr(output, "--timeout must be"));
    }
    CHECK_EQ(RUN(HTTP_SERVER, "--host", "localhost", "0"), 2);
    CHECK(strstr(output, "--host must be"));
    CHECK_EQ(RUN(HTTP_SERVER), 2);
    CHECK(strstr(output, "usage:"));
    CHECK_EQ(RUN(HTTP_SERVER, "0", "0"), 2);
    CHECK_EQ(RUN(HTTP_SERVER, "--help"), 0);
    CHECK(strstr(output, "usage:"));
}

TEST(a_port_in_use_is_named)
{
    server_process server = server_start("60");
    char port[16], expected[128];
    (void)snprintf(port, sizeof port, "%d", server.port);
    (void)snprintf(expected, sizeof expected,
                   "http_server: cannot listen on 127.0.0.1:%s: address already in use\n", port);
    CHECK_EQ(RUN(HTTP_SERVER, port), 1);
    CHECK_STR(output, expected);
    CHECK_EQ(kill(server.id, SIGINT), 0);
    server_await_exit(&server);
}

#define CURL "curl -q --silent --show-error --noproxy '*' --max-time 30 "

TEST(curl_gets_and_posts)
{
    server_process server = server_start("60");
    char url[64];
    (void)snprintf(url, sizeof url, "http://127.0.0.1:%d", server.port);

    static const char get_twice[] = CURL "-w '%{http_code} %{num_connects}\\n' $0/ $0/";
    CHECK_EQ(RUN("sh", "-c", get_twice, url), 0);
    CHECK_STR(output, GREETING "200 1\n" GREETING "200 0\n");

    // From a pipe, curl sends chunks, and waits for a 100 first.
    static const char stream[] =
        "seq 100000 | " CURL "-X POST -T - $0/compress | zstd -d | sed -n '1p;$p;$='";
    CHECK_EQ(RUN("sh", "-c", stream, url), 0);
    CHECK_STR(output, "1\n100000\n100000\n");

    static const char too_much[] = "seq 1000000 | " CURL "--data-binary @- $0/compress";
    CHECK_EQ(RUN("sh", "-c", too_much, url), 0);
    CHECK_STR(output, "Payload Too Large\n");
    server_stop(&server);
}

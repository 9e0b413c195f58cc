// Name lookup, of names that need no name server.
#include "check.h"
#include "parts/host.h"

static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                        .ai_socktype = SOCK_STREAM};

static void expect_address(tarn_task lookup, const char *text)
{
    struct addrinfo *found = must(lookup).ptr;
    char host[INET6_ADDRSTRLEN], port[8];
    CHECK_EQ(getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, port, sizeof port,
                         NI_NUMERICHOST | NI_NUMERICSERV),
             0);
    CHECK_STR(host, text);
    CHECK_STR(port, "8080");
    uv_freeaddrinfo(found);
}

TEST(names_and_numbers_resolve)
{
    host_open();
    expect_address(tarn_uv_resolve("localhost", "8080", &(struct addrinfo){.ai_family = AF_INET}),
                   "127.0.0.1");
    expect_address(tarn_uv_resolve("::1", "8080", &numeric), "::1");
    CHECK_EQ(error_of(tarn_uv_resolve("localhost", "8080", &numeric)), UV_EAI_NONAME);
    CHECK_EQ(error_of(tarn_uv_resolve(NULL, NULL, NULL)), UV_EINVAL);
    tarn_forget(tarn_uv_resolve("127.0.0.1", "8080", &numeric)); // LeakSanitizer sees a kept list.
    host_close();
}

TEST(a_queued_lookup_has_its_own_arguments_and_can_be_cancelled)
{
    host_open();
    host_block_threads();
    char host[] = "127.0.0.1";
    tarn_task kept = tarn_uv_resolve(host, "8080", &numeric);
    host[8] = '2';
    CHECK_EQ(error_of(tarn_timeout(tarn_uv_resolve(host, "8080", &numeric), TARN_MS(1))),
             TARN_TIMED_OUT);
    host_unblock_threads();
    expect_address(kept, "127.0.0.1");
    host_close();
}

#define CHECK_NO_MAIN
#include "client.h"

#include "check.h"
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int client_try_open(int port)
{
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(client >= 0);
    struct timeval patience = {.tv_sec = 30};
    CHECK_EQ(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    CHECK_EQ(setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience), 0);
    struct sockaddr_in address = loopback(port);
    if (connect(client, (struct sockaddr *)&address, sizeof address) == 0)
        return client;
    CHECK(errno == ECONNREFUSED || errno == ECONNRESET);
    close(client);
    return -1;
}

int client_open(int port)
{
    int client = client_try_open(port);
    CHECK(client >= 0);
    return client;
}

bool client_try_send(int client, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(client, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0) {
            CHECK(errno == EPIPE || errno == ECONNRESET);
            return false;
        }
        done += (size_t)sent;
    }
    return true;
}

void client_send(int client, const char *text)
{
    CHECK(client_try_send(client, text, strlen(text)));
}

bool client_receive(int client, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(client, (char *)bytes + done, size - done, 0);
        if (got <= 0) {
            CHECK(got == 0 || errno == ECONNRESET);
            return false;
        }
        done += (size_t)got;
    }
    return true;
}

int client_drain(int client)
{
    char bytes[16384];
    ssize_t got;
    while ((got = recv(client, bytes, sizeof bytes, 0)) > 0)
        continue;
    int error = got < 0 ? errno : 0;
    CHECK(error != EAGAIN);
    close(client);
    return error;
}

void client_expect_end(int client)
{
    CHECK_EQ(recv(client, &(char){0}, 1, 0), 0);
    close(client);
}

void client_vanish(int client)
{
    struct linger none = {.l_onoff = 1};
    CHECK_EQ(setsockopt(client, SOL_SOCKET, SO_LINGER, &none, sizeof none), 0);
    close(client);
}

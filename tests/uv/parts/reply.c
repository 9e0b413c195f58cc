#define CHECK_NO_MAIN
#include "reply.h"

#include "check.h"
#include "support/random.h"
#include <sys/socket.h>
#include <zstd.h>

reply reply_read_head(int client)
{
    reply self = {0};
    size_t size = 0;
    // Peeks, so as to take nothing past the head.
    for (const char *end = NULL; !end;) {
        ssize_t seen = recv(client, self.head + size, sizeof self.head - 1 - size, MSG_PEEK);
        if (size == 0 && (seen == 0 || (seen < 0 && errno == ECONNRESET)))
            return self;
        CHECK(seen > 0);
        end = strstr(self.head, "\r\n\r\n");
        size_t reached = end ? (size_t)(end + 4 - self.head) : size + (size_t)seen;
        CHECK(client_receive(client, self.head + size, reached - size));
        size = reached;
    }
    self.head[size] = '\0';
    CHECK_EQ(strncmp(self.head, "HTTP/1.1 ", 9), 0);
    self.status = (int)strtol(self.head + 9, NULL, 10);
    const char *length = strstr(self.head, "\r\nContent-Length:");
    self.size = length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    return self;
}

reply reply_read(int client)
{
    reply self = reply_read_head(client);
    self.body = calloc(self.size + 1, 1);
    CHECK(self.body);
    CHECK(client_receive(client, self.body, self.size));
    return self;
}

void reply_free(reply *self)
{
    free(self->body);
    self->body = NULL;
}

int reply_status(int client)
{
    reply self = reply_read(client);
    reply_free(&self);
    return self.status;
}

void reply_expect_greeting(int client)
{
    reply self = reply_read(client);
    CHECK_EQ(self.status, 200);
    CHECK_STR(self.body, GREETING);
    reply_free(&self);
}

bool send_for_compression(int client, const void *bytes, size_t size)
{
    // In one send, which Nagle's algorithm does not hold up.
    enum { HEAD_ROOM = 128 };
    char *text = malloc(HEAD_ROOM + size);
    CHECK(text);
    size_t head = (size_t)snprintf(
        text, HEAD_ROOM, "POST /compress HTTP/1.1\r\nHost: test\r\nContent-Length: %zu\r\n\r\n",
        size);
    memcpy(text + head, bytes, size);
    bool sent = client_try_send(client, text, head + size);
    free(text);
    return sent;
}

void reply_check_compressed(reply *self, const void *bytes, size_t size)
{
    CHECK_EQ(self->status, 200);
    CHECK(strstr(self->head, "\r\nContent-Type: application/zstd\r\n"));
    char *plain = malloc(size + 1);
    CHECK(plain);
    CHECK_EQ(ZSTD_decompress(plain, size + 1, self->body, self->size), size);
    CHECK_EQ(memcmp(plain, bytes, size), 0);
    free(plain);
    reply_free(self);
}

char *noise(size_t size)
{
    char *bytes = malloc(size);
    CHECK(bytes);
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)random_below(&seed, 256);
    return bytes;
}

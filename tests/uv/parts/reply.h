// The client's side of HTTP, written without the server's parser.
#ifndef TESTS_UV_REPLY_H
#define TESTS_UV_REPLY_H

#include "client.h"

#define GET_ROOT "GET / HTTP/1.1\r\nHost: test\r\n\r\n"
#define GREETING "Hello from tarn\n"

typedef struct {
    int status; // 0 if the stream ended before the reply began.
    char head[512];
    char *body; // With a NUL after it. It lasts until reply_free().
    size_t size;
} reply;

// Both fail the test if a reply is cut short.
reply reply_read_head(int client);
reply reply_read(int client);
void reply_free(reply *self);

// Reads a reply, and returns its status.
int reply_status(int client);

// Checks that the next reply is the one for GET_ROOT.
void reply_expect_greeting(int client);

// Sends a POST to /compress. False if the peer has gone.
bool send_for_compression(int client, const void *bytes, size_t size);

// Checks that a reply is a 200 that decompresses to these bytes, and frees it.
void reply_check_compressed(reply *self, const void *bytes, size_t size);

// Bytes that hardly compress, for the caller to free.
char *noise(size_t size);

#endif

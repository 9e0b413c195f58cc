// Plain blocking sockets on loopback. A call that stalls for 30 seconds fails the test.
#ifndef TESTS_UV_CLIENT_H
#define TESTS_UV_CLIENT_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

struct sockaddr_in loopback(int port);

// A descriptor; or -1 if the connection is refused, which client_open() does not allow.
int client_try_open(int port);
int client_open(int port);

// False if the peer has gone.
bool client_try_send(int client, const void *bytes, size_t size);
void client_send(int client, const char *text);

// Fills `bytes`. False if the stream ends first.
bool client_receive(int client, void *bytes, size_t size);

// Reads to the end of the stream, and closes. Returns 0 for a clean end, or else errno.
int client_drain(int client);

// Checks that the stream ends cleanly, with nothing more in it, and closes.
void client_expect_end(int client);

// Closes with a reset.
void client_vanish(int client);

#endif

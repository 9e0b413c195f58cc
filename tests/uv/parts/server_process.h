// The real http_server, as a child that dies with the test.
#ifndef TESTS_UV_SERVER_PROCESS_H
#define TESTS_UV_SERVER_PROCESS_H

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    FILE *output; // Its stdout and stderr.
    int port;
    size_t descriptors; // Those that it has with no client.
} server_process;

// Starts it on a free port. `timeout` is in seconds. It gets the usual soft limit on descriptors.
server_process server_start(const char *timeout);

// Waits until it holds this many connections.
void server_await_clients(const server_process *server, size_t count);

// Waits for its exit, and checks that it was clean, with nothing in use and nothing else to say.
void server_await_exit(server_process *server);

// Sends SIGTERM first.
void server_stop(server_process *server);

// Runs a program to its end, and returns its exit status. `output` gets stdout and stderr.
int run_program(const char *const *words, char *output, size_t size);

#endif

// Runs wrk against a server on a thread of this process.
#ifndef BENCH_HTTP_LOAD_H
#define BENCH_HTTP_LOAD_H

#include <uv.h>

enum { LOAD_TIMEOUT_MS = 10000 };

// Each subject defines this. It starts its server on `loop`, and gives `at` the real port.
void load_listen(uv_loop_t *loop, struct sockaddr_in *at);

#endif

// Listens, owns the connections, and stops them gracefully.
#ifndef HTTP_SERVER_SERVER_H
#define HTTP_SERVER_SERVER_H

#include <tarn/uv.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

// Serves on this thread's libuv loop until it is cancelled. Then it lets requests that have begun
// finish, for up to two seconds. If it cannot listen, it has failed already; otherwise `at`, which
// is not kept, now has the real port.
//
// `timeout` bounds each wait for a request, the arrival of a whole one, and each write.
TARN_NODISCARD tarn_task serve(address *at, int64_t timeout);

#endif

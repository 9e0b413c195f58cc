// One client, from its first request to its close.
#ifndef HTTP_SERVER_CONNECTION_H
#define HTTP_SERVER_CONNECTION_H

#include <sys/queue.h>
#include <tarn/uv.h>

// What a server's connections share. Set `timeout`, and zero the rest.
typedef struct clients {
    int64_t timeout;
    bool stopping;
    LIST_HEAD(, connection) open;
} clients;

// Answers a client's requests, and then closes its socket. It fails only if it could not start,
// and then the socket is still the caller's.
TARN_NODISCARD tarn_task serve_client(clients *all, tarn_uv_socket *socket);

// Ends the connections that are between requests, and has the others end after their present one.
// Call it from a task, so that none of them runs meanwhile.
void dismiss_clients(clients *all);

#endif

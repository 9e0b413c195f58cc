// Builds one HTTP request at a time from the bytes of a connection.
#ifndef HTTP_SERVER_REQUEST_H
#define HTTP_SERVER_REQUEST_H

#include <http_parser.h>
#include <tarn/buffer.h>

enum { MOST_TARGET = 8 << 10, MOST_HEAD = 16 << 10, MOST_BODY = 1 << 20 };

// The start of a header's name or value, which may arrive in pieces. Those that matter are shorter.
typedef struct request_word {
    char text[15];
    unsigned char size;
} request_word;

// All zeros is ready for the first byte.
typedef struct request {
    bool begun, complete;
    bool keep_alive;
    bool expects_continue;    // The client is waiting for leave to send the body.
    enum http_status refusal; // If not 0, the only answer that it can have.
    tarn_buffer *target;      // Once the head is complete, just the path.
    tarn_buffer *body;        // NULL if it has none.
    http_parser parser;       // Has the method and the version.

    request_word name, value;
    bool in_value;
    unsigned hosts;
    const char *end;  // Of the bytes being parsed.
    const char *owed; // If not NULL, what must come next.
} request;

// Returns how many of the bytes it used: all, unless the request is now complete or refused.
size_t request_parse(request *self, const char *bytes, size_t size);

// Puts its buffers back, and makes it ready for the next.
void request_clear(request *self);

#endif

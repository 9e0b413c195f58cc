// An answer, and its form on the wire.
#ifndef HTTP_SERVER_RESPONSE_H
#define HTTP_SERVER_RESPONSE_H

#include "request.h"

// All zeros is a 200 in plain text.
typedef struct response {
    enum http_status status;
    const char *type;  // The media type.
    const char *allow; // For a 405: the methods that would do.
    tarn_buffer *body; // If NULL, the body is a line that names the status.
} response;

// Appends the answer to `*output`, which it gets if that is NULL. `last` tells the client that the
// connection ends here. False, with nothing appended, for lack of memory.
bool response_format(const response *self, const request *to, bool last, tarn_buffer **output);

// Likewise, the interim answer that asks for a request's body.
bool response_format_continue(tarn_buffer **output);

// Puts its buffer back, and zeroes it.
void response_clear(response *self);

#endif

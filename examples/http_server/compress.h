// The route that does its work on another thread.
#ifndef HTTP_SERVER_COMPRESS_H
#define HTTP_SERVER_COMPRESS_H

#include "response.h"

#include <tarn/task.h>

// Answers with the request's body as a zstd frame.
TARN_NODISCARD tarn_task compress_body(const request *in, response *out);

#endif

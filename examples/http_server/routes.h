// What the server answers.
#ifndef HTTP_SERVER_ROUTES_H
#define HTTP_SERVER_ROUTES_H

#include "response.h"

#include <tarn/task.h>

// Fills in the answer to a complete request. Both are lent.
TARN_NODISCARD tarn_task route(const request *in, response *out);

#endif

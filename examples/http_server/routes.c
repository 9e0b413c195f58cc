#include "routes.h"

#include "compress.h"

#include <string.h>
#include <tarn/inspect.h>
#include <tarn/sync.h>

static tarn_task greet(const request *in, response *out)
{
    (void)in;
    static const char text[] = "Hello from tarn\n";
    bool fits = tarn_buffer_append(out->body, text, sizeof text - 1);
    return tarn_ready(fits ? tarn_ok() : tarn_fail(TARN_NO_MEMORY));
}

static tarn_result write_metrics(void *body)
{
    return tarn_snapshot_write(NULL, TARN_FORMAT_PROMETHEUS, body) ? tarn_ok()
                                                                   : tarn_fail(TARN_NO_MEMORY);
}

// On a worker, since a snapshot's time grows with the tasks.
static tarn_task metrics(const request *in, response *out)
{
    (void)in;
    out->type = "text/plain; version=0.0.4; charset=utf-8";
    return tarn_run(write_metrics, out->body);
}

// One row for each path. A handler finds an empty buffer in `out->body`.
static const struct {
    const char *path;
    enum http_method method; // GET serves HEAD too.
    tarn_task (*handler)(const request *in, response *out);
} routes[] = {
    {"/", HTTP_GET, greet},
    {"/compress", HTTP_POST, compress_body},
    {"/metrics", HTTP_GET, metrics},
};

tarn_task route(const request *in, response *out)
{
    enum http_method method = in->parser.method == HTTP_HEAD ? HTTP_GET : in->parser.method;
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        if (strcmp(routes[i].path, in->target->data) != 0)
            continue;
        if (routes[i].method == method) {
            out->body = tarn_buffer_get();
            return out->body ? routes[i].handler(in, out) : tarn_ready(tarn_fail(TARN_NO_MEMORY));
        }
        out->status = HTTP_STATUS_METHOD_NOT_ALLOWED;
        out->allow = routes[i].method == HTTP_GET ? "GET, HEAD" : http_method_str(routes[i].method);
        return tarn_ready(tarn_ok());
    }
    out->status = HTTP_STATUS_NOT_FOUND;
    return tarn_ready(tarn_ok());
}

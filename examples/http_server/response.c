#include "response.h"

#include <string.h>
#include <time.h>

static const char *date(void)
{
    static _Thread_local time_t formatted;
    static _Thread_local char text[sizeof "Thu, 01 Jan 1970 00:00:00 GMT"];
    time_t now = time(NULL);
    struct tm parts;
    if (now != formatted && gmtime_r(&now, &parts)) {
        (void)strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", &parts);
        formatted = now;
    }
    return text;
}

static bool put(tarn_buffer *output, const char *text)
{
    return tarn_buffer_append(output, text, strlen(text));
}

static bool ensure(tarn_buffer **output)
{
    return *output || (*output = tarn_buffer_get());
}

static const char *connection_header(const request *to, bool last)
{
    if (last)
        return "Connection: close\r\n";
    return to->parser.http_minor == 0 ? "Connection: keep-alive\r\n" : "";
}

static bool format(const response *self, const request *to, bool last, tarn_buffer *output)
{
    enum http_status status = self->status ? self->status : HTTP_STATUS_OK;
    const char *reason = http_status_str(status);
    const tarn_buffer *body = self->body;
    if (!tarn_buffer_printf(
            output, "HTTP/1.1 %d %s\r\nDate: %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s",
            (int)status, reason, date(), self->type ? self->type : "text/plain; charset=utf-8",
            body ? body->size : strlen(reason) + 1, connection_header(to, last)))
        return false;
    if (self->allow && !tarn_buffer_printf(output, "Allow: %s\r\n", self->allow))
        return false;
    if (!put(output, "\r\n"))
        return false;
    if (to->parser.method == HTTP_HEAD)
        return true;
    return body ? tarn_buffer_append(output, body->data, body->size)
                : put(output, reason) && put(output, "\n");
}

bool response_format(const response *self, const request *to, bool last, tarn_buffer **output)
{
    if (!ensure(output))
        return false;
    size_t before = (*output)->size;
    if (format(self, to, last, *output))
        return true;
    tarn_buffer_truncate(*output, before);
    return false;
}

bool response_format_continue(tarn_buffer **output)
{
    return ensure(output) && put(*output, "HTTP/1.1 100 Continue\r\n\r\n");
}

void response_clear(response *self)
{
    tarn_buffer_put(self->body);
    *self = (response){0};
}

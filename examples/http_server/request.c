#include "request.h"

#include <string.h>
#include <strings.h>

// A callback's way to stop the parser.
static int refuse(request *self, enum http_status status)
{
    self->refusal = status;
    return -1;
}

static int collect(request *self, tarn_buffer **into, const char *bytes, size_t size, size_t most,
                   enum http_status too_much)
{
    if (!*into && !(*into = tarn_buffer_get()))
        return refuse(self, HTTP_STATUS_SERVICE_UNAVAILABLE);
    if (size > most - (*into)->size)
        return refuse(self, too_much);
    if (!tarn_buffer_append(*into, bytes, size))
        return refuse(self, HTTP_STATUS_SERVICE_UNAVAILABLE);
    return 0;
}

static void word_append(request_word *word, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && word->size < sizeof word->text; i++)
        word->text[word->size++] = bytes[i];
}

static bool word_is(const request_word *word, const char *text)
{
    return word->size == strlen(text) && strncasecmp(word->text, text, word->size) == 0;
}

static void end_header(request *self)
{
    if (word_is(&self->name, "Host"))
        self->hosts++;
    else if (word_is(&self->name, "Expect") && word_is(&self->value, "100-continue"))
        self->expects_continue = self->parser.http_minor > 0;
    self->name.size = self->value.size = 0;
    self->in_value = false;
}

static int on_begin(http_parser *parser)
{
    ((request *)parser->data)->begun = true;
    return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t size)
{
    request *self = parser->data;
    return collect(self, &self->target, bytes, size, MOST_TARGET, HTTP_STATUS_URI_TOO_LONG);
}

static int on_name(http_parser *parser, const char *bytes, size_t size)
{
    request *self = parser->data;
    if (parser->flags & F_TRAILING)
        return 0;
    // The parser lets spaces through, and a proxy might read such a name differently.
    if (memchr(bytes, ' ', size))
        return refuse(self, HTTP_STATUS_BAD_REQUEST);
    if (self->in_value)
        end_header(self);
    word_append(&self->name, bytes, size);
    return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t size)
{
    request *self = parser->data;
    self->in_value = true;
    word_append(&self->value, bytes, size);
    return 0;
}

// Cuts the query from the target, and the scheme and host if it has them.
static bool keep_path(tarn_buffer *target)
{
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (http_parser_parse_url(target->data, target->size, false, &url) != 0)
        return false;
    size_t size = url.field_data[UF_PATH].len;
    memmove(target->data, target->data + url.field_data[UF_PATH].off, size);
    tarn_buffer_truncate(target, size);
    return size > 0 || tarn_buffer_append(target, "/", 1);
}

static int on_head(http_parser *parser)
{
    request *self = parser->data;
    end_header(self);
    bool hosts_fit = self->hosts == 1 || (self->hosts == 0 && parser->http_minor == 0);
    if (parser->http_major != 1 || !hosts_fit || !keep_path(self->target))
        return refuse(self, HTTP_STATUS_BAD_REQUEST);
    if ((parser->flags & F_CONTENTLENGTH) && parser->content_length > MOST_BODY)
        return refuse(self, HTTP_STATUS_PAYLOAD_TOO_LARGE);
    self->keep_alive = http_should_keep_alive(parser);
    return 0;
}

// The parser skips the two bytes after a chunk unseen, so a wrong chunk size would pass.
static int check_owed(request *self, const char *next)
{
    for (; self->owed && *self->owed && next < self->end; next++)
        if (*next != *self->owed++)
            return refuse(self, HTTP_STATUS_BAD_REQUEST);
    return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    request *self = parser->data;
    if ((parser->flags & F_CHUNKED) && parser->content_length == 0)
        self->owed = "\r\n";
    if (check_owed(self, bytes + size) != 0)
        return -1;
    return collect(self, &self->body, bytes, size, MOST_BODY, HTTP_STATUS_PAYLOAD_TOO_LARGE);
}

static int on_end(http_parser *parser)
{
    ((request *)parser->data)->complete = true;
    http_parser_pause(parser, true); // What follows belongs to the next request.
    return 0;
}

size_t request_parse(request *self, const char *bytes, size_t size)
{
    static const http_parser_settings callbacks = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    self->end = bytes + size;
    // To the parser, no bytes are the end of the stream.
    if (size == 0 || check_owed(self, bytes) != 0)
        return 0;
    if (!self->parser.data) {
        http_parser_set_max_header_size(MOST_HEAD);
        http_parser_init(&self->parser, HTTP_REQUEST);
        self->parser.data = self;
    }
    // In pieces: the parser reports a target only at the end of one, and in a long piece it would
    // take an oversized target for an oversized head.
    enum { PIECE = MOST_TARGET / 2 };
    size_t used = 0;
    for (size_t given = 0; used == given && used < size && !self->complete &&
                           HTTP_PARSER_ERRNO(&self->parser) == HPE_OK;) {
        given = size - used < PIECE ? size : used + PIECE;
        used += http_parser_execute(&self->parser, &callbacks, bytes + used, given - used);
    }
    enum http_errno error = HTTP_PARSER_ERRNO(&self->parser);
    if (error != HPE_OK && !self->complete && !self->refusal)
        self->refusal = error == HPE_HEADER_OVERFLOW ? HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE
                                                     : HTTP_STATUS_BAD_REQUEST;
    return used;
}

void request_clear(request *self)
{
    tarn_buffer_put(self->target);
    tarn_buffer_put(self->body);
    *self = (request){0};
}

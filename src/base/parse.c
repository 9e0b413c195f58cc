#include "base/parse.h"

#include <string.h>

#define BLANKS " \t\r\n"

struct span {
    const char *at, *end;
};

static struct span unwrap(const char *text)
{
    struct span span = {text + strspn(text, BLANKS), text + strlen(text)};
    while (span.end > span.at && strchr(BLANKS, span.end[-1]))
        span.end--;
    if (span.end - span.at >= 2 && strchr("\"'", *span.at) && span.end[-1] == *span.at) {
        span.at++;
        span.end--;
    }
    return span;
}

// Whether the rest of `span`, after any spaces, is the lower-case `word`.
static bool rest_is(struct span span, const char *word)
{
    while (span.at < span.end && *span.at == ' ')
        span.at++;
    for (; span.at < span.end && *word; span.at++, word++)
        if ((*span.at >= 'A' && *span.at <= 'Z' ? *span.at - 'A' + 'a' : *span.at) != *word)
            return false;
    return span.at == span.end && !*word;
}

// A number as digits / scale. strtod will not do, since it follows the locale.
struct decimal {
    uint64_t digits;
    double scale;
};

static bool read_decimal(struct span *span, struct decimal *number)
{
    bool point = false;
    bool any = false;
    *number = (struct decimal){0, 1};
    for (; span->at < span->end; span->at++) {
        if (*span->at == '.' && !point) {
            point = true;
            continue;
        }
        if (*span->at < '0' || *span->at > '9')
            break;
        unsigned digit = (unsigned)(*span->at - '0');
        if (number->digits > (UINT64_MAX - digit) / 10)
            return false;
        number->digits = number->digits * 10 + digit;
        number->scale *= point ? 10 : 1;
        any = true;
    }
    return any;
}

bool tarn_parse_blank(const char *text)
{
    return rest_is(unwrap(text), "");
}

bool tarn_parse_count(const char *text, size_t *value)
{
    struct span span = unwrap(text);
    struct decimal number;
    // "1.000" is refused: it is one to some, and a thousand to others.
    if (!read_decimal(&span, &number) || number.scale > 1 || !rest_is(span, "") ||
        (size_t)number.digits != number.digits)
        return false;
    *value = (size_t)number.digits;
    return true;
}

bool tarn_parse_ratio(const char *text, double *value)
{
    struct span span = unwrap(text);
    struct decimal number;
    if (!read_decimal(&span, &number) || !(rest_is(span, "") || rest_is(span, "%")))
        return false;
    *value = (double)number.digits / (number.scale * (rest_is(span, "%") ? 100 : 1));
    return true;
}

bool tarn_parse_duration(const char *text, int64_t *value)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"ms", 1e6},  {"s", 1e9},
                 {"m", 6e10}, {"min", 6e10}, {"h", 3.6e12}};
    struct span span = unwrap(text);
    struct decimal number;
    if (!read_decimal(&span, &number))
        return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (rest_is(span, units[i].name)) {
            double ns = (double)number.digits * units[i].ns / number.scale;
            *value = ns < 0x1p63 ? (int64_t)ns : INT64_MAX;
            return true;
        }
    }
    return false;
}

bool tarn_parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (rest_is(unwrap(text), words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

#include "base/text.h"

#include <stdio.h>
#include <string.h>

size_t tarn_utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    *character &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < least[length] || *character > 0x10FFFF || surrogate ? 0 : length;
}

bool tarn_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

const char *tarn_printable(char *out, size_t size, const char *text)
{
    enum { ESCAPE_LENGTH = 4 };
    size_t used = 0;
    while (*text && used + ESCAPE_LENGTH + sizeof "..." <= size) {
        uint32_t character;
        size_t length = tarn_utf8_decode(text, &character);
        if (length && !tarn_is_control(character)) {
            memcpy(out + used, text, length);
            used += length;
            text += length;
        } else {
            (void)snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text++);
            used += ESCAPE_LENGTH;
        }
    }
    (void)snprintf(out + used, size - used, "%s", *text ? "..." : "");
    return out;
}

// Users' text, made safe to show.
#ifndef TARN_BASE_TEXT_H
#define TARN_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Decodes the character at the start of `text` and returns its length, or 0 if it is not UTF-8.
size_t tarn_utf8_decode(const char *text, uint32_t *character);

// Whether it moves a terminal's cursor, starts an escape, or reorders the rest of the line.
bool tarn_is_control(uint32_t c);

// Copies `text` with control characters and invalid UTF-8 written as \xNN, ending in "..." if it
// does not fit. `size` is at least 8. Returns `out`.
const char *tarn_printable(char *out, size_t size, const char *text);

// The same into a temporary that lasts to the end of the enclosing block.
#define TARN_PRINTABLE(text) tarn_printable((char[96]){0}, 96, text)

#endif

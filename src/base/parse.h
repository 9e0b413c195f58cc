// Values as people type them, whatever the locale: in either case, perhaps with spaces, quotes or
// a carriage return around them.
#ifndef TARN_BASE_PARSE_H
#define TARN_BASE_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether there is nothing but that wrapping.
bool tarn_parse_blank(const char *text);

// Each returns false, and leaves `value` alone, if `text` is not wholly of its form.
bool tarn_parse_count(const char *text, size_t *value);     // 256
bool tarn_parse_ratio(const char *text, double *value);     // 0.25, 25%
bool tarn_parse_duration(const char *text, int64_t *value); // 5s, 0.5 ms; the unit is needed
bool tarn_parse_switch(const char *text, bool *value);      // 1, on, true, yes, and their opposites

#endif

/* Numbers in the C locale, whatever the program's. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <weir/value.h>

/* The whole text must be one decimal number. */
bool parse_int(const char *text, int64_t *value);
/* A name, or hexadecimal with an optional "#" and alpha, as 0xrrggbbaa. */
bool parse_color(const char *text, int64_t *value);

typedef struct number_text {
    char digits[32];
} number_text;

/* The fewest digits that read back as the same value. */
number_text format_real(double value);

#endif

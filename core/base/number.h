/* Numbers in the C locale, whatever the program's. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <weir/types.h>

/* The whole text must be one finite decimal number. */
bool parse_int(const char *text, int64_t *value);
bool parse_real(const char *text, double *value);

typedef struct number_text {
    char digits[32];
} number_text;

/* The fewest digits that read back as the same value. */
number_text format_real(double value);

#endif

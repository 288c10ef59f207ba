/* Times, bandwidths and other amounts, as people write and read them. */
#ifndef PLACE_QUANTITY_H
#define PLACE_QUANTITY_H

#include <stdbool.h>

/* "20 ms" and the like. A number with no unit is refused, unless it is zero. */
bool parse_duration(const char *text, double *seconds);
/* "100 Mbit/s", "12 MB/s" and the like. What could be bits or bytes is refused. */
bool parse_bandwidth(const char *text, double *bytes_a_second);

/* To three digits, and in the direction that lets the user ask for it and get it. */
double rounded(double amount, double (*direction)(double));

typedef struct shown {
    char text[48];
} shown;

/* Three significant digits, or all those before the point. */
shown show_number(double number);
shown show_duration(double seconds);
shown show_bytes(double bytes);
shown show_bandwidth(double bytes_a_second);

#endif

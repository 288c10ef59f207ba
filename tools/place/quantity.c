/* Times, bandwidths and other amounts, as people write and read them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/support.h"
#include "quantity.h"

/* A table of them ends with {0}. */
typedef struct unit {
    const char *name;
    double size;
} unit;

/* What follows the number that `text` starts with; NULL if there is none, or it is negative. */
static const char *take_number(const char *text, double *number)
{
    size_t length = strspn(text, "0123456789.eE+-");
    char *digits = new_text("%.*s", (int)length, text);
    bool sound = weir_parse_real(digits, number) && *number >= 0;
    free(digits);
    return sound ? text + length + strspn(text + length, " \t") : NULL;
}

bool parse_duration(const char *text, double *seconds)
{
    static const unit units[] = {{"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                 {"sec", 1},   {"min", 60},  {"h", 3600},  {0}};
    const char *name = take_number(text, seconds);
    for (const unit *unit = units; name && unit->name; unit++) {
        if (is_word(name, unit->name)) {
            *seconds *= unit->size;
            return isfinite(*seconds);
        }
    }
    return name && !*name && *seconds == 0;
}

/* In bytes, or 0. Only a capital tells MB/s from Mb/s, so in "mb/s" a small one says nothing. */
static double rate_unit(const char *name, bool small_prefix)
{
    if (strcmp(name, "B/s") == 0 || strcmp(name, "Bps") == 0 || is_word(name, "byte/s") ||
        is_word(name, "bytes/s"))
        return 1;
    bool bits = is_word(name, "bit/s") || is_word(name, "bits/s") || is_word(name, "bit") ||
                strcmp(name, "bps") == 0 || (strcmp(name, "b/s") == 0 && !small_prefix);
    return bits ? 1.0 / 8 : 0;
}

bool parse_bandwidth(const char *text, double *bytes_a_second)
{
    static const char prefixes[] = "KkMmGgTt";
    const char *name = take_number(text, bytes_a_second);
    if (!name || !*name)
        return false;
    const char *prefix = strchr(prefixes, *name);
    if (prefix) {
        bool binary = name[1] == 'i';
        long power = (prefix - prefixes) / 2 + 1;
        *bytes_a_second *= pow(binary ? 1024 : 1000, (double)power);
        name += 1 + binary;
    }
    *bytes_a_second *= rate_unit(name, prefix && strchr("mgt", *prefix));
    return *bytes_a_second > 0 && isfinite(*bytes_a_second);
}

double rounded(double amount, double (*direction)(double))
{
    if (amount <= 0 || isinf(amount))
        return amount;
    double step = fmin(pow(10, floor(log10(amount)) - 2), 1), steps = amount / step;
    return step * (fabs(steps - round(steps)) < 1e-9 ? round(steps) : direction(steps));
}

shown show_number(double number)
{
    shown out;
    int decimals = number > 0 && number < 99.95 ? 2 - (int)floor(log10(number)) : 0;
    int length = snprintf(out.text, sizeof out.text, number < 1e15 ? "%.*f" : "%.*g",
                          decimals < 12 ? decimals : 12, number);
    while (decimals && out.text[length - 1] == '0')
        length--;
    out.text[length - (out.text[length - 1] == '.')] = '\0';
    return out;
}

/* In the largest unit that leaves at least 1. */
static shown show_in(const unit *unit, double amount)
{
    while (unit[1].name && amount >= unit[1].size)
        unit++;
    shown out;
    snprintf(out.text, sizeof out.text, "%.32s %s", show_number(amount / unit->size).text,
             unit->name);
    return out;
}

shown show_duration(double seconds)
{
    static const unit units[] = {{"ms", 1e-3}, {"s", 1}, {0}};
    return show_in(units, seconds);
}

shown show_bytes(double bytes)
{
    static const unit units[] = {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {0}};
    return show_in(units, bytes);
}

shown show_bandwidth(double bytes_a_second)
{
    static const unit units[] = {
        {"bit/s", 1}, {"kbit/s", 1e3}, {"Mbit/s", 1e6}, {"Gbit/s", 1e9}, {0}};
    return show_in(units, 8 * bytes_a_second);
}

/* Reading the time of an event. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "moment.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* That many digits, after one of the characters `before` if there are any. */
static bool take(const char **at, const char *before, int digits, int most, int *number)
{
    if (*before && (!**at || !strchr(before, *(*at)++)))
        return false;
    for (*number = 0; digits--; ++*at) {
        if (!is_digit(**at))
            return false;
        *number = 10 * *number + **at - '0';
    }
    return *number <= most;
}

static bool take_zone(const char *at, double *seconds)
{
    if (!*at || !strcmp(at, "Z") || !strcmp(at, "z"))
        return true;
    int sign = *at == '-' ? -1 : 1, hours, minutes = 0;
    if (!take(&at, "+-", 2, 23, &hours) ||
        (*at && !take(&at, *at == ':' ? ":" : "", 2, 59, &minutes)))
        return false;
    *seconds -= sign * (3600 * hours + 60 * minutes);
    return !*at;
}

static bool parse_date(const char *at, double *seconds)
{
    struct tm date = {0};
    if (!take(&at, "", 4, 9999, &date.tm_year) || !take(&at, "-", 2, 12, &date.tm_mon) ||
        !take(&at, "-", 2, 31, &date.tm_mday))
        return false;
    date.tm_year -= 1900;
    int month = --date.tm_mon, hour = 0, minute = 0, second = 0;
    *seconds = (double)timegm(&date);
    if (date.tm_mon != month || /* as it is after 30 February */
        (*at && !(take(&at, "Tt ", 2, 23, &hour) && take(&at, ":", 2, 59, &minute))) ||
        (*at == ':' && !take(&at, ":", 2, 60, &second)))
        return false;
    *seconds += 3600 * hour + 60 * minute + second;
    double fraction = 0, worth = 1;
    if (*at == '.' || *at == ',')
        while (is_digit(*++at))
            fraction += (*at - '0') * (worth /= 10);
    *seconds += fraction;
    return take_zone(at, seconds);
}

bool moment_of(const weir_value *value, double *seconds)
{
    const char *text = weir_as_text(value);
    *seconds = weir_as_real(value);
    bool read =
        text ? parse_date(text, seconds) || weir_parse_real(text, seconds)
             : weir_type_of(value) == WEIR_VALUE_INT || weir_type_of(value) == WEIR_VALUE_REAL;
    return read && fabs(*seconds) <= LATEST_MOMENT;
}

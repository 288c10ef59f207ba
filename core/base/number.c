/* Numbers in the C locale, whatever the program's. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/weir.h>

#include "base/number.h"
#include "base/text.h"

/* The C locale is static in the C library, so asking for it cannot fail. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

/* Reads the number that `text` starts with, and returns what follows it. */
static const char *scan_real(const char *text, double *value)
{
    char *end;
    locale_t previous = enter_c_locale();
    *value = strtod(text, &end);
    leave_c_locale(previous);
    return end;
}

bool parse_int(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return made_of(text, "+-0123456789") && !*end && !errno;
}

bool parse_color(const char *text, int64_t *value)
{
    static const char names[] =
        "black,gray,grey,white,red,green,blue,yellow,cyan,magenta,transparent";
    static const uint32_t named[] = {0x000000ff, 0x808080ff, 0x808080ff, 0xffffffff,
                                     0xff0000ff, 0x008000ff, 0x0000ffff, 0xffff00ff,
                                     0x00ffffff, 0xff00ffff, 0x00000000};
    int name = list_find(names, ',', text);
    if (name >= 0) {
        *value = named[name];
        return true;
    }
    bool brief = *text == '#' && strlen(text) == 4;
    text += *text == '#';
    if (!made_of(text, "0123456789abcdefABCDEF") ||
        !(brief || strlen(text) == 6 || strlen(text) == 8))
        return false;
    char digits[] = "000000ff";
    for (size_t i = 0; i < (brief ? 6 : strlen(text)); i++)
        digits[i] = text[brief ? i / 2 : i];
    *value = strtoll(digits, NULL, 16);
    return true;
}

bool weir_parse_real(const char *text, double *value)
{
    return made_of(text, "+-0123456789.eE") && !*scan_real(text, value) && isfinite(*value);
}

bool weir_parse_size(const char *text, uint64_t *bytes)
{
    static const char *const units[] = {"k,kb,kib", "m,mb,mib", "g,gb,gib", "t,tb,tib"};
    double value;
    const char *unit = scan_real(text, &value);
    if (!is_digit(*text) || strpbrk(text, "xX"))
        return false;
    while (is_blank(*unit))
        unit++;
    bool known = !*unit || same_name(unit, "b");
    for (int i = 0; i < 4 && !known; i++) {
        known = list_find(units[i], ',', unit) >= 0;
        if (known)
            value = ldexp(value, 10 * (i + 1));
    }
    if (!known || value >= 0x1p62)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

number_text format_real(double value)
{
    number_text text;
    locale_t previous = enter_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text.digits, sizeof text.digits, "%.*g", digits, value);
        if (strtod(text.digits, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    return text;
}

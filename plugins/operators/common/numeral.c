/* Numbers to and from text. The C library, which is slow, gets only the hard cases. */
#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <weir/value.h>

#include "numeral.h"

enum {
    MOST_DIGITS = 19, /* that 64 bits always hold */
    EXACT_POWER = 22, /* the largest of ten that is a double */
    MOST_EXPONENT = 99999,
};

static const double tens[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool span_is(span text, const char *word)
{
    return span_size(text) == strlen(word) && strncasecmp(text.start, word, span_size(text)) == 0;
}

static bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* One to eight bytes, with the first lowest, and without reading past them. */
static uint64_t load_word(const char *at, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)at;
    if (size < 4)
        return bytes[0] | (uint64_t)bytes[size / 2] << size / 2 * 8 |
               (uint64_t)bytes[size - 1] << (size - 1) * 8;
    uint32_t head, tail;
    memcpy(&head, at, 4);
    memcpy(&tail, at + size - 4, 4);
    return le32toh(head) | (uint64_t)le32toh(tail) << (size - 4) * 8;
}

/* Joins neighbours into pairs, then fours, then all eight. */
static uint64_t join_digits(uint64_t word)
{
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* The top bit of each byte that is over 9. */
static uint64_t find_others(uint64_t word)
{
    return ((word + ONES * (0x80 - 10)) | word) & ONES << 7;
}

/* Past MOST_DIGITS, the sum wraps around. */
static const char *take_digits(const char *at, const char *end, uint64_t *sum)
{
    uint64_t value = *sum;
    for (; end - at >= 8; at += 8) {
        uint64_t word = load_word(at, 8) ^ ONES * '0';
        if (find_others(word))
            break;
        value = value * 100000000 + join_digits(word);
    }
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *sum = value;
    return at;
}

/* NULL if there are no digits. */
static const char *take_exponent(const char *at, const char *end, int *exponent)
{
    bool negative = at < end && *at == '-';
    const char *first = at += at < end && (*at == '-' || *at == '+');
    int value = 0;
    for (; at < end && is_digit(*at); at++)
        value = value < MOST_EXPONENT ? value * 10 + (*at - '0') : value;
    *exponent += negative ? -value : value;
    return at > first ? at : NULL;
}

/* One operation on exact operands rounds correctly. A long double takes more digits, and rounding
 * it again is harmless unless it lies just halfway between two doubles. */
static bool scale_exactly(uint64_t digits, int exponent, double *value)
{
    if (abs(exponent) > EXACT_POWER)
        return false;
    double power = tens[abs(exponent)];
    if (digits <= UINT64_C(1) << DBL_MANT_DIG) {
        *value = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return LDBL_MANT_DIG >= 64 && (wide == *value || (double)mirrored != mirrored);
}

static bool read_by_library(span text, char decimal, double *value)
{
    char copy[LONGEST_NUMERAL + 1];
    *(char *)mempcpy(copy, text.start, span_size(text)) = '\0';
    char *mark = strchr(copy, decimal);
    if (mark)
        *mark = '.';
    return weir_parse_real(copy, value);
}

/* Most cells are a sign and up to eight digits or a mark. As one word they need no loop, whose end
 * a processor would fail to predict. */
static numeral_kind read_short(span text, char decimal, numeral *value)
{
    int64_t negative = *text.start == '-', sign = 1 - 2 * negative;
    const char *first = text.start + negative;
    size_t size = (size_t)(text.end - first);
    if (size < 1 || size > 8)
        return NO_NUMERAL;
    uint64_t word = (load_word(first, size) ^ ONES * '0') << (8 - size) * 8;
    uint64_t others = find_others(word);
    if (!others) {
        value->whole = sign * (int64_t)join_digits(word);
        value->real = (double)value->whole;
        return *first != '0' || size == 1 ? NUMERAL_WHOLE : NUMERAL_CODE;
    }
    int places = __builtin_clzll(others) / 8;
    if (others & (others - 1) || size == 1 || text.end[-1 - places] != decimal)
        return NO_NUMERAL;
    uint64_t before = (others >> 7) - 1, after = 0 - (others << 1);
    int64_t digits = (int64_t)join_digits((word & before) << 8 | (word & after));
    value->real = (double)digits / tens[places] * (double)sign;
    return NUMERAL_REAL;
}

static numeral_kind read_plain(span text, char decimal, numeral *value)
{
    bool negative = *text.start == '-';
    const char *first = text.start += negative || *text.start == '+';
    uint64_t digits = 0;
    const char *at = take_digits(first, text.end, &digits);
    ptrdiff_t count = at - first;
    bool is_whole = at == text.end;
    int exponent = 0;
    if (at < text.end && *at == decimal) {
        const char *fraction = at + 1;
        at = take_digits(fraction, text.end, &digits);
        exponent = (int)(fraction - at);
        count -= exponent;
    }
    if (at < text.end && (*at | 0x20) == 'e')
        at = take_exponent(at + 1, text.end, &exponent);
    if (!count || at != text.end)
        return NO_NUMERAL;
    for (at = first; count > MOST_DIGITS && (*at == '0' || *at == decimal); at++)
        count -= *at == '0';
    if (!(count <= MOST_DIGITS && scale_exactly(digits, exponent, &value->real)) &&
        !read_by_library(text, decimal, &value->real))
        return NO_NUMERAL;
    value->real *= 1 - 2 * negative;
    if (!is_whole)
        return NUMERAL_REAL;
    value->whole = (int64_t)(negative ? 0 - digits : digits);
    bool fits = count <= MOST_DIGITS && digits <= (uint64_t)INT64_MAX + negative;
    return fits && (*first != '0' || count == 1) ? NUMERAL_WHOLE : NUMERAL_CODE;
}

static size_t prefix_size(const char *at, const char *end, const char *prefix)
{
    size_t size = strlen(prefix);
    return (size_t)(end - at) >= size && memcmp(at, prefix, size) == 0 ? size : 0;
}

/* Of a mark between thousands, which three digits follow; or 0. */
static size_t mark_size(const char *at, const char *end, char decimal)
{
    const char *marks[] = {decimal == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        size_t size = prefix_size(at, end, marks[i]);
        if (size && take_digits(at + size, end, &(uint64_t){0}) - at == (ptrdiff_t)size + 3)
            return size;
    }
    return 0;
}

/* Infinity, a typographic minus, or digits in groups. */
static numeral_kind read_ornate(span text, char decimal, numeral *value)
{
    size_t minus = prefix_size(text.start, text.end, "\u2212") + (*text.start == '-');
    text.start += minus + (*text.start == '+');
    if (span_is(text, "inf") || span_is(text, "infinity")) {
        value->real = minus ? -INFINITY : INFINITY;
        return NUMERAL_REAL;
    }
    const char *at = take_digits(text.start, text.end, &(uint64_t){0});
    if (at == text.start)
        return NO_NUMERAL;
    char plain[LONGEST_NUMERAL + 1] = "-";
    char *to = mempcpy(plain + (minus > 0), text.start, (size_t)(at - text.start));
    if (at - text.start <= 3 && *text.start != '0')
        for (size_t size; (size = mark_size(at, text.end, decimal)); at += size + 3)
            to = mempcpy(to, at + size, 3);
    to = mempcpy(to, at, (size_t)(text.end - at));
    return read_plain((span){plain, to}, decimal, value);
}

/* Accountants write (1.50) or 1.50- for a loss. Without decimals, those could be labels. */
static numeral_kind read_loss(span text, char decimal, numeral *value)
{
    bool bracketed = *text.start == '(' && text.end[-1] == ')';
    if (span_size(text) < 3 || !(bracketed || text.end[-1] == '-'))
        return NO_NUMERAL;
    span size = {text.start + bracketed, text.end - 1};
    if (!is_digit(*size.start) || read_ornate(size, decimal, value) != NUMERAL_REAL)
        return NO_NUMERAL;
    value->real = -value->real;
    return NUMERAL_REAL;
}

numeral_kind numeral_read(span text, char decimal, numeral *value)
{
    if (!span_size(text) || span_size(text) > LONGEST_NUMERAL)
        return NO_NUMERAL;
    numeral_kind kind = read_short(text, decimal, value);
    kind = kind ? kind : read_plain(text, decimal, value);
    kind = kind ? kind : read_ornate(text, decimal, value);
    return kind ? kind : read_loss(text, decimal, value);
}

/* With a decimal mark before the last `places` digits. */
static char *write_digits(char *to, uint64_t digits, int places, char decimal)
{
    char room[NUMERAL_ROOM], *end = room + sizeof room, *at = end;
    for (; digits || places >= 0; digits /= 10) {
        *--at = (char)('0' + digits % 10);
        if (--places == 0)
            *--at = decimal;
    }
    return mempcpy(to, at, (size_t)(end - at));
}

char *numeral_write_whole(char *to, int64_t value)
{
    *to = '-';
    return write_digits(to + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0, 0);
}

static bool is_same(double found, double value, bool single)
{
    return single ? (float)found == (float)value : found == value;
}

/* NULL unless the value rounded to so many places is sure to read back. */
static char *write_rounded(char *to, double value, int places, bool single, char decimal)
{
    uint64_t digits = (uint64_t)llrintl((long double)value * tens[places]);
    double back;
    if (!scale_exactly(digits, -places, &back) || !is_same(back, value, single))
        return NULL;
    for (; places && digits % 10 == 0; places--)
        digits /= 10;
    return write_digits(to, digits, places, decimal);
}

static char *write_by_library(char *to, double value, int count, char decimal)
{
    char room[2 * NUMERAL_ROOM];
    snprintf(room, sizeof room, "%.*g", count, value);
    for (const char *at = room; *at; at++) {
        if (is_digit(*at) || strchr("e+-", *at))
            *to++ = *at;
        else if (to[-1] != decimal) /* the locale's mark may have several bytes */
            *to++ = decimal;
    }
    return to;
}

char *numeral_write_real(char *to, double value, bool single, char decimal)
{
    if (isnan(value))
        return mempcpy(to, "NaN", 3);
    *to = '-';
    to += signbit(value) != 0;
    value = fabs(value);
    if (isinf(value))
        return mempcpy(to, "inf", 3);
    if (value == 0)
        return write_digits(to, 0, 0, 0);
    int least = single ? FLT_DIG : DBL_DIG, most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    int before_mark = (int)floor(log10(value)) + 1;
    bool is_usual = before_mark <= least && most - before_mark <= EXACT_POWER;
    char *end = NULL;
    for (int count = least; is_usual && !end && count <= most; count++)
        end = write_rounded(to, value, count - before_mark, single, decimal);
    for (int count = least; !end; count++) {
        numeral back;
        char *last = write_by_library(to, value, count, decimal);
        if (count >= most ||
            (read_plain((span){to, last}, decimal, &back) && is_same(back.real, value, single)))
            end = last;
    }
    return end;
}

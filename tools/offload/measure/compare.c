/* Whether a candidate's output is the original's, within the tolerance. */
#include <ctype.h>
#include <math.h>

#include "measure.h"

enum {
    RARELY = 1000 /* one byte in so many may be off by one, as rounded pixels are */
};

/* A number, or else one character. Blanks are passed over, since numbers are padded with them. */
typedef struct token {
    const char *start;
    size_t length;
    bool is_number;
    double value, last_decimal;
} token;

static token next_token(const char **rest)
{
    const char *at = *rest += strspn(*rest, " \t");
    token found = {at, .length = *at != '\0'};
    const char *digits = at + (*at == '-' || *at == '+');
    if (isdigit((unsigned char)*digits) && !(digits[0] == '0' && tolower(digits[1]) == 'x')) {
        char *end;
        found.value = strtod(at, &end);
        found.length = (size_t)(end - at);
        found.is_number = true;
        const char *point = memchr(at, '.', found.length);
        const char *after = point ? point + 1 + strspn(point + 1, "0123456789") : NULL;
        if (point)
            found.last_decimal =
                pow(10, (after < end ? strtod(after + 1, NULL) : 0) - (double)(after - point - 1));
    }
    *rest += found.length;
    return found;
}

static bool is_same(token a, token b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool is_near(double a, double b, double tolerance, double step)
{
    return a == b || (isnan(a) && isnan(b)) ||
           (isfinite(a - b) && fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b)) + 1.001 * step);
}

static bool tells_time(const char *line_start)
{
    for (const char *at = line_start, *end; *at && *at != '\n'; at = end > at ? end : at + 1) {
        for (end = at; isalpha((unsigned char)*end);)
            end++;
        const char *word = lower_case(copy_of(at, (size_t)(end - at)));
        if (is_among(word, "time runtime elapsed took s ms us sec secs second seconds milliseconds "
                           "gflops mflops gflop flops fps"))
            return true;
    }
    return false;
}

static int least_first(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median size of the reals in a text. A result near zero has the errors of its larger terms. */
static double usual_size(const char *rest)
{
    double *sizes = allocate(strlen(rest) / 2 + 1, sizeof *sizes);
    size_t count = 0;
    for (token next; (next = next_token(&rest)).length;)
        if (next.last_decimal > 0)
            sizes[count++] = fabs(next.value);
    qsort(sizes, count, sizeof *sizes, least_first);
    double median = sizes[count ? (count - 1) / 2 : 0];
    free(sizes);
    return median;
}

/* A number counts unless the original's own two runs disagree on it, or it is a time. */
static const char *compare_text(const reference *original, const char *first, const char *second,
                                const char *own)
{
    const char *line_start = first;
    double noise = original->tolerance * usual_size(first);
    for (size_t number = 1;;) {
        token wanted = next_token(&first), again = next_token(&second), got = next_token(&own);
        bool is_fine =
            is_same(wanted, got) ||
            (wanted.is_number && got.is_number &&
             (is_near(wanted.value, got.value, original->tolerance,
                      wanted.last_decimal > 0 ? wanted.last_decimal + noise : 0) ||
              (original->reads_clock && (!is_same(wanted, again) || tells_time(line_start)))));
        if (!is_fine)
            return text("line %zu has \"%.*s\" for \"%.*s\"", number, (int)got.length, got.start,
                        (int)wanted.length, wanted.start);
        if (!wanted.length)
            return NULL;
        if (*wanted.start == '\n') {
            line_start = first;
            number++;
        }
    }
}

static double real_at(const char *bytes, size_t size)
{
    float narrow;
    double wide;
    memcpy(size == sizeof narrow ? (void *)&narrow : &wide, bytes, size);
    return size == sizeof narrow ? narrow : wide;
}

/* Counted from the end, since a header may come first. */
static bool are_near_reals(const output *a, const output *b, size_t size, double tolerance)
{
    double total = 0, count = 0;
    size_t first = a->size % size;
    for (size_t at = first; at < a->size; at += size, count++)
        total += fabs(real_at(a->bytes + at, size));
    /* Bytes that are no reals read as huge and tiny ones, or as none at all. */
    if (!(total < 1e15 * count && total > 1e-15 * count) || memcmp(a->bytes, b->bytes, first) != 0)
        return false;
    for (size_t at = first; at < a->size; at += size)
        if (!is_near(real_at(a->bytes + at, size), real_at(b->bytes + at, size), tolerance,
                     tolerance * total / count))
            return false;
    return true;
}

static const char *compare_bytes(const output *a, const output *b, double tolerance)
{
    if (a->size != b->size)
        return text("it has %zu bytes for %zu", b->size, a->size);
    size_t differing = 0, far = 0;
    for (size_t i = 0; i < a->size; i++) {
        differing += a->bytes[i] != b->bytes[i];
        far += abs((unsigned char)a->bytes[i] - (unsigned char)b->bytes[i]) > 1;
    }
    bool is_fine =
        !differing || (tolerance > 0 && ((!far && differing <= a->size / RARELY) ||
                                         are_near_reals(a, b, sizeof(float), tolerance) ||
                                         are_near_reals(a, b, sizeof(double), tolerance)));
    return is_fine ? NULL : text("%zu of its %zu bytes differ", differing, a->size);
}

static bool is_text(const output *own)
{
    for (size_t i = 0; i < own->size; i++)
        if ((unsigned char)own->bytes[i] < ' ' && !isspace(own->bytes[i]) && own->bytes[i] != '\33')
            return false;
    return true;
}

static const output *output_named(const outcome *ran, const char *name)
{
    EACH (own, ran->outputs)
        if (same(own->name, name))
            return own;
    return NULL;
}

const char *find_difference(const reference *original, const outcome *ran)
{
    if (ran->status != original->first.status)
        return text("it %s", ending_of(ran));
    EACH (wanted, original->first.outputs) {
        const output *again = output_named(&original->second, wanted->name),
                     *got = output_named(ran, wanted->name);
        if (!again) /* another program's file */
            continue;
        if (!got)
            return text("it does not write %s", wanted->name);
        const char *difference =
            is_text(wanted) && is_text(got)
                ? compare_text(original, wanted->bytes, again->bytes, got->bytes)
                : compare_bytes(wanted, got, original->tolerance);
        if (difference)
            return text("in %s, %s", wanted->name, difference);
    }
    return NULL;
}

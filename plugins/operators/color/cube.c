/* Reading a .cube file: keywords, and then a line of three numbers for each entry. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/value.h>

#include "../common/order_mark.h"
#include "cube.h"

enum {
    CURVES,
    GRID,
    MOST_WORDS = 5, /* one more than any line may have */
    LONGEST_WORD = 63,
};

/* Far beyond any real table, and far within what a kernel's floats can multiply. */
#define LARGEST_VALUE 1e9
#define NARROWEST_RANGE 1e-9

typedef struct range {
    double low[3], high[3];
} range;

typedef struct reader {
    const char *name, *at, *end;
    weir_error *error;
    size_t line;
    char words[MOST_WORDS][LONGEST_WORD + 1];
    size_t word_count;

    size_t sizes[2];
    range ranges[2], domain; /* the domain is that of the first table, if it has no range */
    bool has_range[2];
} reader;

WEIR_PRINTF(2, 3) static bool refuse(const reader *self, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    weir_fail(self->error, WEIR_INVALID, "%s:%zu: %s", self->name, self->line, cause);
    return false;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* What cannot be part of a keyword or a number becomes "?": a byte that is not printable, and the
 * end of a word that is too long. */
static void add_word(reader *self, const char *from, size_t length)
{
    char *word = self->words[self->word_count++];
    size_t kept = length < LONGEST_WORD ? length : LONGEST_WORD;
    memcpy(word, from, kept);
    word[kept] = '\0';
    for (size_t i = 0; i < kept; i++)
        if (word[i] < ' ' || word[i] > '~' || i == LONGEST_WORD - 1)
            word[i] = '?';
}

static void split_line(reader *self)
{
    const char *at = self->at, *end = at;
    while (end < self->end && *end != '\n' && *end != '\r')
        end++;
    while (at < end && *at != '#' && self->word_count < MOST_WORDS) {
        const char *word = at;
        while (at < end && !is_blank(*at) && *at != '#')
            at++;
        if (at > word)
            add_word(self, word, (size_t)(at - word));
        else
            at++;
    }
    if (self->end - end > 1 && end[0] == '\r' && end[1] == '\n')
        end++;
    self->at = end + (end < self->end);
    self->line++;
}

/* Moves to the next line that has words. False at the end. */
static bool next_line(reader *self)
{
    self->word_count = 0;
    while (!self->word_count && self->at < self->end)
        split_line(self);
    return self->word_count;
}

/* The line must be `first` other words, and then `count` numbers. */
static bool read_numbers(const reader *self, size_t first, size_t count, double *numbers)
{
    for (size_t i = 0; i < count && first + i < self->word_count; i++) {
        const char *word = self->words[first + i];
        if (!weir_parse_real(word, &numbers[i]))
            return refuse(self, "\"%s\" is not a number%s", word,
                          strchr(word, ',') ? "; use decimal points, and blanks between" : "");
        if (fabs(numbers[i]) > LARGEST_VALUE)
            return refuse(self, "%s is too large for a colour table", word);
    }
    return self->word_count == first + count ||
           refuse(self, "expected %zu number%s on this line", count, count > 1 ? "s" : "");
}

static bool read_size(reader *self, int table)
{
    double size = 0;
    int most = table == GRID ? CUBE_LARGEST_GRID : CUBE_LONGEST_CURVE;
    if (!read_numbers(self, 1, 1, &size))
        return false;
    if (self->sizes[table])
        return refuse(self, "%s is given twice", self->words[0]);
    if (size < 2 || size > most || size != (int)size)
        return refuse(self, "%s must be a whole number from 2 to %d, not %s", self->words[0], most,
                      self->words[1]);
    self->sizes[table] = (size_t)size;
    return true;
}

static bool read_range(reader *self, int table)
{
    double ends[2] = {0};
    bool read = read_numbers(self, 1, 2, ends);
    self->ranges[table] = (range){{ends[0], ends[0], ends[0]}, {ends[1], ends[1], ends[1]}};
    self->has_range[table] = true;
    return read;
}

static bool read_keyword(reader *self)
{
    char *word = self->words[0];
    for (char *c = word; *c; c++) /* toupper would depend on the locale */
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    if (strcmp(word, "LUT_1D_SIZE") == 0 || strcmp(word, "LUT_3D_SIZE") == 0)
        return read_size(self, word[4] == '3' ? GRID : CURVES);
    if (strcmp(word, "LUT_1D_INPUT_RANGE") == 0 || strcmp(word, "LUT_3D_INPUT_RANGE") == 0)
        return read_range(self, word[4] == '3' ? GRID : CURVES);
    if (strcmp(word, "DOMAIN_MIN") == 0)
        return read_numbers(self, 1, 3, self->domain.low);
    if (strcmp(word, "DOMAIN_MAX") == 0)
        return read_numbers(self, 1, 3, self->domain.high);
    return strcmp(word, "TITLE") == 0 ||
           refuse(self,
                  "unknown keyword \"%s\"; expected TITLE, LUT_1D_SIZE, LUT_3D_SIZE, DOMAIN_MIN, "
                  "DOMAIN_MAX, LUT_1D_INPUT_RANGE or LUT_3D_INPUT_RANGE",
                  word);
}

/* Stops on the first entry. */
static bool read_header(reader *self)
{
    self->at += order_mark_size(self->at, (size_t)(self->end - self->at));
    if (memchr(self->at, '\0', (size_t)(self->end - self->at))) {
        self->line = 1;
        return refuse(self, "this is UTF-16, or no text at all; save a .cube file as UTF-8");
    }
    while (next_line(self) && !strchr("+-.0123456789", self->words[0][0]))
        if (!read_keyword(self))
            return false;
    self->line += !self->line;
    return self->sizes[CURVES] || self->sizes[GRID] ||
           refuse(self, "expected LUT_1D_SIZE or LUT_3D_SIZE before the entries");
}

static bool find_axes(const reader *self, int table, cube_axes *axes)
{
    bool first = table == CURVES || !self->sizes[CURVES];
    const range *inputs = first && !self->has_range[table] ? &self->domain : &self->ranges[table];
    axes->size = (float)self->sizes[table];
    for (int c = 0; c < 3 && self->sizes[table]; c++) {
        double width = inputs->high[c] - inputs->low[c];
        if (width < NARROWEST_RANGE)
            return refuse(self, "the domain or input range above must go from low to high");
        axes->scale[c] = (float)((axes->size - 1) / width);
        axes->offset[c] = (float)((axes->size - 1) / width * -inputs->low[c]);
    }
    return true;
}

static bool read_entries(reader *self, float (*entries)[4], size_t count)
{
    for (size_t i = 0; i < count; i++, next_line(self)) {
        double color[3] = {0};
        if (!self->word_count)
            return refuse(self, "the file ends after %zu of %zu entries", i, count);
        if (!read_numbers(self, 0, 3, color))
            return false;
        for (int c = 0; c < 3; c++)
            entries[i][c] = (float)color[c];
    }
    return !self->word_count || refuse(self, "the file goes on after its %zu entries", count);
}

cube *cube_parse(const char *name, const char *text, size_t length, size_t *floats,
                 weir_error *error)
{
    const range unit = {.high = {1, 1, 1}};
    reader self = {name, text, text + length, error, .ranges = {unit, unit}, .domain = unit};
    if (!read_header(&self))
        return NULL;
    size_t count = self.sizes[CURVES] + self.sizes[GRID] * self.sizes[GRID] * self.sizes[GRID];
    size_t bytes = sizeof(cube) + count * sizeof(float[4]);
    cube *made = calloc(1, bytes);
    *floats = bytes / sizeof(float);
    if (!made)
        weir_no_memory(error);
    else if (find_axes(&self, CURVES, &made->curves) && find_axes(&self, GRID, &made->grid) &&
             read_entries(&self, made->entries, count))
        return made;
    free(made);
    return NULL;
}

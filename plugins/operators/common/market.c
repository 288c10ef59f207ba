/* Reading Matrix Market files: coordinates or an array, of real, integer or pattern entries. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "market.h"
#include "order_mark.h"

#define BANNER "%%MatrixMarket"

enum {
    MOST_WORDS = 5
};

typedef struct parser {
    span rest;
    size_t line;
    span words[MOST_WORDS]; /* of that line */
    size_t word_count;      /* which may be more */

    bool is_array, is_pattern;
    int mirror; /* what an entry is multiplied by across the diagonal; 0 in a general matrix */
    uint64_t stated;
    weir_error *error;
} parser;

static span without_mark(span bytes)
{
    return (span){bytes.start + order_mark_size(bytes.start, span_size(bytes)), bytes.end};
}

bool market_begins(span bytes)
{
    bytes = without_mark(bytes);
    return span_size(bytes) >= strlen(BANNER) &&
           span_is((span){bytes.start, bytes.start + strlen(BANNER)}, BANNER);
}

static void split_line(parser *self)
{
    const char *at = self->rest.start, *end = self->rest.end;
    self->line++;
    self->word_count = 0;
    while (at < end && *at != '\n' && *at != '\r') {
        const char *start = at;
        while (at < end && (uint8_t)*at > ' ')
            at++;
        if (at == start)
            at++;
        else if (self->word_count++ < MOST_WORDS)
            self->words[self->word_count - 1] = (span){start, at};
    }
    at += at < end && *at == '\r';
    self->rest.start = at + (at < end && *at == '\n');
}

/* Passes over comments and empty lines. */
static bool next_line(parser *self)
{
    while (span_size(self->rest)) {
        split_line(self);
        if (self->word_count && *self->words[0].start != '%')
            return true;
    }
    return false;
}

static weir_status expected(const parser *self, const char *what)
{
    return weir_fail(self->error, WEIR_FAILED, "line %zu: expected %s", self->line, what);
}

static weir_status read_banner(parser *self)
{
    split_line(self);
    const span *words = self->words;
    if (self->word_count != 5 || !span_is(words[0], BANNER) || !span_is(words[1], "matrix"))
        return expected(self, "the likes of \"" BANNER " matrix coordinate real general\"");
    self->is_array = span_is(words[2], "array");
    if (!self->is_array && !span_is(words[2], "coordinate"))
        return expected(self, "coordinate or array");
    self->is_pattern = !self->is_array && span_is(words[3], "pattern");
    if (!self->is_pattern && !span_is(words[3], "real") && !span_is(words[3], "double") &&
        !span_is(words[3], "integer") && !span_is(words[3], "unsigned-integer"))
        return expected(self, "real, integer or pattern entries; complex ones are not supported");
    self->mirror = span_is(words[4], "symmetric") - span_is(words[4], "skew-symmetric");
    if (!self->mirror && !span_is(words[4], "general"))
        return expected(self, "general, symmetric or skew-symmetric");
    return WEIR_OK;
}

static bool is_between(span word, double least, double most, uint64_t *number)
{
    numeral value;
    if (!numeral_read(word, '.', &value) || value.real < least || value.real > most)
        return false;
    *number = (uint64_t)value.real;
    return (double)*number == value.real;
}

static weir_status read_sizes(parser *self, market *matrix)
{
    uint64_t rows, columns;
    if (!next_line(self) || self->word_count != (self->is_array ? 2 : 3) ||
        !is_between(self->words[0], 1, MARKET_LONGEST_SIDE, &rows) ||
        !is_between(self->words[1], 1, MARKET_LONGEST_SIDE, &columns) ||
        (!self->is_array && !is_between(self->words[2], 0, 0x1p53, &self->stated)))
        return weir_fail(self->error, WEIR_FAILED,
                         "line %zu: expected the numbers of rows and columns, from 1 to %d%s",
                         self->line, MARKET_LONGEST_SIDE, self->is_array ? "" : ", and of entries");
    if (self->mirror && rows != columns)
        return expected(self, "a square matrix, since it is symmetric");
    if (self->is_array)
        self->stated =
            !self->mirror ? rows * columns : rows * (self->mirror > 0 ? rows + 1 : rows - 1) / 2;
    *matrix = (market){.rows = (uint32_t)rows, .columns = (uint32_t)columns};
    return WEIR_OK;
}

/* A comma could only be a decimal one here, and must not pass for a mark between thousands. */
static bool is_finite(span word, numeral *value)
{
    return numeral_read(word, '.', value) && isfinite(value->real) &&
           !memchr(word.start, ',', span_size(word));
}

static weir_status read_entry(const parser *self, const market *matrix, market_entry *entry)
{
    if (self->word_count != (self->is_array ? 1 : self->is_pattern ? 2 : 3))
        return expected(self, self->is_array     ? "one number"
                              : self->is_pattern ? "a row and a column"
                                                 : "a row, a column and a number");
    numeral value = {.real = 1};
    if (!self->is_pattern && !is_finite(self->words[self->word_count - 1], &value))
        return expected(self, "a finite number, with a decimal point if any");
    entry->value = value.real;
    if (self->is_array)
        return WEIR_OK;
    uint64_t row, column;
    if (!is_between(self->words[0], 1, matrix->rows, &row) ||
        !is_between(self->words[1], 1, matrix->columns, &column))
        return weir_fail(self->error, WEIR_FAILED,
                         "line %zu: expected a row from 1 to %u and a column from 1 to %u",
                         self->line, matrix->rows, matrix->columns);
    *entry = (market_entry){(uint32_t)row - 1, (uint32_t)column - 1, value.real};
    return WEIR_OK;
}

/* An array runs down its columns, which in a symmetric one begin at the diagonal. */
static uint32_t top_of(const parser *self, uint32_t column)
{
    return self->mirror ? column + (self->mirror < 0) : 0;
}

static weir_status read_entries(parser *self, market *matrix)
{
    market_entry entry = {.row = top_of(self, 0)};
    for (uint64_t i = 0; i < self->stated; i++) {
        if (!next_line(self))
            return weir_fail(self->error, WEIR_FAILED,
                             "the file ends after %" PRIu64 " of %" PRIu64 " entries", i,
                             self->stated);
        if (read_entry(self, matrix, &entry) != WEIR_OK)
            return WEIR_FAILED;
        matrix->entries[matrix->count++] = entry;
        if (self->mirror && entry.row != entry.column)
            matrix->entries[matrix->count++] =
                (market_entry){entry.column, entry.row, self->mirror * entry.value};
        if (++entry.row == matrix->rows)
            entry.row = top_of(self, ++entry.column);
    }
    return next_line(self) ? expected(self, "no more entries than were stated") : WEIR_OK;
}

weir_status market_read(span bytes, market *matrix, weir_error *error)
{
    parser self = {without_mark(bytes), .error = error};
    *matrix = (market){0};
    if (read_banner(&self) != WEIR_OK || read_sizes(&self, matrix) != WEIR_OK)
        return WEIR_FAILED;
    size_t most = span_size(self.rest) / 2 + 1; /* whatever it states */
    size_t count = self.stated < most ? self.stated : most;
    matrix->entries = calloc(count * (self.mirror ? 2 : 1) + 1, sizeof *matrix->entries);
    return matrix->entries ? read_entries(&self, matrix) : weir_no_memory(error);
}

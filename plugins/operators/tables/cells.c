/* Cutting CSV into rows and cells, after RFC 4180 but with any line ending, and with padding. */
#include <endian.h>
#include <string.h>
#include <strings.h>

#include "../files/csv_text.h"
#include "cells.h"

#define HARD_SPACE "\u00a0"

enum {
    LONGEST_SHOWN = 40
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

span trim_ends(span text)
{
    for (size_t before = 0; before != span_size(text);) {
        before = span_size(text);
        text.start += span_size(text) && is_blank(*text.start);
        text.end -= span_size(text) && is_blank(text.end[-1]);
        text.start += span_size(text) >= 2 && !memcmp(text.start, HARD_SPACE, 2) ? 2 : 0;
        text.end -= span_size(text) >= 2 && !memcmp(text.end - 2, HARD_SPACE, 2) ? 2 : 0;
    }
    return text;
}

static const char *skip_padding(const scanner *self, const char *at)
{
    while (at < self->rest.end && (*at == ' ' || (*at == '\t' && self->separator != '\t')))
        at++;
    return at;
}

static const char *skip_break(scanner *self, const char *at)
{
    self->line++;
    return at + 1 + (*at == '\r' && at + 1 < self->rest.end && at[1] == '\n');
}

void skip_lines(scanner *self, uint64_t count)
{
    const char *at = self->rest.start;
    for (size_t first = self->line; at < self->rest.end && self->line - first < count;)
        at = is_break(*at) ? skip_break(self, at) : at + 1;
    self->rest.start = at;
}

/* Returns the closing quote, or NULL. */
static const char *close_quote(scanner *self, const char *at)
{
    while (at < self->rest.end) {
        if (*at == '"' && (at + 1 == self->rest.end || at[1] != '"'))
            return at;
        at = is_break(*at) ? skip_break(self, at) : at + 1 + (*at == '"');
    }
    return NULL;
}

/* Finds the separator or a control character, among eight bytes at once. */
static const char *find_stop(const char *at, const char *end, char separator)
{
    for (uint64_t word; (size_t)(end - at) >= sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t others = word ^ ONES * (uint8_t)separator;
        uint64_t found = (((others - ONES) & ~others) | ((word - ONES * ' ') & ~word)) & ONES << 7;
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && *at != separator && (uint8_t)*at >= ' ')
        at++;
    return at;
}

static bool ends_cell(const scanner *self, const char *at)
{
    return at == self->rest.end || *at == self->separator || is_break(*at) ||
           (*at == '\t' && self->separator == BLANKS);
}

/* Returns the separator or line break after the cell, or NULL. */
static const char *scan_cell(scanner *self, const char *at, cell *cell, size_t column,
                             weir_error *error)
{
    const char *start = skip_padding(self, at), *end = self->rest.end;
    if (start == end || *start != '"') {
        for (at = start; !ends_cell(self, at = find_stop(at, end, self->separator));)
            at++;
        *cell = (struct cell){trimmed((span){start, at}), false};
        return at;
    }
    size_t line = self->line;
    const char *close = close_quote(self, start + 1);
    if (close) {
        *cell = (struct cell){{start + 1, close}, true};
        at = self->separator == BLANKS ? close + 1 : skip_padding(self, close + 1);
        if (ends_cell(self, at))
            return at;
    }
    weir_fail(error, WEIR_FAILED, "row %zu, column %zu: %s", line, column,
              close ? "the cell goes on after its closing quote; a quote inside it must be doubled"
                    : "the quote is never closed");
    return NULL;
}

static weir_status scan_any_row(scanner *self, row *row, weir_error *error)
{
    const char *at = self->rest.start, *end = self->rest.end;
    size_t line = self->line, count = 0;
    for (;; at++) {
        if (count == MOST_COLUMNS)
            return weir_fail(error, WEIR_FAILED, "row %zu has more than %d columns", line,
                             MOST_COLUMNS);
        if (!(at = scan_cell(self, at, &self->cells[count], count + 1, error)))
            return WEIR_FAILED;
        count++;
        if (at == end || is_break(*at))
            break;
    }
    self->rest.start = at == end ? at : skip_break(self, at);
    *row = (struct row){self->cells, count, count, line};
    while (row->extent && !span_size(row->cells[row->extent - 1].text))
        row->extent--;
    return WEIR_OK;
}

weir_status scan_row(scanner *self, row *row, weir_error *error)
{
    while (span_size(self->rest)) {
        weir_status status = scan_any_row(self, row, error);
        if (status != WEIR_OK || row->extent)
            return status;
    }
    return WEIR_END;
}

/* Programs write ="007" for Excel to keep the zeros. */
static span without_formula(span text)
{
    bool is_constant = span_size(text) > 2 && memcmp(text.start, "=\"", 2) == 0 &&
                       memchr(text.start + 2, '"', span_size(text) - 2) == text.end - 1;
    return is_constant ? (span){text.start + 2, text.end - 1} : text;
}

char *copy_cell(char *to, const cell *cell)
{
    char *start = to;
    span text = cell->quoted ? cell->text : without_formula(cell->text);
    for (const char *at = text.start; at < text.end; at++) {
        *to++ = *at;
        at += cell->quoted && *at == '"';
    }
    *to = '\0';
    if (csv_is_marked(start))
        memmove(start, start + 1, (size_t)(to-- - start));
    return to + 1;
}

bool is_among(span text, const char *words)
{
    size_t size = span_size(text);
    for (const char *at = words; *at; at += *at == ',') {
        span word = {at, strchrnul(at, ',')};
        at = word.end;
        word = trimmed(word);
        if (span_size(word) == size && strncasecmp(word.start, text.start, size) == 0)
            return true;
    }
    return false;
}

bool is_missing(span text, const char *words)
{
    return !span_size(text) || is_among(text, words);
}

int shown_size(span text)
{
    size_t size = 0;
    while (
        size < span_size(text) && (uint8_t)text.start[size] >= ' ' &&
        (size < LONGEST_SHOWN || (size < LONGEST_SHOWN + 3 && (text.start[size] & 0xc0) == 0x80)))
        size++;
    return (int)size;
}

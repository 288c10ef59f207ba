/* CSV into a table of rows: what type each column has, and its values. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/rows.h>

#include "charset.h"
#include "layout.h"

enum {
    NUMBERS_TO_A_STRAY = 10, /* with fewer for each word, a column is taken to be text */
    NAME_ROOM = sizeof "column65536",
};

typedef enum column_type {
    WHOLES,
    REALS,
    TEXTS,
} column_type;

/* What a column's cells have been so far. */
typedef struct census {
    size_t kinds[NUMERAL_REAL + 1]; /* words count as NO_NUMERAL */
    size_t empty, missing;
    size_t foreign; /* words that would be numbers with the other decimal mark */
    bool inexact;   /* has a whole number that a double would round */
    span word;      /* the first */
    size_t word_line;
} census;

typedef struct column {
    column_type type;
    void *values;
    census seen;
    const char *name;
    bool is_named, is_chosen; /* by a header; as text, by the user */
} column;

typedef struct table {
    const csv_settings *settings;
    layout layout;
    scanner body;
    column *columns;
    size_t count, capacity; /* rows */
    size_t total;           /* the line of a row of sums that was passed over, or 0 */
    int64_t *values;
    char *strings, *free_string;
} table;

static WEIR_PRINTF(2, 3) void warn(const table *self, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (self->settings->warn)
        self->settings->warn(self->settings->user, message);
}

static size_t count_byte(span text, char byte)
{
    size_t count = 0;
    for (; (text.start = memchr(text.start, byte, span_size(text))); text.start++)
        count++;
    return count;
}

/* A row takes a line, and a byte for each cell. */
static bool make_room(table *self)
{
    span text = self->layout.table.rest;
    size_t width = self->layout.width, most = span_size(text) / width + 1;
    size_t lines = count_byte(text, '\n') + count_byte(text, '\r') + 1;
    self->capacity = lines < most ? lines : most;
    self->columns = calloc(width, sizeof *self->columns);
    self->values = calloc(width * self->capacity, sizeof *self->values);
    self->free_string = self->strings = malloc(span_size(text) + 1 + width * NAME_ROOM);
    for (size_t i = 0; self->columns && self->values && i < width; i++)
        self->columns[i].values = self->values + i * self->capacity;
    return self->columns && self->values && self->strings;
}

static const char *keep_text(table *self, const cell *cell)
{
    const char *kept = self->free_string;
    self->free_string = copy_cell(self->free_string, cell);
    return kept;
}

static weir_status name_columns(table *self, weir_error *error)
{
    row header = {0};
    self->body = self->layout.table;
    if (self->layout.has_header && scan_row(&self->body, &header, error) != WEIR_OK)
        return error->status;
    for (size_t i = 0; i < self->layout.width; i++) {
        column *column = &self->columns[i];
        column->is_named = i < header.count && span_size(header.cells[i].text);
        column->name = column->is_named ? keep_text(self, &header.cells[i]) : self->free_string;
        if (!column->is_named)
            self->free_string += sprintf(self->free_string, "column%zu", i + 1) + 1;
    }
    return WEIR_OK;
}

static column *find_column(const table *self, span name)
{
    numeral number;
    for (size_t i = 0; i < self->layout.width; i++)
        if (span_is(name, self->columns[i].name))
            return &self->columns[i];
    bool is_number = numeral_read(name, '.', &number) == NUMERAL_WHOLE && number.whole > 0 &&
                     (uint64_t)number.whole <= self->layout.width;
    return is_number ? &self->columns[number.whole - 1] : NULL;
}

static weir_status choose_text(table *self, weir_error *error)
{
    for (const char *at = self->settings->text; at && *at; at += *at == ',') {
        span name = trimmed((span){at, strchrnul(at, ',')});
        at = strchrnul(at, ',');
        column *chosen = find_column(self, name);
        if (!chosen)
            return weir_fail(error, WEIR_FAILED,
                             "it has no column \"%.*s\", which the key text names",
                             shown_size(name), name.start);
        chosen->is_chosen = true;
        chosen->type = TEXTS;
    }
    return WEIR_OK;
}

static void note_other(const table *self, census *seen, span text, size_t line)
{
    seen->empty += !span_size(text);
    if (is_missing(text, self->settings->missing)) {
        seen->missing++;
        return;
    }
    if (!seen->kinds[NO_NUMERAL]++) {
        seen->word = text;
        seen->word_line = line;
    }
    if (seen->foreign + 1 == seen->kinds[NO_NUMERAL])
        seen->foreign +=
            numeral_read(text, self->layout.decimal == '.' ? ',' : '.', &(numeral){0}) != 0;
}

static void turn_real(column *column, size_t count)
{
    for (int64_t *at = column->values; count--; at++)
        memcpy(at, &(double){(double)*at}, sizeof(double));
    column->type = REALS;
}

static void add_cell(table *self, column *column, const cell *cell, size_t line)
{
    span text = cell->quoted ? trimmed(cell->text) : cell->text;
    census *seen = &column->seen;
    numeral value;
    numeral_kind kind = numeral_read(text, self->layout.decimal, &value);
    if (kind)
        seen->kinds[kind]++;
    else
        note_other(self, seen, text, line);
    seen->inexact |= kind == NUMERAL_WHOLE && fabs(value.real) >= 0x1p53;
    if (!self->count && seen->kinds[NO_NUMERAL]) /* which spares most tables a second pass */
        column->type = TEXTS;
    if (column->type == WHOLES && kind != NUMERAL_WHOLE)
        turn_real(column, self->count);

    if (column->type == REALS)
        ((double *)column->values)[self->count] = kind ? value.real : NAN;
    else if (column->type == WHOLES)
        ((int64_t *)column->values)[self->count] = value.whole;
    else
        ((const char **)column->values)[self->count] = keep_text(self, cell);
}

static weir_status check_width(const table *self, const row *row, weir_error *error)
{
    size_t width = self->layout.width;
    if (row->count < width)
        return weir_fail(error, WEIR_FAILED,
                         "row %zu, column %zu: the row ends here, but the table has %zu columns",
                         row->line, row->count + 1, width);
    if (row->extent > width)
        return weir_fail(error, WEIR_FAILED,
                         "row %zu, column %zu: the table ends at column %zu; a cell with a "
                         "separator in it needs quotes",
                         row->line, row->extent, width);
    return WEIR_OK;
}

/* A last row of sums, which `after` follows. */
static bool is_total(const row *row, const scanner *after)
{
    for (const char *at = after->rest.start; at < after->rest.end; at++)
        if (*at != after->separator && !strchr(" \t\r\n\"", *at))
            return false;
    const cell *first = row->cells;
    while (!span_size(first->text))
        first++;
    return is_among(first->text, "total,totals,total:,grand total,sum,summe,gesamt,totale,totaal");
}

static weir_status read_body(table *self, weir_error *error)
{
    scanner from = self->body;
    row row;
    weir_status status;
    for (size_t i = 0; i < self->layout.width; i++)
        self->columns[i].seen = (census){0};
    for (self->count = 0; (status = scan_row(&from, &row, error)) == WEIR_OK; self->count++) {
        if (!self->settings->keeps_total && self->count > 1 && is_total(&row, &from)) {
            self->total = row.line;
            break;
        }
        if (check_width(self, &row, error) != WEIR_OK)
            return WEIR_FAILED;
        for (size_t i = 0; i < self->layout.width; i++)
            add_cell(self, &self->columns[i], &row.cells[i], row.line);
    }
    return status == WEIR_END ? WEIR_OK : status;
}

/* A few words among numbers are a slip, which would spoil the column whichever way it was read. */
static weir_status judge_words(const table *self, size_t index, weir_error *error)
{
    const column *column = &self->columns[index];
    const census *seen = &column->seen;
    size_t words = seen->kinds[NO_NUMERAL], numbers = self->count - words - seen->missing;
    if (!words || column->is_chosen || (seen->kinds[NUMERAL_CODE] && !seen->kinds[NUMERAL_REAL]))
        return WEIR_OK;
    bool is_foreign = seen->foreign == words;
    bool is_stray = numbers > words && (words == 1 || numbers >= words * NUMBERS_TO_A_STRAY);
    if (!is_stray && !is_foreign) {
        if (numbers > words)
            warn(self, "column %zu is read as text, since row %zu has \"%.*s\" among its numbers",
                 index + 1, seen->word_line, shown_size(seen->word), seen->word.start);
        return WEIR_OK;
    }
    const char *remedy = is_foreign                                          ? "set the key decimal"
                         : column->type == TEXTS && !self->layout.has_header ? "set header = yes"
                         : seen->word_line == self->body.line
                             ? "pass over a title with the key skip"
                             : "add it to the key missing";
    return weir_fail(error, WEIR_FAILED,
                     "row %zu, column %zu: \"%.*s\" is not a number%s; correct it, %s, or say "
                     "--set read_table.text=%zu",
                     seen->word_line, index + 1, shown_size(seen->word), seen->word.start,
                     !is_foreign                   ? ", unlike the rest of the column"
                     : self->layout.decimal == '.' ? " with a decimal point"
                                                   : " with a decimal comma",
                     remedy, index + 1);
}

/* Digits that a number would not keep are an identifier, unless there are fractions among them. */
static bool needs_text(const column *column)
{
    const census *seen = &column->seen;
    bool loses = seen->kinds[NUMERAL_CODE] || (seen->inexact && column->type == REALS);
    return seen->kinds[NO_NUMERAL] || (loses && !seen->kinds[NUMERAL_REAL]);
}

static weir_status read_columns(table *self, weir_error *error)
{
    char *after_names = self->free_string;
    weir_status status = read_body(self, error);
    bool again = false;
    for (size_t i = 0; i < self->layout.width && status == WEIR_OK; i++) {
        column *column = &self->columns[i];
        status = judge_words(self, i, error);
        if (column->type != TEXTS && needs_text(column)) {
            column->type = TEXTS;
            again = true;
        }
    }
    self->free_string = after_names;
    return status == WEIR_OK && again ? read_body(self, error) : status;
}

static bool is_margin(const table *self, const column *column)
{
    return !column->is_named && column->seen.empty == self->count;
}

static weir_status deliver(const table *self, weir_item *item, weir_error *error)
{
    const column *first = self->columns;
    size_t width = self->layout.width;
    while (width > 1 && is_margin(self, &first[width - 1]))
        width--;
    for (; width > 1 && is_margin(self, first); width--)
        first++;
    weir_cells *cells = calloc(self->layout.width, sizeof *cells);
    if (!cells)
        return weir_no_memory(error);
    for (size_t i = 0; i < width; i++)
        cells[i] = (weir_cells){
            .name = first[i].name,
            .reals = first[i].type == REALS ? first[i].values : NULL,
            .integers = first[i].type == WHOLES ? first[i].values : NULL,
            .texts = first[i].type == TEXTS ? first[i].values : NULL,
        };
    weir_status status = weir_item_set_rows(item, false, cells, width, self->count, error);
    free(cells);
    return status;
}

static weir_status read_table(table *self, weir_item *item, weir_error *error)
{
    if (guess_layout(&self->layout, self->settings, error) != WEIR_OK)
        return error->status;
    if (!make_room(self))
        return weir_no_memory(error);
    if (name_columns(self, error) || choose_text(self, error) || read_columns(self, error))
        return error->status;
    if (self->layout.title)
        warn(self, "row %zu is passed over as a title", self->layout.title);
    if (self->total)
        warn(self, "row %zu is passed over as a total", self->total);
    return deliver(self, item, error);
}

weir_status csv_read(span bytes, const csv_settings *settings, weir_item *item, weir_error *error)
{
    table self = {settings, .layout.table.line = 1};
    char *converted = NULL;
    weir_status status =
        charset_decode(bytes, settings->encoding, &self.layout.table.rest, &converted, error);
    size_t most = span_size(self.layout.table.rest) + 1;
    cell *cells = self.layout.table.cells =
        malloc((most < MOST_COLUMNS ? most : MOST_COLUMNS) * sizeof *cells);
    if (status == WEIR_OK)
        status = cells ? read_table(&self, item, error) : weir_no_memory(error);
    free(self.columns);
    free(self.values);
    free(self.strings);
    free(converted);
    free(cells);
    return status;
}

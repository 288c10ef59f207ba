/* Guessing from its first rows how a CSV file is laid out. Damage is left for the reader to meet.
 */
#include <stdlib.h>
#include <string.h>

#include "layout.h"

enum {
    SAMPLE_ROWS = 100,
    ENOUGH_VOTES = 100,
    FIRST_YEAR = 1800,
    LAST_YEAR = 2200,
};

typedef struct outline {
    scanner place;
    size_t line, count, extent, filled, numbers;
    bool leads_with_number;
} outline;

typedef struct sample {
    outline rows[SAMPLE_ROWS];
    size_t count;
} sample;

static bool next_row(scanner *from, row *row)
{
    weir_error ignored;
    return scan_row(from, row, &ignored) == WEIR_OK;
}

static bool is_number(span text)
{
    numeral value;
    return numeral_read(trimmed(text), '.', &value) || numeral_read(trimmed(text), ',', &value);
}

static void take_sample(scanner from, sample *sample)
{
    row row;
    sample->count = 0;
    for (scanner place = from; sample->count < SAMPLE_ROWS && next_row(&from, &row); place = from) {
        outline *next = &sample->rows[sample->count++];
        *next = (outline){place, row.line, row.count, .extent = row.extent};
        for (size_t i = 0; i < row.extent; i++) {
            bool number = is_number(row.cells[i].text);
            next->leads_with_number |= number && !next->filled;
            next->filled += span_size(row.cells[i].text) > 0;
            next->numbers += number;
        }
    }
}

/* How many rows a separator cuts into equally many cells; none if most stay whole. Spaces are in
 * names and sentences too, so they have to be between numbers. */
static size_t agreement(const sample *sample, char separator)
{
    size_t best = 0, whole = 0;
    for (const outline *row = sample->rows; row < sample->rows + sample->count; row++) {
        size_t alike = 0;
        for (size_t i = 0; i < sample->count; i++)
            alike += sample->rows[i].count == row->count;
        whole = row->count > 1 ? 0 : whole + 1; /* titles come before the table */
        if (row->count > 1 && alike > best && (separator != BLANKS || row->numbers > 1))
            best = alike;
    }
    return whole > best ? 0 : best;
}

static size_t count_numbers(const sample *sample)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++)
        count += sample->rows[i].numbers;
    return count;
}

/* In a tie, the one that leaves more numbers. Failing that the comma loses: it may be decimal. */
static char guess_separator(scanner from, sample *sample)
{
    char chosen = ',';
    size_t best = 0, most_numbers = 0;
    for (const char *at = "\t;,| "; *at && !(best && *at == BLANKS); at++) {
        from.separator = *at;
        take_sample(from, sample);
        size_t score = agreement(sample, *at), numbers = count_numbers(sample);
        if (score > best || (score && score == best && numbers > most_numbers)) {
            chosen = *at;
            best = score;
            most_numbers = numbers;
        }
    }
    return chosen;
}

/* Excel's "sep=;", as a first line. */
static char take_declared_separator(scanner *from)
{
    const char *at = from->rest.start, *end = from->rest.end;
    at += at < end && *at == '"';
    if (end - at < 6 || !span_is((span){at, at + 4}, "sep=") || !strchr("\"\r\n", at[5]) ||
        strchr("\"\r\n", at[4]) || (uint8_t)at[4] >= 0x80)
        return 0;
    skip_lines(from, 1);
    return at[4];
}

/* A title is words that end short of the table's edge. It is half empty, or names come after it. */
static size_t count_titles(const sample *sample)
{
    const outline *rows = sample->rows;
    size_t extent = 0, filled = 0, count = 0;
    for (size_t i = 1; i < sample->count; i++) {
        size_t before =
            i + 1 < sample->count ? i + 1 : i; /* two in a row, so no stray one counts */
        if (rows[i].extent > extent && rows[before].count >= rows[i].extent)
            extent = rows[i].extent;
        filled = rows[i].filled > filled && rows[i].extent <= extent ? rows[i].filled : filled;
    }
    for (; count + 1 < sample->count; count++) {
        const outline *row = &rows[count], *next = row + 1;
        bool names_follow =
            next->filled > row->filled && !next->numbers && rows[sample->count - 1].numbers;
        if (row->extent >= extent || (row->leads_with_number && !names_follow) ||
            (2 * row->filled > filled && !names_follow))
            break;
    }
    return count;
}

/* Empty cells at the end count only if every row has them. */
static size_t find_width(const outline *rows, size_t count)
{
    size_t width = rows->extent, least = rows->count;
    for (size_t i = 1; i < count; i++) {
        width = rows[i].extent > width && rows[i].extent <= rows->count ? rows[i].extent : width;
        least = rows[i].count < least ? rows[i].count : least;
    }
    return width > least ? width : least;
}

/* Such as "country,2019,2020", or the ",0,1,2" of pandas. */
static bool counts_columns(const row *first)
{
    numeral value;
    int64_t start = 0, count = 0;
    for (size_t i = 1; i < first->extent; i++) {
        if (numeral_read(first->cells[i].text, '.', &value) != NUMERAL_WHOLE)
            continue;
        start = count ? start : value.whole;
        if (start < 0 || start > LAST_YEAR || value.whole != start + count++)
            return false;
    }
    span corner = first->cells[0].text;
    return count > 1 && !is_number(corner) &&
           (start >= FIRST_YEAR || (!start && !span_size(corner)));
}

typedef struct heading {
    span text;
    int lean; /* numbers below it, less words */
    bool recurs;
} heading;

/* Names are words above numbers. In a table of words alone, they are words that do not recur. */
static bool are_names(const heading *headings, size_t width, const char *missing)
{
    size_t words = 0, numbers = 0;
    bool recurs = false;
    for (const heading *at = headings; at < headings + width; at++) {
        if (is_missing(at->text, missing))
            continue;
        numbers += is_number(at->text);
        words += at->lean > 0 && !is_number(at->text);
        recurs |= at->recurs;
    }
    return words || numbers ? words >= numbers : !recurs;
}

static weir_status guess_header(layout *self, const char *missing, weir_error *error)
{
    scanner from = self->table;
    row row;
    if (!next_row(&from, &row) || (self->has_header = counts_columns(&row)))
        return WEIR_OK;
    heading *headings = calloc(self->width, sizeof *headings);
    if (!headings)
        return weir_no_memory(error);
    for (size_t i = 0; i < self->width; i++)
        headings[i].text = trimmed(row.cells[i].text);
    for (size_t count = 0; count < SAMPLE_ROWS && next_row(&from, &row); count++) {
        for (size_t i = 0; i < self->width && i < row.count; i++) {
            span text = trimmed(row.cells[i].text), above = headings[i].text;
            if (!is_missing(text, missing))
                headings[i].lean += is_number(text) ? 1 : -1;
            headings[i].recurs |= span_size(text) == span_size(above) &&
                                  memcmp(text.start, above.start, span_size(text)) == 0;
        }
    }
    self->has_header = are_names(headings, self->width, missing);
    free(headings);
    return WEIR_OK;
}

typedef struct ballot {
    size_t points, commas;
    span doubtful; /* the first cell that is one number with a point and another with a comma */
    size_t line, column;
} ballot;

static void vote(ballot *self, const row *row)
{
    for (size_t i = 0; i < row->extent; i++) {
        span text = trimmed(row->cells[i].text);
        numeral value;
        numeral_kind point = numeral_read(text, '.', &value);
        numeral_kind comma = numeral_read(text, ',', &value);
        self->points += point && !comma;
        self->commas += comma && !point;
        if (point && comma && point != comma && !self->line)
            *self = (ballot){self->points, self->commas, text, row->line, i + 1};
    }
}

/* Where nothing but the likes of 1,234 tells, a semicolon stands for the decimal comma. */
static weir_status guess_decimal(layout *self, weir_error *error)
{
    scanner from = self->table;
    size_t size = span_size(from.rest);
    self->decimal = '.';
    if (!memchr(from.rest.start, from.separator == ',' ? '"' : ',', size) && from.separator != ';')
        return WEIR_OK;
    ballot votes = {0};
    row row;
    if (self->has_header)
        next_row(&from, &row);
    while (votes.points + votes.commas < ENOUGH_VOTES && next_row(&from, &row))
        vote(&votes, &row);
    if (votes.points || votes.commas || !votes.line) {
        self->decimal = votes.commas > votes.points ? ',' : '.';
        return WEIR_OK;
    }
    self->decimal = from.separator == ';' ? ',' : '.';
    if (memchr(votes.doubtful.start, self->decimal, span_size(votes.doubtful)))
        return WEIR_OK;
    return weir_fail(error, WEIR_FAILED,
                     "row %zu, column %zu: \"%.*s\" may have decimals or thousands; set the key "
                     "decimal to point or comma",
                     votes.line, votes.column, shown_size(votes.doubtful), votes.doubtful.start);
}

/* One name above "1,5" is as likely a column with decimal commas as a title above two. */
static bool may_be_one_column(const layout *self, const outline *first)
{
    scanner from = self->table;
    row row;
    if (from.separator != ',' || self->has_header || self->width != 2 || first[-1].count != 1)
        return false;
    for (size_t count = 0; count < SAMPLE_ROWS && next_row(&from, &row); count++)
        if (!is_number((span){row.cells[0].text.start, row.cells[row.count - 1].text.end}))
            return false;
    return true;
}

weir_status guess_layout(layout *self, const csv_settings *settings, weir_error *error)
{
    sample sample;
    scanner *table = &self->table;
    char declared = take_declared_separator(table);
    if (settings->skip >= table->line)
        skip_lines(table, settings->skip + 1 - table->line);
    table->separator = (char)(settings->separator ? settings->separator : declared);
    bool guesses = !table->separator;
    if (guesses)
        table->separator = guess_separator(*table, &sample);
    if (table->separator == BLANKS && span_size(table->rest) > 2 &&
        memcmp(table->rest.start, "# ", 2) == 0)
        table->rest.start += 2; /* NumPy's savetxt puts it before the header */
    take_sample(*table, &sample);
    if (!sample.count) {
        weir_status status = scan_row(table, &(row){0}, error);
        return status == WEIR_FAILED ? status : weir_fail(error, WEIR_FAILED, "it has no rows");
    }
    size_t titles = settings->skips ? 0 : count_titles(&sample);
    const outline *first = &sample.rows[titles];
    *table = first->place;
    self->title = titles ? sample.rows->line : 0;
    self->width = find_width(first, sample.count - titles);
    self->has_header = settings->header == HEADER_YES;
    self->decimal = settings->decimal;
    if (!settings->header && guess_header(self, settings->missing, error) != WEIR_OK)
        return error->status;
    if (guesses && titles && may_be_one_column(self, first))
        return weir_fail(error, WEIR_FAILED,
                         "row %zu, column 1: the comma may part two columns or be a decimal one; "
                         "set the key separator to comma or semicolon",
                         first->line);
    return self->decimal ? WEIR_OK : guess_decimal(self, error);
}

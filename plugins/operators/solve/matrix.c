/* From a list of entries to a checked and scaled matrix in slices. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"

/* Of an entry and its mirror image, on a diagonal of 1: what printing and summing may leave. */
static const double MOST_ASYMMETRY = 1e-10;

/* Entries in order of row and column, and where each row's begin. */
typedef struct sorted {
    market_entry *entries;
    size_t *starts;
    uint32_t size;
} sorted;

/* A stable counting sort by column, which also transposes. So two sort by row and column. */
static void transpose(const market_entry *from, size_t count, sorted *to)
{
    memset(to->starts, 0, (to->size + 2) * sizeof *to->starts);
    for (size_t i = 0; i < count; i++)
        to->starts[from[i].column + 2]++;
    for (size_t row = 2; row < to->size + 2; row++)
        to->starts[row] += to->starts[row - 1];
    for (size_t i = 0; i < count; i++)
        to->entries[to->starts[from[i].column + 1]++] =
            (market_entry){from[i].column, from[i].row, from[i].value};
}

/* Adds up entries in the same place, and takes out the diagonal. */
static void merge(sorted *rows, double *diagonal)
{
    market_entry *to = rows->entries;
    for (size_t row = 0, i = 0; row < rows->size; row++) {
        for (const market_entry *first = to; i < rows->starts[row + 1]; i++) {
            market_entry entry = rows->entries[i];
            if (entry.column == row)
                diagonal[row] += entry.value;
            else if (to > first && to[-1].column == entry.column)
                to[-1].value += entry.value;
            else if (entry.value != 0)
                *to++ = entry;
        }
        rows->starts[row + 1] = (size_t)(to - rows->entries);
    }
}

static int by_column(const void *column, const void *entry)
{
    uint32_t wanted = *(const uint32_t *)column, found = ((const market_entry *)entry)->column;
    return (wanted > found) - (wanted < found);
}

static double value_at(const sorted *rows, uint32_t row, uint32_t column)
{
    const market_entry *found =
        bsearch(&column, rows->entries + rows->starts[row],
                rows->starts[row + 1] - rows->starts[row], sizeof *found, by_column);
    return found ? found->value : 0;
}

/* `scales` comes as the diagonal. */
static weir_status check_and_scale(const sorted *rows, double *scales, weir_error *error)
{
    for (uint32_t row = 0; row < rows->size; row++) {
        if (!(scales[row] > 0 && isfinite(scales[row])))
            return weir_fail(error, WEIR_FAILED,
                             "is not positive definite: row %u has %g on the diagonal", row + 1,
                             scales[row]);
        scales[row] = 1 / sqrt(scales[row]);
    }
    for (const market_entry *at = rows->entries; at < rows->entries + rows->starts[rows->size];
         at++) {
        double mirrored = value_at(rows, at->column, at->row),
               scale = scales[at->row] * scales[at->column];
        if (!(fabs(at->value - mirrored) * scale <= MOST_ASYMMETRY))
            return weir_fail(
                error, WEIR_FAILED,
                "is not symmetric: row %u, column %u has %.12g, but row %u, column %u has %.12g",
                at->row + 1, at->column + 1, at->value, at->column + 1, at->row + 1, mirrored);
        if (fabs(at->value) * scale >= 1)
            return weir_fail(error, WEIR_FAILED,
                             "is not positive definite: row %u, column %u outweighs the diagonal",
                             at->row + 1, at->column + 1);
    }
    return WEIR_OK;
}

static weir_status slice(matrix *self, const sorted *rows, weir_error *error)
{
    if (!(self->starts = calloc(count_slices(self->size) + 1, sizeof *self->starts)))
        return weir_no_memory(error);
    for (uint32_t row = 0; row < self->size; row++) {
        size_t end =
            self->starts[row / SLICE] + SLICE * (rows->starts[row + 1] - rows->starts[row]);
        if (end > INT32_MAX)
            return weir_fail(error, WEIR_FAILED, "has more than %d entries", INT32_MAX);
        self->count = end > self->count ? end : self->count;
        self->starts[row / SLICE + 1] = (uint32_t)self->count;
    }
    self->count += !self->count; /* no device has empty buffers */
    self->columns = calloc(self->count, sizeof *self->columns);
    self->values = calloc(self->count, sizeof *self->values);
    if (!self->columns || !self->values)
        return weir_no_memory(error);
    for (uint32_t row = 0; row < self->size; row++) {
        size_t at = self->starts[row / SLICE] + row % SLICE;
        for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++, at += SLICE) {
            const market_entry *entry = &rows->entries[i];
            self->columns[at] = entry->column;
            self->values[at] = entry->value * (self->scales[row] * self->scales[entry->column]);
        }
    }
    return WEIR_OK;
}

weir_status matrix_from_entries(matrix *self, market *source, weir_error *error)
{
    if (source->rows != source->columns)
        return weir_fail(error, WEIR_FAILED, "is not square: it has %u rows and %u columns",
                         source->rows, source->columns);
    if (source->count < source->rows)
        return weir_fail(error, WEIR_FAILED, "is not positive definite: some rows are empty");
    self->size = source->rows;
    self->scales = calloc(self->size, sizeof *self->scales);
    market_entry *spare = calloc(source->count + 1, sizeof *spare);
    sorted rows = {spare, calloc(self->size + 2, sizeof *rows.starts), self->size};
    weir_status status = self->scales && spare && rows.starts ? WEIR_OK : weir_no_memory(error);
    if (status == WEIR_OK) {
        transpose(source->entries, source->count, &rows);
        rows.entries = source->entries;
        transpose(spare, source->count, &rows);
        merge(&rows, self->scales);
        status = check_and_scale(&rows, self->scales, error);
    }
    free(spare);
    if (status == WEIR_OK)
        status = slice(self, &rows, error);
    free(rows.starts);
    return status;
}

void matrix_free(matrix *self)
{
    free(self->scales);
    free(self->starts);
    free(self->columns);
    free(self->values);
}

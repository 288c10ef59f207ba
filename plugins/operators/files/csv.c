/* Records as CSV, after RFC 4180, in which text stays text when a spreadsheet opens it.
 *
 * In the spool a cell is "COLUMN,CELL\0", and another zero ends the row. */
#include <stdlib.h>
#include <string.h>

#include "../common/order_mark.h"
#include "csv.h"
#include "csv_text.h"

typedef struct column {
    char *name;
    size_t next;     /* in the file's order; 0 after the last */
    size_t last_row; /* that has a cell here, counting from 1 */
    char *cell;      /* of the row that is being written */
} column;

static void note_text(csv *self, const char *text)
{
    for (; *text; text++)
        self->beyond_ascii |= (unsigned char)*text >= 0x80;
}

/* After the previous cell's, so that means[1] comes beside means[0] though seen later. */
static bool add_column(csv *self, const char *name)
{
    size_t number = self->column_count;
    column *grown = realloc(self->columns, (number + 1) * sizeof *grown);
    if (!grown)
        return false;
    self->columns = grown;
    grown[number] = (column){.name = strdup(name)};
    grown[number].next = grown[self->previous].next;
    grown[self->previous].next = number;
    self->column_count++;
    note_text(self, name);
    if (!self->numbers)
        self->numbers = weir_record();
    return grown[number].name && weir_record_set(self->numbers, name, weir_int((int64_t)number));
}

static bool add_cells(csv *self, const weir_value *value, const char *name);

static bool add_part(csv *self, const weir_value *value, const char *name, const char *separator,
                     const char *part)
{
    char *longer = malloc(strlen(name) + strlen(separator) + strlen(part) + 1);
    if (longer)
        stpcpy(stpcpy(stpcpy(longer, name), separator), part);
    bool added = longer && add_cells(self, value, longer);
    free(longer);
    return added;
}

static bool add_cell(csv *self, const weir_value *value, const char *name)
{
    if (!weir_record_get(self->numbers, name) && !add_column(self, name))
        return false;
    size_t number = (size_t)weir_as_int(weir_record_get(self->numbers, name));
    if (self->columns[number].last_row == self->rows) /* a field "a.b" beside the b of a record a */
        return add_part(self, value, name, "", "_");
    self->columns[number].last_row = self->rows;
    self->previous = number;

    fprintf(self->spool, "%zu,", number);
    if (weir_as_text(value)) {
        note_text(self, weir_as_text(value));
        csv_write_text(weir_as_text(value), MARK_VALUES, self->spool);
    } else if (weir_type_of(value) != WEIR_VALUE_NULL) {
        char *json = weir_to_json(value);
        if (!json)
            return false;
        fputs(json, self->spool);
        free(json);
    }
    fputc(0, self->spool);
    return true;
}

static bool add_cells(csv *self, const weir_value *value, const char *name)
{
    bool added = true;
    if (weir_type_of(value) == WEIR_VALUE_LIST) {
        for (size_t i = 0; i < weir_count_of(value) && added; i++) {
            char index[32];
            snprintf(index, sizeof index, "[%zu]", i);
            added = add_part(self, weir_list_get(value, i), name, "", index);
        }
    } else if (weir_type_of(value) == WEIR_VALUE_RECORD) {
        for (const char *member = NULL; added && (member = weir_record_next(value, member));)
            added = add_part(self, weir_record_get(value, member), name, *name ? "." : "", member);
    } else {
        added = add_cell(self, value, name);
    }
    return added;
}

bool csv_add(csv *self, const weir_value *record)
{
    self->rows++;
    bool added = add_cells(self, record, "");
    fputc(0, self->spool);
    return added;
}

static void write_row(csv *self, FILE *file, bool header)
{
    size_t number = 0;
    do {
        column *at = &self->columns[number];
        if (header)
            csv_write_text(at->name, MARK_VALUES, file);
        else if (at->cell)
            fputs(strchr(at->cell, ',') + 1, file);
        free(at->cell);
        at->cell = NULL;
        number = at->next;
        fputs(number ? "," : "\r\n", file);
    } while (number);
}

bool csv_finish(csv *self, FILE *file, bool mark)
{
    if (!self->column_count && !add_column(self, "path"))
        return false;
    if (mark && self->beyond_ascii)
        fputs(BYTE_ORDER_MARK, file);
    write_row(self, file, true);
    if (fseek(self->spool, 0, SEEK_SET) != 0)
        return true;
    char *cell = NULL;
    for (size_t room = 0; !ferror(file) && getdelim(&cell, &room, 0, self->spool) > 0;) {
        if (*cell) {
            self->columns[strtoul(cell, NULL, 10)].cell = cell;
            cell = NULL;
        } else {
            write_row(self, file, false);
        }
    }
    free(cell);
    return feof(self->spool) || ferror(self->spool) || ferror(file);
}

/* The spool is in memory here, and holds one row. */
bool csv_write_now(csv *self, const weir_value *record, FILE *header, FILE *row)
{
    char *cells = NULL;
    size_t size = 0;
    bool added = (self->spool = open_memstream(&cells, &size)) && csv_add(self, record);
    added = self->spool && fclose(self->spool) == 0 && added &&
            (self->column_count || add_column(self, "path"));
    self->spool = NULL;
    if (added)
        write_row(self, header, true);
    for (const char *cell = cells; added && *cell; cell += strlen(cell) + 1)
        added = (self->columns[strtoul(cell, NULL, 10)].cell = strdup(cell));
    if (added)
        write_row(self, row, false);
    free(cells);
    return added;
}

weir_value *csv_columns(const csv *self)
{
    weir_value *names = weir_list();
    for (size_t i = 0, number = 0; i < self->column_count; i++) {
        if (!weir_list_add(names, weir_text(self->columns[number].name))) {
            weir_value_free(names);
            return NULL;
        }
        number = self->columns[number].next;
    }
    return names;
}

bool csv_set_columns(csv *self, const weir_value *names)
{
    for (size_t i = 0; weir_as_text(weir_list_get(names, i)); self->previous = i++)
        if (!add_column(self, weir_as_text(weir_list_get(names, i))))
            return false;
    return true;
}

void csv_free(csv *self)
{
    for (size_t i = 0; i < self->column_count; i++) {
        free(self->columns[i].name);
        free(self->columns[i].cell);
    }
    free(self->columns);
    weir_value_free(self->numbers);
}

/* Tables, tensors and fields, all seen as rows. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "numbers.h"

enum {
    MOST_COLUMNS = 65536
};

/* Columns on their way into a table. Each owns its name. */
typedef struct sheet {
    weir_cells *columns;
    double *cells;
    size_t width;
    uint64_t count;
} sheet;

static weir_status sheet_open(sheet *sheet, size_t room, uint64_t count, weir_error *error)
{
    if (room > MOST_COLUMNS)
        return weir_fail(error, WEIR_FAILED, "it has %zu features, and %d is the most", room,
                         MOST_COLUMNS);
    *sheet = (struct sheet){calloc(room + 1, sizeof(weir_cells)),
                            calloc((room + 1) * count + 1, sizeof(double)), 0, count};
    return sheet->columns && sheet->cells ? WEIR_OK : weir_no_memory(error);
}

/* Gives its cells, or NULL when out of memory. */
WEIR_PRINTF(2, 3) static double *sheet_add(sheet *sheet, const char *format, ...)
{
    char *name;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&name, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    double *cells = sheet->cells + sheet->width * sheet->count;
    sheet->columns[sheet->width++] = (weir_cells){name, .reals = cells};
    return cells;
}

static void sheet_free(sheet *sheet)
{
    for (size_t i = 0; i < sheet->width; i++)
        free((char *)sheet->columns[i].name);
    free(sheet->columns);
    free(sheet->cells);
}

static weir_status add_tensor(sheet *sheet, const weir_item *item, bool is_one, weir_error *error)
{
    const weir_shape *shape = weir_item_shape(item);
    if (shape->payload != WEIR_TENSOR)
        return weir_fail(error, WEIR_FAILED,
                         "it is no %s; to learn from fields, name them in the key fields",
                         is_one ? "tensor" : "table");
    if (shape->sample == WEIR_F16 || (!is_one && shape->rank > 2))
        return weir_fail(error, WEIR_FAILED, "its tensor %s",
                         shape->sample == WEIR_F16 ? "is in half precision"
                                                   : "has more dimensions than a table");
    uint64_t count = is_one || shape->rank < 2 ? 1 : shape->dimensions[0];
    size_t width = weir_shape_size(shape) / weir_sample_size(shape->sample) / (count ? count : 1);
    const weir_rows all = {.columns = &(weir_column){.sample = shape->sample},
                           .table = weir_item_data(item)};
    TRY(sheet_open(sheet, width, count, error));
    for (size_t i = 0; i < width; i++) {
        double *cells = sheet_add(sheet, "column%zu", i + 1);
        if (!cells)
            return weir_no_memory(error);
        for (uint64_t row = 0; row < count; row++)
            cells[row] = weir_cell_real(&all, 0, row * width + i);
    }
    return WEIR_OK;
}

char *next_name(char **list)
{
    char *name;
    while ((name = strsep(list, ",\n"))) {
        name += strspn(name, " \t");
        size_t length = strlen(name);
        while (length && strchr(" \t", name[length - 1]))
            name[--length] = 0;
        if (length)
            break;
    }
    return name;
}

static bool read_number(const weir_value *value, double *number)
{
    *number = is_number(value) ? weir_as_real(value) : NAN;
    if (weir_type_of(value) == WEIR_VALUE_BOOL)
        *number = weir_as_bool(value);
    if (weir_as_text(value))
        return weir_parse_real(weir_as_text(value), number);
    return weir_type_of(value) != WEIR_VALUE_LIST && weir_type_of(value) != WEIR_VALUE_RECORD;
}

/* A list gives a column for each entry. */
static weir_status add_field(sheet *sheet, const char *path, const weir_value *value,
                             weir_error *error)
{
    bool is_list = weir_type_of(value) == WEIR_VALUE_LIST;
    for (size_t i = 0; i < (is_list ? weir_count_of(value) : 1); i++) {
        double *cell =
            is_list ? sheet_add(sheet, "%s[%zu]", path, i) : sheet_add(sheet, "%s", path);
        if (!cell)
            return weir_no_memory(error);
        if (!read_number(is_list ? weir_list_get(value, i) : value, cell))
            return weir_fail(error, WEIR_FAILED, "it has no number in the field %s", path);
    }
    return WEIR_OK;
}

/* Counts the columns into `width`, and adds them too once the sheet is open. */
static weir_status visit_fields(sheet *sheet, const char *paths, const weir_item *item,
                                size_t *width, weir_error *error)
{
    char *copy = strdup(paths), *rest = copy;
    weir_status status = copy ? WEIR_OK : weir_no_memory(error);
    for (const char *path; status == WEIR_OK && (path = next_name(&rest));) {
        const weir_value *value = weir_value_at(weir_item_fields(item), path);
        *width += weir_type_of(value) == WEIR_VALUE_LIST ? weir_count_of(value) : 1;
        if (!value)
            status = weir_fail(error, WEIR_FAILED, "it has no field %s", path);
        else if (sheet->columns)
            status = add_field(sheet, path, value, error);
    }
    free(copy);
    return status;
}

static weir_status add_fields(sheet *sheet, const char *paths, const weir_item *item,
                              weir_error *error)
{
    size_t width = 0;
    TRY(visit_fields(sheet, paths, item, &width, error));
    TRY(sheet_open(sheet, width, 1, error));
    return visit_fields(sheet, paths, item, &width, error);
}

/* The name of the folder that it lies in, for the caller to free. */
static char *folder_name(const weir_item *item)
{
    const char *path = weir_item_path(item), *end = strrchr(path, '/'), *start = end;
    while (start && start > path && start[-1] != '/')
        start--;
    return end ? strndup(start, (size_t)(end - start)) : strdup("");
}

/* `text` is to last until the table is made, and is then the caller's to free. */
static weir_status add_label(sheet *sheet, const char *label, const weir_item *item, char **text,
                             weir_error *error)
{
    const weir_value *value = weir_value_at(weir_item_fields(item), label);
    if (!value && strcmp(label, "folder") != 0)
        return weir_fail(error, WEIR_FAILED, "it has no field %s to take as its label", label);
    bool is_bool = weir_type_of(value) == WEIR_VALUE_BOOL;
    if (value && !weir_as_text(value) && !is_bool && !is_number(value))
        return weir_fail(error, WEIR_FAILED, "its label %s is neither text nor a number", label);
    double *cell = sheet_add(sheet, "%s", label);
    if (!cell)
        return weir_no_memory(error);
    *cell = weir_as_real(value);
    if (is_number(value))
        return WEIR_OK;
    *text = !value    ? folder_name(item)
            : is_bool ? weir_to_json(value)
                      : strdup(weir_as_text(value));
    sheet->columns[sheet->width - 1].reals = NULL;
    sheet->columns[sheet->width - 1].texts = (const char *const *)text;
    return *text ? WEIR_OK : weir_no_memory(error);
}

static weir_status tabulate(weir_item *table, const model *model, const weir_item *item,
                            const char *label, weir_error *error)
{
    sheet sheet = {0};
    char *text = NULL;
    weir_status status = model->reading == AS_FIELDS
                             ? add_fields(&sheet, model->fields, item, error)
                             : add_tensor(&sheet, item, model->reading == AS_TENSOR, error);
    if (status == WEIR_OK && label && model->reading != AS_ROWS)
        status = add_label(&sheet, label, item, &text, error);
    if (status == WEIR_OK)
        status = weir_item_set_rows(table, false, sheet.columns, sheet.width, sheet.count, error);
    free(text);
    sheet_free(&sheet);
    return status;
}

weir_status view_open(view *view, const model *model, const weir_item *item, const char *label,
                      weir_error *error)
{
    if (!(view->table = weir_item_copy(item)))
        return weir_no_memory(error);
    if (model->reading != AS_ROWS || weir_item_shape(item)->payload != WEIR_TABLE)
        TRY(tabulate(view->table, model, item, label, error));
    return weir_item_rows(view->table, &view->rows, error);
}

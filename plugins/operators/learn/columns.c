/* Which columns are the label and the features, in the first table and in later ones. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <weir/ini.h>

#include "model.h"

static const char DIGITS[] = "0123456789";

/* Zero unless the whole text is a number. */
static size_t number_in(const char *text)
{
    return text[strspn(text, DIGITS)] ? 0 : strtoul(text, NULL, 10);
}

size_t column_number(const char *name)
{
    return number_in(strncasecmp(name, "column", 6) == 0 ? name + 6 : name);
}

/* As a table without a header has it. */
static bool is_unnamed(const char *name, size_t place)
{
    return strncmp(name, "column", 6) == 0 && column_number(name) == place + 1;
}

/* How many empty columns the file had before the first, which only such names can tell. */
static size_t margin_of(const weir_rows *rows)
{
    size_t margin = rows->width ? column_number(weir_rows_name(rows, 0)) - 1 : 0;
    for (size_t i = 0; i < rows->width; i++)
        if (margin > UINT16_MAX || !is_unnamed(weir_rows_name(rows, i), margin + i))
            return 0;
    return margin;
}

/* The width if there is none. Of several with that name, the one at `likely` wins. */
static size_t find_named(const weir_rows *rows, const char *name, size_t likely)
{
    if (likely < rows->width && strcmp(weir_rows_name(rows, likely), name) == 0)
        return likely;
    size_t similar = rows->width;
    for (size_t i = 0; i < rows->width; i++) {
        if (strcmp(weir_rows_name(rows, i), name) == 0)
            return i;
        if (similar == rows->width && strcasecmp(weir_rows_name(rows, i), name) == 0)
            similar = i;
    }
    return similar;
}

static weir_status no_such_column(const weir_rows *rows, const char *name, weir_error *error)
{
    if (column_number(name))
        return weir_fail(error, WEIR_FAILED, "it has no column %zu, but only %zu",
                         column_number(name), rows->width);
    weir_fail(error, WEIR_FAILED, "it has no column \"%s\"", name);
    char names[4096] = "";
    for (size_t i = 0, used = 0; i < rows->width && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? "," : "",
                                 weir_rows_name(rows, i));
    return weir_error_suggest(error, name, names);
}

static weir_status find_given(const weir_rows *rows, const char *name, size_t *place,
                              weir_error *error)
{
    *place = find_named(rows, name, SIZE_MAX);
    if (*place == rows->width)
        *place = column_number(name) - 1 - margin_of(rows);
    return *place < rows->width ? WEIR_OK : no_such_column(rows, name, error);
}

/* A name, a number, or numbers as in 3-7. */
static weir_status ignore_some(const weir_rows *rows, char *name, bool *ignored, weir_error *error)
{
    char *dash = name + strspn(name, DIGITS);
    bool is_range = dash > name && *dash == '-' && number_in(dash + 1) &&
                    find_named(rows, name, SIZE_MAX) == rows->width;
    size_t first, last;
    if (is_range)
        *dash = 0;
    TRY(find_given(rows, name, &first, error));
    TRY(find_given(rows, is_range ? dash + 1 : name, &last, error));
    for (size_t i = 0; i < rows->width; i++)
        ignored[i] |= (i >= first && i <= last) || (i >= last && i <= first);
    return WEIR_OK;
}

static weir_status ignore_all(const weir_rows *rows, const char *names, bool *ignored,
                              weir_error *error)
{
    char *copy = strdup(names ? names : ""), *rest = copy;
    weir_status status = copy ? WEIR_OK : weir_no_memory(error);
    for (char *name; status == WEIR_OK && (name = next_name(&rest));)
        status = ignore_some(rows, name, ignored, error);
    free(copy);
    return status;
}

static bool adopt(column *column, const weir_rows *rows, size_t place, size_t margin)
{
    *column = (struct column){.name = strdup(weir_rows_name(rows, place)), .place = margin + place};
    return column->name;
}

static weir_status choose(model *model, const char *label, const weir_rows *rows,
                          const bool *ignored, weir_error *error)
{
    size_t place = rows->width - 1, margin = margin_of(rows);
    if (label && model->reading == AS_ROWS)
        TRY(find_given(rows, label, &place, error));
    while (!label && place && ignored[place])
        place--;
    model->width = margin + rows->width;
    if (!adopt(&model->label, rows, place, margin) ||
        !(model->features = calloc(rows->width, sizeof(column))))
        return weir_no_memory(error);
    for (size_t i = 0; i < rows->width; i++)
        if (i != place && !ignored[i] &&
            !adopt(&model->features[model->feature_count++], rows, i, margin))
            return weir_no_memory(error);
    return model->feature_count
               ? WEIR_OK
               : weir_fail(error, WEIR_FAILED, "it has no column to learn from besides its label");
}

weir_status columns_choose(model *model, const weir_stage *stage, const weir_rows *rows,
                           weir_error *error)
{
    if (!rows->width)
        return weir_fail(error, WEIR_FAILED, "it has no columns");
    bool *ignored = calloc(rows->width, sizeof *ignored);
    if (!ignored)
        return weir_no_memory(error);
    weir_status status = ignore_all(rows, weir_key_text(stage, "ignore"), ignored, error);
    if (status == WEIR_OK)
        status = choose(model, weir_key_text(stage, "label"), rows, ignored, error);
    free(ignored);
    return status;
}

/* A table as the model is to find its columns there. */
typedef struct match {
    bool by_place; /* where either table has no header, names say nothing */
    size_t margin, width;
} match;

static match match_of(const model *model, const weir_rows *rows)
{
    size_t margin = margin_of(rows);
    bool learnt_unnamed = true, is_now_unnamed = true;
    for (size_t i = 0; i < model->feature_count; i++)
        learnt_unnamed &= is_unnamed(model->features[i].name, model->features[i].place);
    for (size_t i = 0; i < rows->width; i++)
        is_now_unnamed &= is_unnamed(weir_rows_name(rows, i), margin + i);
    return (match){learnt_unnamed || is_now_unnamed, margin, margin + rows->width};
}

weir_status columns_find_label(const model *model, const weir_rows *rows, size_t *place,
                               weir_error *error)
{
    match table = match_of(model, rows);
    *place = table.by_place ? model->label.place - table.margin
                            : find_named(rows, model->label.name, model->label.place);
    if (table.by_place && table.width != model->width)
        return weir_fail(error, WEIR_FAILED, "it has %zu columns, where the first had %zu",
                         table.width, model->width);
    return *place < rows->width ? WEIR_OK : no_such_column(rows, model->label.name, error);
}

/* By place, a table may have the columns that the model learnt from, those less the label, or just
 * the features. `place` counts the margin. */
static weir_status find_feature(const model *model, const weir_rows *rows, match table,
                                size_t index, size_t *place, weir_error *error)
{
    const column *feature = &model->features[index];
    if (!table.by_place)
        *place = find_named(rows, feature->name, feature->place);
    else if (table.width == model->width)
        *place = feature->place;
    else if (table.width == model->width - 1)
        *place = feature->place - (feature->place > model->label.place);
    else if (table.width == model->feature_count)
        *place = index;
    else
        return weir_fail(
            error, WEIR_FAILED,
            "it has %zu columns, but the model learnt from %zu, of which %zu were features",
            table.width, model->width, model->feature_count);
    return *place < table.width ? WEIR_OK : no_such_column(rows, feature->name, error);
}

static bool read_feature(const weir_rows *rows, size_t place, uint64_t row, double *value)
{
    static const char *const truths[] = {"false", "true", "no", "yes"};
    const char *text = weir_cell_text(rows, place, row);
    *value = weir_cell_real(rows, place, row);
    for (size_t i = 0; text && i < sizeof truths / sizeof *truths; i++)
        if (strcasecmp(text, truths[i]) == 0)
            text = i % 2 ? "1" : "0";
    *value = isinf(*value) ? NAN : *value;
    return !text || !*text || weir_parse_real(text, value);
}

weir_status columns_gather(const model *model, const weir_rows *rows, double *features,
                           weir_error *error)
{
    match table = match_of(model, rows);
    for (size_t i = 0, place = 0; i < model->feature_count; i++) {
        TRY(find_feature(model, rows, table, i, &place, error));
        for (uint64_t row = 0; row < rows->count; row++) {
            double *value = &features[row * model->feature_count + i];
            size_t column = place - table.margin;
            if (place < table.margin)
                *value = NAN;
            else if (!read_feature(rows, column, row, value))
                return weir_fail(error, WEIR_FAILED,
                                 "record %llu has \"%.40s\" in column %zu (%s), which is a feature "
                                 "and must be a number%s",
                                 (unsigned long long)row + 1, weir_cell_text(rows, column, row),
                                 place + 1, weir_rows_name(rows, column),
                                 model->degree ? "" : "; make it the label, or ignore it");
        }
    }
    return WEIR_OK;
}

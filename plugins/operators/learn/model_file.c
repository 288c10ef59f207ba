/* A model as JSON. docs/learning.md describes the format. */
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "numbers.h"

enum {
    MODEL_VERSION = 1
};

static const char FORMAT[] = "weir-evolve";
static const char *const readings[] = {
    [AS_ROWS] = "rows", [AS_FIELDS] = "fields", [AS_TENSOR] = "tensor"};

static weir_value *column_to_value(const column *column, bool is_scaled)
{
    weir_value *saved = weir_record();
    return value_if(weir_record_set(saved, "name", weir_text(column->name)) &&
                        weir_record_set(saved, "column", weir_int((int64_t)column->place + 1)) &&
                        (!is_scaled || (weir_record_set(saved, "low", weir_real(column->low)) &&
                                        weir_record_set(saved, "high", weir_real(column->high)) &&
                                        weir_record_set(saved, "mean", weir_real(column->mean)))),
                    saved);
}

static weir_value *features_to_value(const model *model)
{
    weir_value *list = weir_list();
    bool built = list;
    for (size_t i = 0; i < model->feature_count && built; i++)
        built = weir_list_add(list, column_to_value(&model->features[i], true));
    return value_if(built, list);
}

static weir_value *coefficients_to_value(const model *model)
{
    weir_value *list = weir_list();
    bool built = list;
    size_t count = model_genes(model) + 1;
    for (size_t i = 0; model->coefficients && i < model_outputs(model) && built; i++)
        built =
            weir_list_add(list, numbers_to_list(model->coefficients + i * count, WEIR_F32, count));
    return value_if(built, list);
}

weir_value *model_to_value(const model *model)
{
    weir_value *saved = weir_record();
    return value_if(
        weir_record_set(saved, "format", weir_text(FORMAT)) &&
            weir_record_set(saved, "version", weir_int(MODEL_VERSION)) &&
            weir_record_set(saved, "takes", weir_text(readings[model->reading])) &&
            (!model->fields || weir_record_set(saved, "fields", weir_text(model->fields))) &&
            weir_record_set(saved, "columns", weir_int((int64_t)model->width)) &&
            weir_record_set(saved, "label", column_to_value(&model->label, !model->classes)) &&
            (!model->classes ||
             weir_record_set(saved, "classes", weir_value_share(model->classes))) &&
            weir_record_set(saved, "degree", weir_int(model->degree)) &&
            weir_record_set(saved, "shared", weir_bool(model->shared)) &&
            weir_record_set(saved, "features", features_to_value(model)) &&
            weir_record_set(saved, "coefficients", coefficients_to_value(model)),
        saved);
}

static weir_status damaged(const char *member, weir_error *error)
{
    return weir_fail(error, WEIR_INVALID, "its \"%s\" is missing or damaged", member);
}

static weir_status column_from_value(const weir_value *saved, const char *member, bool is_scaled,
                                     size_t width, column *column, weir_error *error)
{
    const char *name = weir_as_text(weir_record_get(saved, "name"));
    const weir_value *low = weir_record_get(saved, "low"), *high = weir_record_get(saved, "high");
    const weir_value *mean = weir_record_get(saved, "mean");
    uint64_t place = (uint64_t)weir_as_int(weir_record_get(saved, "column")) - 1;
    if (!name || place >= width || weir_as_real(low) > weir_as_real(high) ||
        (is_scaled && !(is_number(low) && is_number(high) && is_number(mean))))
        return damaged(member, error);
    *column = (struct column){strdup(name), place, weir_as_real(low), weir_as_real(high),
                              weir_as_real(mean)};
    return column->name ? WEIR_OK : weir_no_memory(error);
}

static weir_status read_input(const weir_value *saved, model *model, weir_error *error)
{
    const char *takes = weir_as_text(weir_record_get(saved, "takes"));
    const char *fields = weir_as_text(weir_record_get(saved, "fields"));
    while (takes && model->reading < AS_TENSOR && strcmp(takes, readings[model->reading]) != 0)
        model->reading++;
    if (!takes || strcmp(takes, readings[model->reading]) != 0)
        return damaged("takes", error);
    if (model->reading == AS_FIELDS && !fields)
        return damaged("fields", error);
    if (model->reading == AS_FIELDS && !(model->fields = strdup(fields)))
        return weir_no_memory(error);
    int64_t width = weir_as_int(weir_record_get(saved, "columns"));
    model->width = (size_t)width;
    return width > 1 ? WEIR_OK : damaged("columns", error);
}

static weir_status read_classes(const weir_value *classes, model *model, weir_error *error)
{
    size_t count = weir_count_of(classes);
    bool sound = weir_type_of(classes) == WEIR_VALUE_LIST && count && count <= MOST_CLASSES;
    for (size_t i = 0; i < count && sound; i++)
        sound = weir_as_text(weir_list_get(classes, i)) || is_number(weir_list_get(classes, i));
    model->classes = weir_value_share(classes);
    return sound || !classes ? WEIR_OK : damaged("classes", error);
}

static weir_status read_features(const weir_value *list, model *model, weir_error *error)
{
    size_t count = weir_count_of(list);
    if (!count || count >= model->width)
        return damaged("features", error);
    if (!(model->features = calloc(count, sizeof *model->features)))
        return weir_no_memory(error);
    model->feature_count = count;
    for (size_t i = 0; i < count; i++)
        TRY(column_from_value(weir_list_get(list, i), "features", true, model->width,
                              &model->features[i], error));
    return WEIR_OK;
}

static weir_status read_polynomial(const weir_value *saved, model *model, weir_error *error)
{
    const weir_value *degree = weir_record_get(saved, "degree");
    const weir_value *lists = weir_record_get(saved, "coefficients");
    model->degree = (uint32_t)weir_as_int(degree);
    model->shared = weir_as_bool(weir_record_get(saved, "shared"));
    if (weir_type_of(degree) != WEIR_VALUE_INT || (uint64_t)weir_as_int(degree) > MOST_DEGREE ||
        model_genes(model) > MOST_GENES)
        return damaged("degree", error);
    if (!model->degree)
        return WEIR_OK;
    size_t count = model_genes(model) + 1, outputs = model_outputs(model);
    if (!(model->coefficients = calloc(outputs * count, sizeof *model->coefficients)))
        return weir_no_memory(error);
    bool sound = weir_count_of(lists) == outputs;
    for (size_t i = 0; i < outputs && sound; i++)
        sound = numbers_from_list(weir_list_get(lists, i), model->coefficients + i * count,
                                  WEIR_F32, count);
    return sound ? WEIR_OK : damaged("coefficients", error);
}

weir_status model_from_value(const weir_value *saved, model *model, weir_error *error)
{
    const char *format = weir_as_text(weir_record_get(saved, "format"));
    int64_t version = weir_as_int(weir_record_get(saved, "version"));
    if (!format || strcmp(format, FORMAT) != 0)
        return weir_fail(error, WEIR_INVALID, "it is not a model that evolve wrote");
    if (version > MODEL_VERSION)
        return weir_fail(error, WEIR_INVALID, "it is of version %lld, and needs a later Weir",
                         (long long)version);
    if (version != MODEL_VERSION)
        return damaged("version", error);
    TRY(read_input(saved, model, error));
    TRY(read_classes(weir_record_get(saved, "classes"), model, error));
    TRY(column_from_value(weir_record_get(saved, "label"), "label", !model->classes, model->width,
                          &model->label, error));
    TRY(read_features(weir_record_get(saved, "features"), model, error));
    return read_polynomial(saved, model, error);
}

static bool write_json(const char *before, const weir_value *value, FILE *file)
{
    char *json = weir_to_json(value);
    bool written = json && fprintf(file, "%s%s", before, json) >= 0;
    free(json);
    return written;
}

static bool write_member(const weir_value *member, FILE *file)
{
    weir_value_type inner = weir_type_of(weir_list_get(member, 0));
    if (inner != WEIR_VALUE_LIST && inner != WEIR_VALUE_RECORD)
        return write_json("", member, file);
    for (size_t i = 0; i < weir_count_of(member); i++)
        if (!write_json(i ? ",\n    " : "[\n    ", weir_list_get(member, i), file))
            return false;
    return fputs("\n  ]", file) >= 0;
}

bool model_write(const weir_value *saved, FILE *file)
{
    const char *before = "{", *name = NULL;
    for (; (name = weir_record_next(saved, name)); before = ",")
        if (fprintf(file, "%s\n  \"%s\": ", before, name) < 0 ||
            !write_member(weir_record_get(saved, name), file))
            return false;
    return fputs("\n}\n", file) >= 0;
}

/* What follows from a model: its sizes, its scaling, and what its outputs mean. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* Less than pi, so that the two ends of a feature do not meet. */
static const double WIDEST_ANGLE = 0.75 * M_PI;

void model_free(model *model)
{
    for (size_t i = 0; i < model->feature_count; i++)
        free(model->features[i].name);
    free(model->features);
    free(model->label.name);
    free(model->fields);
    free(model->coefficients);
    weir_value_free(model->classes);
    *model = (struct model){0};
}

size_t model_genes(const model *model)
{
    return 2 * (size_t)model->degree * (model->shared ? 1 : model->feature_count);
}

size_t model_targets(const model *model)
{
    return model->classes ? weir_count_of(model->classes) : 1;
}

size_t model_outputs(const model *model)
{
    return model_targets(model) > 2 ? model_targets(model) : 1;
}

double column_share(const column *column, double value)
{
    double half_range = column->high / 2 - column->low / 2; /* which cannot overflow */
    return half_range > 0 ? (value / 2 - column->low / 2) / half_range : 0;
}

float column_angle(const column *column, double value)
{
    double share = column_share(column, isnan(value) ? column->mean : value);
    return (float)((2 * (share < 0 ? 0 : share > 1 ? 1 : share) - 1) * WIDEST_ANGLE);
}

size_t model_class(const model *model, const float *outputs)
{
    size_t count = model_targets(model), best = 0;
    if (count == 2)
        return *outputs > 0.5F;
    for (size_t i = 1; i < count; i++)
        best = outputs[i] > outputs[best] ? i : best;
    return best;
}

double model_number(const model *model, const float *outputs)
{
    return model->label.low * (1.0 - *outputs) + model->label.high * *outputs;
}

static bool is_same_label(const weir_value *one, const weir_value *other)
{
    const char *texts[] = {weir_as_text(one), weir_as_text(other)};
    if (texts[0] && texts[1])
        return strcmp(texts[0], texts[1]) == 0;
    double numbers[] = {weir_as_real(one), weir_as_real(other)};
    for (size_t i = 0; i < 2; i++)
        if (texts[i] && !weir_parse_real(texts[i], &numbers[i]))
            return false;
    return numbers[0] == numbers[1];
}

size_t model_find_class(const model *model, const weir_value *label)
{
    size_t found = 0, count = weir_count_of(model->classes);
    while (found < count && !is_same_label(weir_list_get(model->classes, found), label))
        found++;
    return found;
}

const char *label_spelling(const weir_value *label, label_text *spare)
{
    if (weir_as_text(label))
        return weir_as_text(label);
    char *json = weir_to_json(label);
    snprintf(spare->room, sizeof spare->room, "%s", json ? json : "?");
    free(json);
    return spare->room;
}

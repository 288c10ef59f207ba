/* What the first rows decide about a model. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "numbers.h"
#include "trainer.h"

enum {
    FEW_VALUES = 20, /* so many whole numbers are taken for classes */
    USUAL_DEGREE = 4,
    ROWS_FOR_A_GENE = 10, /* or the degree is lowered */
};

enum {
    AUTO,
    CLASSIFY,
    REGRESS
};

/* Numbers come before text. */
static int compare_labels(const void *first, const void *second)
{
    const weir_value *one = *(weir_value *const *)first, *other = *(weir_value *const *)second;
    if (is_number(one) && is_number(other))
        return (weir_as_real(one) > weir_as_real(other)) -
               (weir_as_real(one) < weir_as_real(other));
    return is_number(one) || is_number(other) ? is_number(other) - is_number(one)
                                              : strcmp(weir_as_text(one), weir_as_text(other));
}

/* A list that may have been saved must not change, so this makes another. */
static weir_value *sorted_from(const weir_value *list, size_t first)
{
    const weir_value *all[MOST_CLASSES];
    size_t count = weir_count_of(list);
    for (size_t i = 0; i < count; i++)
        all[i] = weir_list_get(list, i);
    qsort(all + first, count - first, sizeof(weir_value *), compare_labels);
    weir_value *copy = weir_list();
    bool built = copy;
    for (size_t i = 0; i < count && built; i++)
        built = weir_list_add(copy, weir_value_share(all[i]));
    return value_if(built, copy);
}

static bool reorder_classes(model *model, size_t first)
{
    weir_value *copy = sorted_from(model->classes, first);
    if (copy) {
        weir_value_free(model->classes);
        model->classes = copy;
    }
    return copy;
}

bool outline_classes(model *model, const examples *window)
{
    size_t known = weir_count_of(model->classes), count = known;
    bool built = reorder_classes(model, known);
    for (size_t i = 0; i < window->count && count < MOST_CLASSES && built; i++) {
        if (model_find_class(model, window->labels[i]) == count) {
            built = weir_list_add(model->classes, weir_value_share(window->labels[i]));
            count++;
        }
    }
    return built && reorder_classes(model, known);
}

static bool has_every_class(const model *model, const examples *window)
{
    for (size_t i = 0; i < window->count; i++)
        if (model_find_class(model, window->labels[i]) == weir_count_of(model->classes))
            return false;
    return true;
}

weir_status outline_task(model *model, const weir_stage *stage, const examples *window,
                         weir_error *error)
{
    int64_t task = weir_key_int(stage, "task");
    const char *text = NULL;
    bool is_whole = true;
    for (size_t i = 0; i < window->count; i++) {
        text = text ? text : weir_as_text(window->labels[i]);
        is_whole &= weir_type_of(window->labels[i]) == WEIR_VALUE_INT;
    }
    if (task == REGRESS)
        return text ? weir_key_error(stage, "task", error,
                                     "is to regress, but its label %s holds \"%.40s\"",
                                     model->label.name, text)
                    : WEIR_OK;
    if (!outline_classes(model, window))
        return weir_no_memory(error);
    size_t count = weir_count_of(model->classes);
    bool is_discrete = count <= 2 || (is_whole && count <= MIN(FEW_VALUES, window->count / 2));
    if (task == AUTO && !text && !is_discrete) {
        weir_value_free(model->classes);
        model->classes = NULL;
    } else if (!has_every_class(model, window)) {
        return weir_key_error(
            stage, "label", error,
            "takes %s for the label, but that has more than %d classes; name another",
            model->label.name, MOST_CLASSES);
    }
    return WEIR_OK;
}

weir_status outline_degree(model *model, const weir_stage *stage, size_t rows, weir_error *error)
{
    bool is_given = weir_key_given(stage, "degree");
    model->shared = weir_key_bool(stage, "shared");
    model->degree = is_given ? (uint32_t)weir_key_int(stage, "degree") : USUAL_DEGREE;
    while (!is_given && model->degree > 1 &&
           model_genes(model) > MIN(rows / ROWS_FOR_A_GENE, MOST_GENES))
        model->degree--;
    if (model_genes(model) <= MOST_GENES)
        return WEIR_OK;
    return weir_key_error(stage, "degree", error,
                          "would have %zu coefficients for %zu features, and %d is the most; lower "
                          "the degree, ignore some, or set shared",
                          model_genes(model), model->feature_count, MOST_GENES);
}

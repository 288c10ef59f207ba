/* How well a model does on rows that it has not learnt from. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "trainer.h"

static weir_value *list_of_counts(const int64_t *counts, size_t count)
{
    weir_value *list = weir_list();
    bool built = list;
    for (size_t i = 0; i < count && built; i++)
        built = weir_list_add(list, weir_int(counts[i]));
    return value_if(built, list);
}

static bool score_classes(const model *model, const examples *rows, const float *outputs,
                          weir_value *score)
{
    size_t classes = model_targets(model), right = 0;
    int64_t *counts = calloc(classes * classes, sizeof *counts);
    if (!counts)
        return false;
    for (size_t row = 0; row < rows->count; row++) {
        size_t truth = model_find_class(model, rows->labels[row]);
        size_t guess = model_class(model, outputs + row * model_outputs(model));
        counts[truth * classes + guess]++;
        right += truth == guess;
    }
    weir_value *confusion = weir_list();
    bool built = weir_record_set(score, "accuracy", weir_real((double)right / (double)rows->count));
    for (size_t i = 0; i < classes && built; i++)
        built = weir_list_add(confusion, list_of_counts(counts + i * classes, classes));
    free(counts);
    return weir_record_set(score, "confusion", value_if(built, confusion));
}

static bool score_numbers(const model *model, const examples *rows, const float *outputs,
                          weir_value *score)
{
    double count = (double)rows->count, mean = 0, errors = 0, deviations = 0;
    for (size_t row = 0; row < rows->count; row++)
        mean += weir_as_real(rows->labels[row]) / count;
    for (size_t row = 0; row < rows->count; row++) {
        double truth = weir_as_real(rows->labels[row]),
               error = model_number(model, outputs + row) - truth;
        errors += error * error;
        deviations += (truth - mean) * (truth - mean);
    }
    return weir_record_set(score, "rmse", weir_real(sqrt(errors / count))) &&
           weir_record_set(score, "r2", weir_real(deviations > 0 ? 1 - errors / deviations : NAN));
}

weir_status score_model(const model *model, const examples *rows, weir_value **score,
                        weir_emitter *out, weir_error *error)
{
    float *outputs = calloc(rows->count * model_outputs(model), sizeof *outputs);
    if (!outputs)
        return weir_no_memory(error);
    weir_status status = model_apply(model, rows->features, rows->count, outputs, out, error);
    *score = weir_record();
    if (status == WEIR_OK &&
        !(weir_record_set(*score, "rows", weir_int((int64_t)rows->count)) &&
          (model->classes ? score_classes : score_numbers)(model, rows, outputs, *score)))
        status = weir_no_memory(error);
    free(outputs);
    return status;
}

/* A heading says what it is of, which also keeps a spreadsheet from taking it for a formula. */
static void write_heading(const char *kind, const weir_value *label, FILE *file)
{
    label_text spare;
    const char *text = label_spelling(label, &spare),
               *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    fprintf(file, "%s%s ", quote, kind);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, file);
}

void confusion_write(const model *model, const weir_value *score, FILE *file)
{
    size_t classes = model_targets(model);
    fputs("class", file);
    for (size_t i = 0; i < classes; i++) {
        fputc(',', file);
        write_heading("predicted", weir_list_get(model->classes, i), file);
    }
    for (size_t i = 0; i < classes; i++) {
        const weir_value *counts = weir_list_get(weir_record_get(score, "confusion"), i);
        fputc('\n', file);
        write_heading("actual", weir_list_get(model->classes, i), file);
        for (size_t j = 0; j < classes; j++)
            fprintf(file, ",%lld", (long long)weir_as_int(weir_list_get(counts, j)));
    }
    fputc('\n', file);
}

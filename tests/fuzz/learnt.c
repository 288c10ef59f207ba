/* The model.json that evolve writes. What is read must be written back and read again. */
#include "../../plugins/operators/learn/model.h"
#include "fuzz.h"

static void write_back(const model *original, weir_error *error)
{
    weir_value *saved = model_to_value(original);
    model again = {0};
    EXPECT(saved && model_from_value(saved, &again, error) == WEIR_OK);
    EXPECT(model_genes(&again) == model_genes(original));
    model_free(&again);
    weir_value_free(saved);
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    weir_value *saved = weir_from_json(data, size);
    model model = {0};
    weir_status status = model_from_value(saved, &model, error);
    if (status == WEIR_OK)
        write_back(&model, error);
    model_free(&model);
    weir_value_free(saved);
    return status;
}

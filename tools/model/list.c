/* weir model list. */
#include <string.h>

#include "../common/program.h"
#include "model.h"

static const char *text_of(const weir_value *model, const char *name)
{
    return weir_as_text(weir_record_get(model, name));
}

static void print_table(const weir_value *models)
{
    size_t width = 0;
    for (size_t i = 0; i < weir_count_of(models); i++) {
        size_t length = strlen(text_of(weir_list_get(models, i), "name"));
        width = length > width ? length : width;
    }
    for (size_t i = 0; i < weir_count_of(models); i++) {
        const weir_value *model = weir_list_get(models, i);
        printf("%-*s  %-11s  %7.1f MiB  %.12s\n", (int)width, text_of(model, "name"),
               text_of(model, "format"), weir_as_real(weir_record_get(model, "bytes")) / 0x1p20,
               text_of(model, "revision"));
    }
}

int subcommand_list(const model_arguments *arguments, weir_error *error)
{
    weir_value *models;
    weir_status status = hub_list(&models, error);
    if (status != WEIR_OK)
        return status;
    if (arguments->json)
        status = print_json(models, error);
    else if (weir_count_of(models))
        print_table(models);
    else if (!arguments->quiet)
        say(NULL, "no models yet; fetch one with weir model pull OWNER/NAME");
    weir_value_free(models);
    return status;
}

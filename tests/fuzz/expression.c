/* The expression of -e on the first line, and what --set is given on each further one. */
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    char *text = as_string(data, size), *rest = text;
    weir_pipeline *pipeline;
    weir_status status =
        weir_pipeline_expression(fuzz_engine(), strsep(&rest, "\n"), &pipeline, error);
    while (status == WEIR_OK && rest)
        status = weir_pipeline_set(pipeline, strsep(&rest, "\n"), error);
    free(text);
    if (status == WEIR_OK)
        return check_pipeline(pipeline, error);
    weir_pipeline_free(pipeline);
    return status;
}

/* Pipeline files, from their bytes to a checked graph. */
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    weir_pipeline *pipeline;
    weir_status status = weir_pipeline_open(fuzz_engine(), as_path(data, size), &pipeline, error);
    return status == WEIR_OK ? check_pipeline(pipeline, error) : status;
}

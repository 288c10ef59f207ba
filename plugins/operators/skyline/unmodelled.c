/* What a build without the neural plugin says to a sky model. */
#include "search.h"

weir_status sky_model_prepare(weir_stage *stage, const char *search_source, weir_error *error)
{
    (void)search_source;
    return weir_key_error(stage, "model", error,
                          "this build runs no models; that takes protobuf-c and onnx.proto");
}

weir_status sky_model_open(weir_stage *stage, weir_error *error)
{
    (void)stage, (void)error;
    return WEIR_OK;
}

void sky_model_release(weir_stage *stage)
{
    (void)stage;
}

weir_status search_by_model(search *at)
{
    return weir_fail(weir_work_error(at->work), WEIR_FATAL, "this build runs no models");
}

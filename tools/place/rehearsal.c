/* Making a pipeline safe to run on samples: it moves no input, talks to no peer, and writes only
 * below OUT. Its stages and edges stay as they are. */
#include <stdlib.h>
#include <string.h>

#include "rig.h"

static weir_status set_key(weir_pipeline *pipeline, const stage *stage, const char *key,
                           const char *value, weir_error *error)
{
    char *assignment = new_text("%s.%s=%s", stage->name, key, value);
    weir_status status = weir_pipeline_set(pipeline, assignment, error);
    free(assignment);
    return status;
}

/* Files stand in for the peer. `format` may be NULL. */
static weir_status replace_socket(weir_pipeline *pipeline, const stage *stage, const char *op,
                                  const char *format, weir_error *error)
{
    static const char *const keys[] = {"port",      "host",       "mode",   "format",
                                       "reconnect", "drop",       "field",  "image",
                                       "max_size",  "max_pixels", "quality"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        weir_pipeline_unset(pipeline, stage->name, keys[i]);
    if (is_word(op, "write") && stage_key(stage, "quality"))
        TRY(set_key(pipeline, stage, "quality", stage_key(stage, "quality"), error));
    if (format)
        TRY(set_key(pipeline, stage, "format", format, error));
    return set_key(pipeline, stage, "op", op, error);
}

/* It may mean standard output. Its extension may choose the format. */
static weir_status confine_path(weir_pipeline *pipeline, const stage *stage, size_t index,
                                weir_error *error)
{
    const char *path = stage_key(stage, "path"), *dot = strrchr(path, '.');
    if (is_word(stage->op, "report") && is_word(path, "-")) {
        weir_pipeline_unset(pipeline, stage->name, "path");
        return WEIR_OK;
    }
    char *name = new_text("sink-%zu%s", index, dot && !strchr(dot, '/') ? dot : "");
    weir_status status = set_key(pipeline, stage, "path", name, error);
    free(name);
    return status;
}

static weir_status rehearse_stage(weir_pipeline *pipeline, const stage *stage, size_t index,
                                  weir_error *error)
{
    bool frames = is_word(stage_key(stage, "format"), "frames");
    bool json = is_word(stage_key(stage, "format"), "json");
    if (is_word(stage->op, "socket"))
        return replace_socket(pipeline, stage, frames ? "read" : "lines", json ? "json" : NULL,
                              error);
    if (is_word(stage->op, "socket_sink"))
        return replace_socket(pipeline, stage, frames ? "write" : "report",
                              frames ? stage_key(stage, "image") : NULL, error);
    if (is_source(stage)) {
        weir_pipeline_unset(pipeline, stage->name, "done_dir");
        weir_pipeline_unset(pipeline, stage->name, "failed_dir");
        weir_pipeline_unset(pipeline, stage->name, "drop");
    }
    return stage->sink && stage_key(stage, "path") ? confine_path(pipeline, stage, index, error)
                                                   : WEIR_OK;
}

weir_status rehearse(weir_pipeline *pipeline, const workload *workload, weir_error *error)
{
    for (size_t i = 0; i < workload->count; i++)
        TRY(rehearse_stage(pipeline, &workload->stages[i], i, error));
    return WEIR_OK;
}

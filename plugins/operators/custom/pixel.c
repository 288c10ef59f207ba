/* A user's statements, as a pointwise stage. */
#include <stdlib.h>
#include <string.h>

#include "code.h"

#include "pixel.cl.h"

#define MARKER "STATEMENTS;"

static const weir_param params[] = {
    {"code", WEIR_TEXT, "Statements in OpenCL C", .required = true},
    CODE_PARAMS,
    {0},
};

static weir_status wrap(weir_stage *stage, const user_code *code, weir_error *error)
{
    const char *frame = pixel_cl, *marker = strstr(frame, MARKER);
    if (!weir_stage_add_source(stage, "%.*s", (int)(marker - frame), frame))
        return weir_no_memory(error);
    if (add_user_code(stage, code, error) != WEIR_OK)
        return error->status;
    return weir_stage_add_source(stage, "%s", marker + strlen(MARKER)) ? WEIR_OK
                                                                       : weir_no_memory(error);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    char *text = strdup(weir_key_text(stage, "code"));
    char *place = weir_key_line_directive(stage, "code");
    if (text)
        unify_line_endings(text);
    weir_status status = text && place ? wrap(stage, &(user_code){text, place, false}, error)
                                       : weir_no_memory(error);
    free(text);
    free(place);
    return status;
}

const weir_operator weir_pixel = {
    .size = sizeof(weir_operator),
    .name = "pixel",
    .help = "Run your own statements on each pixel\n"
            "They read and change the floats `r`, `g`, `b` and `a`, which run from 0 to 1, and may "
            "read `x`, `y`, `width`, `height` and the parameters. With `channels = color`, gray "
            "becomes RGB, and `a` is kept only if the image has alpha. A gray result is `r`. "
            "docs/kernels.md is the manual.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = pixel_cl, .writes_alpha = true, .format = choose_channels},
    .prepare = prepare,
};

/* Two branches, one over the other. */
#include "../common/halo.h"
#include "modes.h"

#include "blend.cl.h"
#include "composite.cl.h"

static const weir_param params[] = {
    {"mode", WEIR_CHOICE, "How the two colours combine", .choices = MODES},
    {"opacity", WEIR_FLOAT, "How much the second input counts", .fallback = "1", .min = 0,
     .max = 1},
    {0},
};

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item;
    const weir_shape *below = &inputs[0], *above = &inputs[1];
    if (below->width != above->width || below->height != above->height)
        return weir_fail(error, WEIR_FAILED,
                         "[%s] needs two images of one size, not %ux%u and %ux%u; resize, crop or "
                         "pad one of them",
                         weir_stage_name(stage), below->width, below->height, above->width,
                         above->height);
    output->channels = composite_channels(below, above);
    output->sample = above->sample > below->sample ? above->sample : below->sample;
    return WEIR_OK;
}

static const weir_form forms[] = {{.source = composite_cl blend_cl, .fuses_store = true}, {0}};

const weir_operator weir_blend = {
    .size = sizeof(weir_operator),
    .name = "blend",
    .help = "Put the second of two branches over the first\n"
            "With `from = a, b`, b lies over a, and both must have the same size. Modes and alpha "
            "follow the W3C's Compositing and Blending; `over` is another name for `normal`. "
            "`add` is a + b and `subtract` is a - b, both held between black and white unless the "
            "samples are float. `opacity` scales the alpha of b, so 0.5 mixes opaque images "
            "evenly. The result has colour if either has, alpha if a has, the deeper of the two "
            "sample types, the name of a, and the profile of a, or of b if only b has colour.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_IMAGE, WEIR_IMAGE}},
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = no_halo},
};

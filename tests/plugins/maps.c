/* Maps over images that load and store through the engine's hooks. */
#include <weir/operator.h>

#include "box.cl.h"
#include "corner.cl.h"
#include "difference.cl.h"
#include "transpose.cl.h"

static const weir_param box_params[] = {
    {.name = "radius", .type = WEIR_INT, .fallback = "1", .min = 1, .max = 2},
    {0},
};

static void box_halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)query;
    int32_t radius = (int32_t)weir_key_int(stage, "radius");
    *region = (weir_region){region->left - radius, region->top - radius, region->right + radius,
                            region->bottom + radius};
}

static const weir_form box_forms[] = {{.source = box_cl, .fuses_load = true, .fuses_store = true},
                                      {0}};

/* Has a halo, and takes in its neighbours on both sides. */
static const weir_operator box = {
    .size = sizeof(weir_operator),
    .name = "box",
    .params = WEIR_PARAMS(box_params),
    .map = {.forms = WEIR_FORMS(box_forms), .halo = box_halo},
};

static const weir_form difference_forms[] = {{.source = difference_cl, .fuses_store = true}, {0}};

static weir_status same_size(const weir_stage *stage, const weir_item *item,
                             const weir_shape *inputs, weir_shape *output, weir_error *error)
{
    (void)stage, (void)item, (void)output;
    if (inputs[0].width != inputs[1].width || inputs[0].height != inputs[1].height)
        return weir_fail(error, WEIR_FAILED, "the two images differ in size");
    return WEIR_OK;
}

/* A join. It has no halo, so it cannot go in strips. */
static const weir_operator difference = {
    .size = sizeof(weir_operator),
    .name = "difference",
    .ports = {.takes = {WEIR_IMAGE, WEIR_IMAGE}},
    .map = {.forms = WEIR_FORMS(difference_forms), .shape = same_size},
};

static const weir_param corner_params[] = {{.name = "side", .type = WEIR_INT, .fallback = "8"},
                                           {0}};

static void corner_needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                         uint32_t *height)
{
    (void)query;
    *width = *height = (uint32_t)weir_key_int(stage, "side");
}

static weir_status corner_shape(const weir_stage *stage, const weir_item *item,
                                const weir_shape *inputs, weir_shape *output, weir_error *error)
{
    (void)item, (void)inputs, (void)error;
    corner_needs(stage, NULL, &output->width, &output->height);
    return WEIR_OK;
}

static const weir_form corner_forms[] = {{.source = corner_cl, .scalar = true}, {0}};

/* Changes the size, and says that a reduced decode will do. */
static const weir_operator corner = {
    .size = sizeof(weir_operator),
    .name = "corner",
    .params = WEIR_PARAMS(corner_params),
    .map = {.forms = WEIR_FORMS(corner_forms), .shape = corner_shape, .needs = corner_needs},
};

static const weir_param settle_params[] = {{.name = "reduction", .type = WEIR_INT, .fallback = "1"},
                                           {0}};

static void settle_needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                         uint32_t *height)
{
    (void)query;
    *width /= 2 * (uint32_t)weir_key_int(stage, "reduction");
    *height /= 2 * (uint32_t)weir_key_int(stage, "reduction");
}

static weir_status pass_on(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    (void)stage;
    return weir_emit(out, weir_item_copy(inputs[0]), error);
}

/* Shows the whole of a reduced decode. */
static const weir_operator settle_for = {
    .size = sizeof(weir_operator),
    .name = "settle_for",
    .params = WEIR_PARAMS(settle_params),
    .map = {.process = pass_on, .needs = settle_needs},
};

static weir_status swap_sides(const weir_stage *stage, const weir_item *item,
                              const weir_shape *inputs, weir_shape *output, weir_error *error)
{
    (void)stage, (void)item, (void)error;
    output->width = inputs->height;
    output->height = inputs->width;
    return WEIR_OK;
}

static void swap_axes(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)stage, (void)query;
    *region = (weir_region){region->top, region->left, region->bottom, region->right};
}

static const weir_form transpose_forms[] = {
    {.source = transpose_cl, .scalar = true, .fuses_load = true}, {0}};

/* A strip of its output is made from columns of its input. */
static const weir_operator transpose = {
    .size = sizeof(weir_operator),
    .name = "transpose",
    .map = {.forms = WEIR_FORMS(transpose_forms), .shape = swap_sides, .halo = swap_axes},
};

/* Each implementation of `which` says in a field that it was the one. */
static weir_status sign(weir_work *work, const char *name)
{
    for (size_t i = 0; i < weir_work_count(work); i++) {
        weir_item *output = weir_work_output(work, i);
        if (!weir_item_set_field(output, "form", weir_text(name)) ||
            !weir_item_set_field(output, "tile", weir_int(weir_work_tunable(work, "tile"))))
            return weir_no_memory(weir_work_error(work));
    }
    return WEIR_OK;
}

static weir_status sign_special(weir_work *work)
{
    return sign(work, "special");
}

static weir_status sign_gpu(weir_work *work)
{
    return sign(work, "gpu");
}

static weir_status sign_host(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                             weir_error *error)
{
    (void)stage;
    weir_item *copy = weir_item_copy(inputs[0]);
    if (copy)
        weir_item_set_field(copy, "form", weir_text("host"));
    return weir_emit(out, copy, error);
}

static const weir_param which_params[] = {
    {.name = "tile", .type = WEIR_INT, .fallback = "8", .min = 1, .max = 64, .tunable = true},
    {0},
};

static const weir_form which_forms[] = {
    {.source = corner_cl, .enqueue = sign_special, .extension = "test_special"},
    {.source = corner_cl, .enqueue = sign_gpu, .devices = WEIR_GPU},
    {0},
};

static const weir_operator which = {
    .size = sizeof(weir_operator),
    .name = "which",
    .params = WEIR_PARAMS(which_params),
    .map = {.forms = WEIR_FORMS(which_forms), .process = sign_host, .passes = true},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&box, &difference, &corner, &settle_for, &transpose,
                                        &which));

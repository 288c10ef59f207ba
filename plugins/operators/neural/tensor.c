/* A picture as a model's input. */
#include "kernels.h"
#include "neural.h"

static const weir_param params[] = {
    {"model", WEIR_PATH, "The one that it is for, to take the other keys from", .fallback = NULL},
    PREPARATION_PARAMS,
    {0},
};

typedef struct feeder {
    model model;
    preparation preparation;
} feeder;

static const preparation *preparation_of(const weir_stage *stage)
{
    return &((const feeder *)weir_stage_state(stage))->preparation;
}

static void use(weir_stage *stage, model *model)
{
    ((feeder *)weir_stage_state(stage))->preparation = read_preparation(stage, model, 0);
}

static weir_status read_keys(weir_stage *stage, model *none, weir_error *error)
{
    if (setjmp(none->space.escape))
        return weir_key_error(stage, "op", error, "%s", none->space.error->message);
    use(stage, none);
    return WEIR_OK;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    weir_error cause;
    return weir_key_given(stage, "model")
               ? model_prepare(stage, use, error)
               : read_keys(stage, &(model){.space.error = &cause}, error);
}

static weir_status open_model(weir_stage *stage, weir_error *error)
{
    return weir_key_given(stage, "model") ? model_open(stage, use, error) : WEIR_OK;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)inputs, (void)error;
    sides sides = prepared_sides(preparation_of(stage), 1);
    *output = tensor_shape(&sides);
    return WEIR_OK;
}

static void needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                  uint32_t *height)
{
    feed_needs(preparation_of(stage), query->input, width, height);
}

static weir_status enqueue(weir_work *work)
{
    feed feed;
    size_t count = weir_work_count(work);
    weir_status status = feed_begin(work, preparation_of(weir_work_stage(work)), &feed);
    return status == WEIR_OK
               ? feed_into(work, &feed, NULL, (port){.last = (uint32_t)count - 1}, count)
               : status;
}

static const weir_form forms[] = {
    {.source = PORT_KERNELS feed_cl, .enqueue = enqueue, .scalar = true, .fuses_load = true},
    {0},
};

const weir_operator weir_tensor = {
    .size = sizeof(weir_operator),
    .name = "tensor",
    .help =
        "Make a picture a tensor of floats, for `infer`\n"
        "It is resized as Pillow would, its middle cut out if `crop` says so, and each channel "
        "made (sample - mean) / std, where white is 1. Alpha is ignored. The tensor has a first "
        "axis of length 1. By default all of the picture is stretched to 224 by 224.",
    .params = WEIR_PARAMS(params),
    .ports = {.gives = WEIR_TENSOR},
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .needs = needs},
    .state_size = sizeof(feeder),
    .prepare = prepare,
    .open = open_model,
    .release = model_release,
};

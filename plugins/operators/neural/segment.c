/* A mask of what a model sees in each pixel. */
#include "kernels.h"
#include "neural.h"

static const weir_param params[] = {
    MODEL_PARAM(.required = true),
    {"class", WEIR_INT, "Give this class's probability, and not the likeliest's number", .min = 0,
     .max = 1e6},
    PREPARATION_PARAMS,
    OUTPUT_PARAM,
    {0},
};

typedef struct segmenter {
    model model;
    preparation preparation;
    network network;
    canvas scores;
    int32_t wanted, gives_logits; /* as make_mask takes them */
} segmenter;

static void use(weir_stage *stage, model *model)
{
    segmenter *self = weir_stage_state(stage);
    self->preparation = read_preparation(stage, model, 0);
    if (weir_key_float(stage, "crop"))
        refuse(&model->space, "a mask covers all of the picture, so crop must be 0");
    self->preparation.crop = 0;
    self->network = lower_for_pictures(stage, model, &self->preparation);
    const sides *sides = &self->network.output.sides;
    if (sides->rank != 3 && sides->rank != 4)
        refuse(&model->space, "its output is %s, which is no map",
               describe_sides(&model->space, sides));
    bool last = sides->rank == 3 || self->preparation.channels_last;
    self->scores = (canvas){(uint32_t)sides->of[3 - last], (uint32_t)sides->of[2 - last],
                            .channels = sides->rank == 3 ? 1 : (uint32_t)sides->of[last ? 3 : 1]};
    set_strides(&self->scores, last);
    bool by_number = self->scores.channels > 1 && !weir_key_given(stage, "class");
    self->wanted = by_number ? -1 : (int32_t)weir_key_int(stage, "class");
    if (by_number ? self->scores.channels > 256 : (uint32_t)self->wanted >= self->scores.channels)
        refuse(&model->space, "it has %u classes; name one of them with class",
               self->scores.channels);
    self->gives_logits = gives_logits(&model->graph, weir_key_text(stage, "output"));
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)stage, (void)item, (void)error;
    *output = weir_image_shape(inputs->width, inputs->height, 1, WEIR_U8);
    return WEIR_OK;
}

static weir_status make_masks(const pass *pass)
{
    const segmenter *self = weir_stage_state(weir_work_stage(pass->work));
    size_t most = 0;
    for (size_t i = 0; i < pass->count; i++)
        most = MAX(most, weir_work_frame(pass->work, pass->output.first + i, WEIR_OUTPUT)->length);
    weir_grid grid = grid_for(most, pass->count);
    return weir_work_launch(pass->work, "make_mask", &grid,
                            WEIR_ARGS(WEIR_MEMORY_ARG(pass->arena), STRUCT_ARG(pass->output),
                                      STRUCT_ARG(self->scores), STRUCT_ARG(self->wanted),
                                      STRUCT_ARG(self->gives_logits)));
}

static weir_status enqueue(weir_work *work)
{
    const segmenter *self = weir_stage_state(weir_work_stage(work));
    return execute_pictures(work, &self->network, &self->preparation, make_masks);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    return model_prepare(stage, use, error);
}

static weir_status open_model(weir_stage *stage, weir_error *error)
{
    return model_open(stage, use, error);
}

static const weir_form forms[] = {
    {.source = NETWORK_KERNELS feed_cl mask_cl,
     .enqueue = enqueue,
     .scalar = true,
     .fuses_load = true},
    {0},
};

const weir_operator weir_segment = {
    .size = sizeof(weir_operator),
    .name = "segment",
    .help =
        "Make a mask at the picture's size, by a model\n"
        "The mask is 8-bit gray. For a model of one class, or with `class`, white is a probability "
        "of 1; otherwise each level is the number of the likeliest class. The model's scores are "
        "enlarged bilinearly first. Keys that are not given come from the model and its folder.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape},
    .state_size = sizeof(segmenter),
    .prepare = prepare,
    .open = open_model,
    .release = model_release,
};

/* A mask of what a model sees in each pixel. */
#include "kernels.h"
#include "neural.h"

static const weir_param params[] = {
    MODEL_PARAM(.required = true),
    {"class", WEIR_INT, "Give this class's probability, and not the likeliest's number", .min = 0,
     .max = 1e6},
    PREPARATION_PARAMS,
    NETWORK_PARAMS,
    SCORES_PARAM,
    {0},
};

static void use(weir_stage *stage, model *model)
{
    scorer *self = weir_stage_state(stage);
    set_up_scorer(stage, self);
    uint32_t classes = self->scoring.from.channels;
    bool by_number = classes > 1 && !weir_key_given(stage, "class");
    if (by_number && classes > 256)
        refuse(&model->space, "it has %u classes; name one of them with class", classes);
    self->scoring.wanted = by_number ? -1 : (int)weir_key_int(stage, "class");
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
    const scorer *self = weir_stage_state(weir_work_stage(pass->work));
    size_t most = 0;
    for (size_t i = 0; i < pass->count; i++)
        most = MAX(most, weir_work_frame(pass->work, pass->output.first + i, WEIR_OUTPUT)->length);
    weir_grid grid = grid_for(most, pass->count);
    return weir_work_launch(pass->work, "make_mask", &grid,
                            WEIR_ARGS(WEIR_MEMORY_ARG(pass->arena), STRUCT_ARG(pass->output),
                                      STRUCT_ARG(self->scoring)));
}

static weir_status enqueue(weir_work *work)
{
    const scorer *self = weir_stage_state(weir_work_stage(work));
    return execute_pictures(work, &self->network, &self->preparation, make_masks, NULL);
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
    {.source = NETWORK_KERNELS feed_cl scores_cl mask_cl,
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
    .state_size = sizeof(scorer),
    .prepare = prepare,
    .open = open_model,
    .release = model_release,
};

/* Models whose output is a map for each class. */
#include <math.h>

#include "neural.h"

static double distortion(int64_t height, int64_t width, const canvas *input)
{
    return fabs(log((double)height * input->width / ((double)width * input->height)));
}

/* The rows and columns are the axes that have the input's proportions. Its layout breaks a tie. */
static bool has_classes_last(const sides *output, const preparation *input)
{
    if (output->rank == 3)
        return true;
    double if_last = distortion(output->of[1], output->of[2], &input->recipe.to);
    double if_first = distortion(output->of[2], output->of[3], &input->recipe.to);
    return fabs(if_last - if_first) < 0.1 ? input->channels_last : if_last < if_first;
}

void set_up_scorer(weir_stage *stage, scorer *self)
{
    model *model = &self->model;
    self->preparation = read_preparation(stage, model, 0);
    if (weir_key_float(stage, "crop"))
        refuse(&model->space, "its map must cover all of the picture, so crop must be 0");
    self->preparation.crop = 0;
    self->network = lower_for_pictures(stage, model, &self->preparation);
    const sides *sides = &self->network.output.sides;
    if ((sides->rank != 3 && sides->rank != 4) || sides->of[0] != self->network.input.sides.of[0])
        refuse(&model->space, "its output is %s, which is no map",
               describe_sides(&model->space, sides));
    bool last = has_classes_last(sides, &self->preparation);
    canvas *from = &self->scoring.from;
    *from = (canvas){(uint32_t)sides->of[3 - last], (uint32_t)sides->of[2 - last],
                     .channels = sides->rank == 3 ? 1 : (uint32_t)sides->of[last ? 3 : 1]};
    set_strides(from, last);
    if (weir_key_int(stage, "class") >= from->channels)
        refuse(&model->space, "its classes are numbered up to %u", from->channels - 1);
    self->scoring.are_logits = scores_are_logits(stage, model);
}

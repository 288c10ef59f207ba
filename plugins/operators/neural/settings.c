/* How pictures become a model's input: by the keys, and by Transformers' and timm's files. */
#include <math.h>

#include "neural.h"

enum {
    RGB,
    BGR,
    GRAY
};

enum {
    USUAL_SIZE = 224,
    LARGEST_SIZE = 8192,
};

typedef struct draft {
    double width, height, crop, mean[3], deviation[3];
    filter filter;
    bool reverses, stretches;
} draft;

static void take_number(double *to, const weir_value *given)
{
    if (weir_as_real(given) > 0)
        *to = weir_as_real(given);
}

static void take_colors(double *to, const weir_value *given)
{
    size_t count = weir_count_of(given);
    for (size_t c = 0; c < 3 && weir_type_of(given) != WEIR_VALUE_NULL; c++) {
        const weir_value *one = count ? weir_list_get(given, c % count) : given;
        bool is_number =
            weir_type_of(one) == WEIR_VALUE_INT || weir_type_of(one) == WEIR_VALUE_REAL;
        to[c] = is_number ? weir_as_real(one) : NAN;
    }
}

static bool is_off(const weir_value *config, const char *name)
{
    const weir_value *given = weir_record_get(config, name);
    return given && !weir_as_bool(given);
}

static bool is_on(const weir_value *config, const char *name)
{
    return weir_as_bool(weir_record_get(config, name));
}

static void take_size(draft *draft, const weir_value *given)
{
    const weir_value *shortest = weir_record_get(given, "shortest_edge");
    take_number(&draft->width, shortest ? shortest : given);
    take_number(&draft->height, shortest ? shortest : given);
    take_number(&draft->width, weir_record_get(given, "width"));
    take_number(&draft->height, weir_record_get(given, "height"));
}

/* A size alone means stretching, and so does one of 384 or more beside crop_pct. */
static void follow_transformers(draft *draft, const weir_value *config)
{
    const weir_value *cut = weir_record_get(config, "crop_size");
    take_size(draft, weir_record_get(config, "size"));
    draft->crop = draft->width < 384 ? weir_as_real(weir_record_get(config, "crop_pct")) : 0;
    if (cut && !is_off(config, "do_center_crop")) {
        double resized = draft->width;
        draft->stretches = weir_value_at(config, "size.height");
        take_size(draft, cut);
        draft->crop = fmin(draft->width / resized, 1);
    }
    double deviation[] = {1, 1, 1};
    take_colors(deviation, weir_record_get(config, "image_std"));
    if (!is_off(config, "do_normalize")) {
        take_colors(draft->mean, weir_record_get(config, "image_mean"));
        memcpy(draft->deviation, deviation, sizeof deviation);
    }
    double white = 1.0 / 255;
    take_number(&white, weir_record_get(config, "rescale_factor"));
    white = is_off(config, "do_rescale") ? 255 : 255 * white;
    bool offset = is_on(config, "rescale_offset"), twice = is_on(config, "include_top");
    for (int c = 0; c < 3; c++) { /* the last two are EfficientNet's */
        draft->mean[c] = (draft->mean[c] + offset) / white;
        draft->deviation[c] *= (twice ? deviation[c] : 1) / white;
    }
    static const filter pillows[] = {NEAREST, LANCZOS3, BILINEAR, BICUBIC, BOX};
    const weir_value *resample = weir_record_get(config, "resample");
    if (resample && (uint64_t)weir_as_int(resample) < COUNT(pillows))
        draft->filter = pillows[weir_as_int(resample)];
    draft->reverses = is_on(config, "do_flip_channel_order");
}

static void follow_timm(draft *draft, const weir_value *config)
{
    const char *filter = weir_as_text(weir_record_get(config, "interpolation"));
    take_number(&draft->height, weir_value_at(config, "input_size[1]"));
    take_number(&draft->width, weir_value_at(config, "input_size[2]"));
    take_number(&draft->crop, weir_record_get(config, "crop_pct"));
    const char *crop_mode = weir_as_text(weir_record_get(config, "crop_mode"));
    draft->stretches = crop_mode && !strcmp(crop_mode, "squash");
    take_colors(draft->mean, weir_record_get(config, "mean"));
    take_colors(draft->deviation, weir_record_get(config, "std"));
    draft->filter = filter && !strcmp(filter, "bicubic") ? BICUBIC : BILINEAR;
}

static void follow_folder(draft *draft, model *model)
{
    workspace *space = &model->space;
    const weir_value *own =
        read_json(space, format_text(space, "%s/preprocessor_config.json", model->folder));
    const weir_value *config =
        read_json(space, format_text(space, "%s/config.json", model->folder));
    if (own)
        follow_transformers(draft, own);
    else if (weir_record_get(config, "pretrained_cfg"))
        follow_timm(draft, weir_record_get(config, "pretrained_cfg"));
}

static void take_key(const weir_stage *stage, workspace *space, const char *key, double *to,
                     size_t wanted)
{
    size_t count;
    const double *numbers = weir_key_numbers(stage, key, &count);
    if (count > 1 && count != wanted)
        refuse(space, "%s takes one number or %zu", key, wanted);
    for (size_t i = 0; i < wanted && count; i++)
        to[i] = numbers[i % count];
}

static void follow_keys(draft *draft, const weir_stage *stage, workspace *space)
{
    double size[] = {draft->width, draft->height};
    take_key(stage, space, "size", size, 2);
    draft->width = size[0];
    draft->height = size[1];
    take_key(stage, space, "mean", draft->mean, 3);
    take_key(stage, space, "std", draft->deviation, 3);
    if (weir_key_given(stage, "crop")) {
        draft->crop = weir_key_float(stage, "crop");
        draft->stretches = false;
    }
    if (weir_key_given(stage, "filter"))
        draft->filter = (filter)weir_key_int(stage, "filter");
}

static bool may_be_channels(int64_t side)
{
    return side == 1 || side == 3;
}

void set_strides(canvas *canvas, bool channels_last)
{
    canvas->column_stride = channels_last ? canvas->channels : 1;
    canvas->row_stride = canvas->width * canvas->column_stride;
    canvas->channel_stride = channels_last ? 1 : canvas->width * canvas->height;
}

preparation read_preparation(const weir_stage *stage, model *model, double crop)
{
    draft draft = {USUAL_SIZE, USUAL_SIZE, crop, {0, 0, 0}, {1, 1, 1}, BILINEAR, false, false};
    sides input = {4, {FREE, FREE, FREE, FREE}};
    if (model->folder)
        follow_folder(&draft, model);
    if (model->graph.input_count && model->graph.inputs->sides.rank == 4)
        input = model->graph.inputs->sides;
    bool last = weir_key_given(stage, "layout")
                    ? weir_key_int(stage, "layout")
                    : may_be_channels(input.of[3]) && !may_be_channels(input.of[1]);
    draft.height = input.of[2 - last] == FREE ? draft.height : (double)input.of[2 - last];
    draft.width = input.of[3 - last] == FREE ? draft.width : (double)input.of[3 - last];
    follow_keys(&draft, stage, &model->space);
    if (!(fmin(draft.width, draft.height) >= 1 && fmax(draft.width, draft.height) <= LARGEST_SIZE &&
          draft.crop >= 0 && draft.crop <= 1))
        refuse(&model->space, "its size or its crop is out of range");
    for (int c = 0; c < 3; c++)
        if (!isfinite(draft.mean[c]) || !(draft.deviation[c] > 0))
            refuse(&model->space, "its mean must be a number, and its std one above zero");

    int64_t order = weir_key_given(stage, "order") ? weir_key_int(stage, "order")
                    : input.of[last ? 3 : 1] == 1  ? GRAY
                    : draft.reverses               ? BGR
                                                   : RGB;
    preparation made = {
        {{(uint32_t)draft.width, (uint32_t)draft.height, .channels = order == GRAY ? 1 : 3},
         .reverses = order == BGR},
        draft.crop,
        draft.stretches,
        draft.filter,
        last};
    set_strides(&made.recipe.to, last);
    for (int c = 0; c < 3; c++) {
        made.recipe.scale[c] = (float)(1 / draft.deviation[c]);
        made.recipe.shift[c] = (float)(-draft.mean[c] / draft.deviation[c]);
    }
    return made;
}

sides prepared_sides(const preparation *preparation, int64_t batch)
{
    const canvas *to = &preparation->recipe.to;
    return preparation->channels_last ? (sides){4, {batch, to->height, to->width, to->channels}}
                                      : (sides){4, {batch, to->channels, to->height, to->width}};
}

network lower_by_keys(const weir_stage *stage, model *model, sides input, bool channels_last)
{
    return lower_graph(&model->space, &model->graph,
                       (purpose){input, channels_last, weir_key_int(stage, "precision"),
                                 weir_key_text(stage, "output")});
}

network lower_for_pictures(weir_stage *stage, model *model, preparation *preparation)
{
    const graph *graph = &model->graph;
    int64_t batch = graph->input_count && graph->inputs->sides.rank > 0
                        ? MAX(graph->inputs->sides.of[0], 1)
                        : 1;
    sides input = prepared_sides(preparation, batch);
    set_strides(&preparation->recipe.to, true);
    network made = lower_by_keys(stage, model, input, !preparation->channels_last);
    weir_stage_set_cost(stage, count_operations(&made) / (double)input.of[0]);
    if (batch > 1 && (!made.output.sides.rank || made.output.sides.of[0] != batch))
        refuse(&model->space, "its output does not begin with the batch, as its input does");
    return made;
}

bool scores_are_logits(const weir_stage *stage, const model *model)
{
    enum {
        AUTO,
        LOGITS
    };
    int64_t given = weir_key_int(stage, "scores");
    return given == AUTO ? gives_logits(&model->graph, weir_key_text(stage, "output"))
                         : given == LOGITS;
}

/* The likeliest classes of a picture. */
#include <math.h>

#include "kernels.h"
#include "neural.h"

static const weir_param params[] = {
    MODEL_PARAM(.fallback = "microsoft/resnet-50"),
    {"labels", WEIR_PATH, "A text file with a line for each class", .fallback = NULL},
    {"top", WEIR_INT, "How many classes to attach", .fallback = "3", .min = 1, .max = 100000},
    PREPARATION_PARAMS,
    NETWORK_PARAMS,
    SCORES_PARAM,
    {0},
};

typedef struct classifier {
    model model;
    preparation preparation;
    network network;
    size_t classes;
    const char *const *labels; /* or NULL */
    bool gives_logits;
} classifier;

static void use(weir_stage *stage, model *model)
{
    classifier *self = weir_stage_state(stage);
    self->preparation = read_preparation(stage, model, 0.875);
    self->network = lower_for_pictures(stage, model, &self->preparation);
    self->classes = (size_t)(count_values(&model->space, &self->network.output.sides) /
                             self->network.input.sides.of[0]);
    self->labels = read_labels(weir_key_text(stage, "labels"), model, self->classes);
    self->gives_logits = scores_are_logits(stage, model);
}

/* One logit alone stands against one of zero. */
static void make_probabilities(float *scores, size_t count)
{
    double most = count == 1 ? fmax(*scores, 0) : -INFINITY;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, scores[i]);
    double total = count == 1 ? exp(-most) : 0;
    for (size_t i = 0; i < count; i++)
        total += exp(scores[i] - most);
    for (size_t i = 0; i < count; i++)
        scores[i] = (float)(exp(scores[i] - most) / total);
}

static weir_value *describe(const classifier *self, size_t index, float score)
{
    weir_value *record = weir_record();
    if (weir_record_set(record, "index", weir_int((int64_t)index)) &&
        (!self->labels || weir_record_set(record, "label", weir_text(self->labels[index]))) &&
        weir_record_set(record, "score", weir_real(round(score * 1e6) / 1e6)))
        return record;
    weir_value_free(record);
    return NULL;
}

/* Spoils the scores. */
static weir_value *list_best(const classifier *self, float *scores, size_t top)
{
    weir_value *list = weir_list();
    for (size_t rank = 0; rank < MIN(top, self->classes); rank++) {
        size_t best = 0;
        for (size_t i = 1; i < self->classes; i++)
            best = scores[i] > scores[best] ? i : best;
        if (!weir_list_add(list, describe(self, best, scores[best]))) {
            weir_value_free(list);
            return NULL;
        }
        scores[best] = -INFINITY;
    }
    return list;
}

static bool are_finite(const float *scores, size_t count)
{
    while (count && isfinite(scores[count - 1]))
        count--;
    return !count;
}

static weir_status attach_labels(const pass *pass)
{
    weir_work *work = pass->work;
    const weir_stage *stage = weir_work_stage(work);
    const classifier *self = weir_stage_state(stage);
    const port *port = &pass->output;
    size_t last = pass->count - 1;
    size_t bytes = (place_of(port, last) + port->length) * sizeof(float);
    float *all = weir_work_pinned(work, bytes);
    weir_status status = weir_work_read(work, pass->arena, port->start * sizeof(float), all, bytes);
    for (size_t i = 0; i < pass->count && status == WEIR_OK; i++) {
        float *scores = all + place_of(port, i);
        if (!are_finite(scores, self->classes)) {
            weir_work_fail(work, port->first + i, "the model's scores are not all finite");
            continue;
        }
        if (self->gives_logits)
            make_probabilities(scores, self->classes);
        if (!weir_item_set_field(weir_work_output(work, port->first + i), "labels",
                                 list_best(self, scores, (size_t)weir_key_int(stage, "top"))))
            status = weir_no_memory(weir_work_error(work));
    }
    return status;
}

static weir_status enqueue(weir_work *work)
{
    const classifier *self = weir_stage_state(weir_work_stage(work));
    return execute_pictures(work, &self->network, &self->preparation, attach_labels, NULL);
}

static void needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                  uint32_t *height)
{
    const classifier *self = weir_stage_state(stage);
    feed_needs(&self->preparation, query->input, width, height);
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
    {.source = NETWORK_KERNELS feed_cl, .enqueue = enqueue, .scalar = true}, {0}};

const weir_operator weir_classify = {
    .size = sizeof(weir_operator),
    .name = "classify",
    .help =
        "Attach the likeliest classes, by a model\n"
        "The field labels is a list of index, label and score, the likeliest first. Scores are "
        "probabilities: softmax is applied unless the model ends in it or in a sigmoid. Keys that "
        "are not given come from the model and its folder; failing that, crop is 0.875. The "
        "picture passes on unchanged.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .passes = true, .needs = needs},
    .state_size = sizeof(classifier),
    .prepare = prepare,
    .open = open_model,
    .release = model_release,
};

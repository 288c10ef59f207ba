/* Any model, from a tensor to a tensor. */
#include <pthread.h>
#include <stdio.h>

#include "kernels.h"
#include "neural.h"

enum {
    MOST_SHAPES = 16 /* each has its own copy of the weights */
};

static const weir_param params[] = {MODEL_PARAM(.required = true), NETWORK_PARAMS, {0}};

typedef struct inference {
    model model;
    pthread_mutex_t lock; /* for the networks, and the workspace */
    network networks[MOST_SHAPES];
    char refusals[MOST_SHAPES]
                 [512]; /* for those with no weights, since trying again takes memory */
    size_t count;
} inference;

/* A model with a fixed batch takes that many tensors of one at a time. */
static size_t packing_for(const graph *graph, const sides *given)
{
    const sides *wanted = &graph->inputs->sides;
    return wanted->rank > 0 && given->rank > 0 && given->of[0] == 1 ? (size_t)MAX(wanted->of[0], 1)
                                                                    : 1;
}

static const network *find_or_lower(const weir_stage *stage, inference *self, sides input)
{
    model *model = &self->model;
    size_t packing = packing_for(&model->graph, &input);
    input.of[0] *= (int64_t)packing;
    const network *found = self->networks;
    while (found < self->networks + self->count &&
           (found->input.sides.rank != input.rank ||
            memcmp(found->input.sides.of, input.of, sizeof input.of) != 0))
        found++;
    if (found == self->networks + MOST_SHAPES)
        refuse(&model->space, "its tensors come in more than %d shapes", MOST_SHAPES);
    if (found == self->networks + self->count) {
        network *added = &self->networks[self->count++];
        added->input.sides = input;
        *added = lower_by_keys(stage, model, input, false);
    }
    if (!found->weights)
        refuse(&model->space, "%s", self->refusals[found - self->networks]);
    if (packing > 1 && (!found->output.sides.rank || found->output.sides.of[0] != input.of[0]))
        refuse(&model->space, "its output does not begin with the batch, as its input does");
    return found;
}

/* Lowers it now if its shape is known, so that every fault shows before a run. */
static void use(weir_stage *stage, model *model)
{
    check_graph(&model->space, &model->graph, weir_key_text(stage, "output"));
    sides input = model->graph.inputs->sides;
    bool known = input.rank != FREE;
    for (int i = 1; i < input.rank; i++)
        known &= input.of[i] != FREE;
    input.of[0] = input.rank > 0 && input.of[0] == FREE ? 1 : input.of[0];
    if (known)
        weir_stage_set_cost(stage,
                            count_operations(find_or_lower(stage, weir_stage_state(stage), input)));
}

static sides sides_of(const weir_shape *shape)
{
    sides made = {.rank = (int)shape->rank};
    for (int i = 0; i < made.rank; i++)
        made.of[i] = (int64_t)shape->dimensions[i];
    return made;
}

static const network *attempt(const weir_stage *stage, inference *self, const weir_shape *input)
{
    if (setjmp(self->model.space.escape))
        return NULL;
    if (!self->model.folder || input->sample != WEIR_F32)
        refuse(&self->model.space, "it takes tensors of floats");
    return find_or_lower(stage, self, sides_of(input));
}

/* NULL if the model cannot take it. */
static const network *network_for(const weir_stage *stage, const weir_shape *input,
                                  weir_error *error)
{
    inference *self = weir_stage_state(stage);
    weir_error cause;
    pthread_mutex_lock(&self->lock);
    self->model.space.error = &cause;
    size_t tried = self->count;
    const network *found = attempt(stage, self, input);
    if (!found && self->count > tried)
        snprintf(self->refusals[tried], sizeof *self->refusals, "%.500s", cause.message);
    pthread_mutex_unlock(&self->lock);
    if (!found)
        weir_fail(error, WEIR_FAILED, "%s: %s", weir_key_as_written(stage, "model"), cause.message);
    return found;
}

static size_t packing_of(const network *network, const weir_shape *input)
{
    return input->rank ? (size_t)network->input.sides.of[0] / input->dimensions[0] : 1;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item;
    const network *network = network_for(stage, inputs, error);
    if (!network)
        return WEIR_FAILED;
    *output = tensor_shape(&network->output.sides);
    output->dimensions[0] /= packing_of(network, inputs);
    return WEIR_OK;
}

static weir_status copy(const pass *pass, const char *kernel, const port *where, size_t places)
{
    weir_grid grid = grid_for(where->length, places);
    return weir_work_launch(pass->work, kernel, &grid,
                            WEIR_ARGS(WEIR_MEMORY_ARG(pass->arena), STRUCT_ARG(*where)));
}

static weir_status fill(const pass *pass)
{
    return copy(pass, "take_tensors", &pass->input, pass->instances * pass->input.packing);
}

static weir_status drain(const pass *pass)
{
    return copy(pass, "give_tensors", &pass->output, pass->count);
}

static weir_status enqueue(weir_work *work)
{
    weir_status status = WEIR_OK;
    for (size_t first = 0, end; first < weir_work_count(work) && status == WEIR_OK; first = end) {
        const weir_shape *shape = weir_work_shape(work, first, 0);
        for (end = first + 1; end < weir_work_count(work) &&
                              !memcmp(shape, weir_work_shape(work, end, 0), sizeof *shape);)
            end++;
        const network *network = network_for(weir_work_stage(work), shape, weir_work_error(work));
        status = network ? execute(work, network, first, end, packing_of(network, shape),
                                   &(route){.fill = fill, .drain = drain})
                         : WEIR_FAILED;
    }
    return status;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    pthread_mutex_init(&((inference *)weir_stage_state(stage))->lock, NULL);
    return model_prepare(stage, use, error);
}

static weir_status open_model(weir_stage *stage, weir_error *error)
{
    return model_open(stage, use, error);
}

static const weir_form forms[] = {{.source = NETWORK_KERNELS, .enqueue = enqueue, .scalar = true},
                                  {0}};

const weir_operator weir_infer = {
    .size = sizeof(weir_operator),
    .name = "infer",
    .help =
        "Run a model on a tensor\n"
        "The model has one input, of floats. Its result is a tensor of floats, which may differ "
        "between devices in the last digits.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_TENSOR}},
    .map = {.forms = WEIR_FORMS(forms), .shape = shape},
    .state_size = sizeof(inference),
    .prepare = prepare,
    .open = open_model,
    .release = model_release,
};

/* Following an input's shapes through a plan before it runs: for the programs that it will need,
 * and for the memory. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/variant.h"

/* True for a kernel whose passage is known. The output's shape stays empty if it is not, and any
 * other step is taken to give what it gets. */
static bool foresee_step(const step *step, const weir_item *item, weir_shape *shapes,
                         passage *passage)
{
    *passage = (struct passage){0};
    for (size_t port = 0; port < step->input_count; port++) {
        passage->stored[port] = shapes[step->inputs[port]];
        if (step->kind == STEP_KERNEL &&
            !(passage->stored[port].payload & operator_of(step->stages[0])->ports.takes[port]))
            return false;
    }
    if (step->kind != STEP_KERNEL) {
        if (step->stages[0]->gives & passage->stored[0].payload)
            shapes[step->output] = passage->stored[0];
        return false;
    }
    weir_error ignored;
    /* A map may refuse the made-up image, as a crop does. Errors in code must still be found. */
    if (trace_passage(step, item, passage, &ignored) != WEIR_OK)
        passage->result = passage->output = passage->stored[0];
    shapes[step->output] = passage->output;
    return true;
}

static size_t size_if_known(const weir_shape *shape)
{
    return shape->payload ? weir_shape_size(shape) : 0;
}

/* An encoded file counts as much as its pixels, which is the worst case. */
footprint plan_footprint(const plan *plan, const weir_item *item, weir_shape *shapes)
{
    footprint found = {0};
    uint64_t alive = 0;
    for (size_t i = 0; i < plan->source_count; i++)
        alive += size_if_known(&shapes[i]);
    found.largest = found.peak = alive;
    for (const step *step = plan->steps; step < plan->steps + plan->light_from; step++) {
        if (step->kind == STEP_TRANSFER || step->kind == STEP_COMMIT || step_crosses(step))
            continue;
        passage passage;
        foresee_step(step, item, shapes, &passage);
        if (step->kind == STEP_DRAFT)
            shapes[step->output] = (weir_shape){0};
        size_t size = size_if_known(&shapes[step->output]);
        alive += size;
        found.largest = MAX(found.largest, size);
        found.peak = MAX(found.peak, alive);
        for (size_t port = 0; port < step->input_count; port++)
            alive -= step->last_use[port] ? size_if_known(&shapes[step->inputs[port]]) : 0;
    }
    return found;
}

static weir_shape usual_image(void)
{
    return weir_image_shape(1920, 1080, 3, WEIR_U8);
}

static weir_shape usual_payload(const weir_stage *source)
{
    weir_shape vector = {WEIR_TENSOR, WEIR_F64, .rank = 1, .dimensions = {1024}};
    return source->gives & WEIR_TENSOR && !(source->gives & WEIR_IMAGE) ? vector : usual_image();
}

static weir_status warm_step(plan *plan, step *step, const weir_item *item, weir_shape *shapes,
                             weir_error *error)
{
    passage passage;
    if (step->place.device)
        TRY(device_open(step->place.device, error));
    bool is_known = foresee_step(step, item, shapes, &passage) && !step->place.native;
    if (!is_known && !step_computes(step))
        return WEIR_OK;
    signature signature = is_known ? signature_of(step, &passage, NULL) : (struct signature){0};
    weir_program *program;
    return step_program(plan, step, &signature, &program, error);
}

weir_status plan_warm_up(plan *plan, weir_error *error)
{
    weir_shape *shapes = calloc(plan->value_count, sizeof *shapes);
    weir_item *item = weir_item_new(plan->graph->engine, NULL);
    weir_status status = shapes && item ? WEIR_OK : weir_no_memory(error);
    for (size_t i = 0, source = 0; i < plan->graph->stage_count && status == WEIR_OK; i++)
        if (plan->graph->stages[i]->op->role == ROLE_SOURCE)
            shapes[source++] = usual_payload(plan->graph->stages[i]);
    for (size_t i = 0; i < plan->step_count && status == WEIR_OK; i++)
        status = warm_step(plan, &plan->steps[i], item, shapes, error);
    weir_item_free(item);
    free(shapes);
    return status;
}

static weir_status build_form(plan *plan, step *step, const char *format, weir_error *error)
{
    const weir_codec *codec;
    weir_error ignored; /* a codec that does not load matters only to a run that meets its files */
    if (catalog_codec(&plan->graph->engine->catalog, format, &codec, &ignored) != WEIR_OK ||
        !step_device_form(step, codec))
        return WEIR_OK;
    passage passage = {0};
    *(step->kind == STEP_DECODE ? &passage.output : passage.stored) = usual_image();
    signature signature = signature_of(step, &passage, codec);
    weir_program *program;
    return step_program(plan, step, &signature, &program, error);
}

weir_status plan_build_codecs(plan *plan, weir_error *error)
{
    const catalog *catalog = &plan->graph->engine->catalog;
    for (step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        bool may_use =
            (step->kind == STEP_DECODE || step->kind == STEP_ENCODE) && step->place.device;
        for (size_t i = 0; i < catalog->offer_count && may_use; i++)
            if (catalog->offers[i].kind == OFFER_CODEC)
                TRY(build_form(plan, step, catalog->offers[i].name, error));
    }
    return WEIR_OK;
}

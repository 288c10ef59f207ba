/* Following shapes through a kernel step, and finding the program for them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/program.h"
#include "plan/variant.h"

typedef struct variant {
    struct variant *next;
    signature signature;
    weir_program *program;
} variant;

void fragment_format(const weir_stage *stage, weir_shape *shape)
{
    const weir_pointwise *pointwise = &operator_of(stage)->pointwise;
    uint32_t alpha = shape->channels % 2 == 0;
    if (pointwise->channels != WEIR_SAME_CHANNELS)
        shape->channels = (pointwise->channels == WEIR_RGB ? 3 : 1) + alpha;
    if (pointwise->format)
        pointwise->format(stage, shape);
}

weir_status trace_passage(const step *step, const weir_item *item, passage *passage,
                          weir_error *error)
{
    memcpy(passage->seen, passage->stored, sizeof passage->seen);
    weir_shape shape = passage->result = passage->stored[0];
    for (size_t i = 0; i < step->stage_count; i++) {
        const weir_stage *stage = step->stages[i];
        const weir_map *map = &operator_of(stage)->map;
        bool was_gray = shape.channels < 3;
        if (stage == step->map)
            passage->seen[0] = shape;
        if (stage->op->role == ROLE_POINTWISE && shape.payload != WEIR_IMAGE)
            return weir_fail(error, WEIR_FAILED, "[%s] takes images", weir_stage_name(stage));
        if (stage->op->role == ROLE_POINTWISE)
            fragment_format(stage, &shape);
        else if (map->shape && !map->passes)
            TRY(map->shape(stage, item, passage->seen, &shape, error));
        if (weir_shape_size(&shape) == SIZE_MAX)
            return weir_fail(error, WEIR_FAILED, "the result of [%s] would be empty or too large",
                             weir_stage_name(stage));
        if (map->needs && !map->passes &&
            shape.payload == WEIR_IMAGE) /* no longer a stand-in for the file */
            shape = weir_image_shape(shape.width, shape.height, shape.channels, shape.sample);
        if (stage == step->map)
            passage->result = shape;
        passage->changes_space |= was_gray != (shape.channels < 3);
    }
    passage->output = shape;
    return WEIR_OK;
}

static format format_of(const weir_shape *shape)
{
    return (format){shape->payload, shape->sample, shape->channels};
}

signature signature_of(const step *step, const passage *passage, const weir_codec *codec)
{
    signature signature = {
        .codec = codec,
        .result = format_of(&passage->result),
        .output = format_of(&passage->output),
    };
    for (size_t port = 0; port < step->input_count; port++)
        signature.inputs[port] = format_of(&passage->stored[port]);
    return signature;
}

bool same_signature(const signature *a, const signature *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static weir_program *recall(plan *plan, const step *step, const signature *signature)
{
    pthread_mutex_lock(&plan->lock);
    const variant *found = step->variants;
    while (found && !same_signature(&found->signature, signature))
        found = found->next;
    pthread_mutex_unlock(&plan->lock);
    return found ? found->program : NULL;
}

/* Source that was made from keys is the likelier to be wrong, a fragment's most of all. */
static const weir_stage *suspect(const step *step)
{
    for (size_t i = 0; i < step->stage_count; i++)
        if (step->stages[i]->source && step->stages[i] != step->map)
            return step->stages[i];
    return step_stage(step);
}

weir_status step_program(plan *plan, step *step, const signature *signature, weir_program **program,
                         weir_error *error)
{
    if ((*program = recall(plan, step, signature)))
        return WEIR_OK;
    char *source = generate_source(plan, step, signature);
    weir_status status =
        source ? device_program(step->place.device, source, program, error) : weir_no_memory(error);
    free(source);
    if (status == WEIR_INVALID) {
        weir_error_prefix(error, "[%s]%s does not compile for %s:\n",
                          weir_stage_name(suspect(step)),
                          step->stage_count > 1 ? ", with the stages fused to it," : "",
                          step->place.device->info.name);
        return document_blame(&plan->graph->document, suspect(step)->section->line, error);
    }
    variant *added = status == WEIR_OK ? malloc(sizeof *added) : NULL;
    if (added) {
        pthread_mutex_lock(&plan->lock);
        *added = (variant){step->variants, *signature, *program};
        step->variants = added;
        pthread_mutex_unlock(&plan->lock);
    }
    return status;
}

void variants_free(step *step)
{
    while (step->variants) {
        variant *first = step->variants;
        step->variants = first->next;
        free(first);
    }
}

/* Turning stages into steps, and fusing them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "plan/plan.h"

typedef struct builder {
    plan *plan;
    size_t *values; /* for each stage, the value that holds its result */
    size_t *makers; /* and the step that computes it, if it is a kernel */
    size_t sources; /* seen so far */
    weir_error *error;
} builder;

static bool add_stage_to(step *step, weir_stage *stage)
{
    weir_stage **slot = APPEND(step->stages, step->stage_count);
    if (slot)
        *slot = stage;
    int64_t limit = weir_key_int(stage, "parallelism");
    if (step_is_ordered(step) ||
        (limit && (!step->gate || limit < weir_key_int(step->gate, "parallelism"))))
        step->gate = stage;
    return slot;
}

/* The step takes what the stage has made so far, and its output takes that place. */
static weir_status add_step(builder *self, step_kind kind, weir_stage *stage, placement place)
{
    plan *plan = self->plan;
    step *step = APPEND(plan->steps, plan->step_count);
    if (!step)
        return weir_no_memory(self->error);
    step->kind = kind;
    step->place = place;
    step->team = kind == STEP_DRAFT || kind == STEP_COMMIT ? HOME : team_of(stage);
    step->input_count = MAX(stage->op->port_count, 1);
    step->inputs[0] = self->values[stage->index];
    for (size_t port = 1; port < step->input_count; port++)
        step->inputs[port] = self->values[stage->inputs[port]->index];
    step->output = self->values[stage->index] = plan->value_count++;
    return add_stage_to(step, stage) ? WEIR_OK : weir_no_memory(self->error);
}

static bool is_fragment(const weir_stage *stage, placement place)
{
    return stage->op->role == ROLE_POINTWISE && !place.native;
}

/* The kernel that makes this stage's input, if the stage can become part of it. */
static step *fusion_target(const builder *self, const weir_stage *stage, placement place)
{
    const weir_stage *from = stage->inputs[0];
    if (!self->plan->fuses || from->consumer_count > 1 || self->makers[from->index] == SIZE_MAX)
        return NULL;
    step *maker = &self->plan->steps[self->makers[from->index]];
    if (maker->place.device != place.device || maker->place.native || place.native ||
        maker->team != team_of(stage))
        return NULL;
    bool fits;
    if (is_fragment(stage, place)) {
        const weir_map *map = maker->map ? &operator_of(maker->map)->map : NULL;
        fits = !map || (maker->place.form->fuses_store && !map->passes && !map->refines);
    } else {
        fits = !maker->map && place.form->fuses_load && stage->op->port_count == 1 &&
               !operator_of(stage)->map.passes;
    }
    return fits ? maker : NULL;
}

static weir_status add_kernel(builder *self, weir_stage *stage, placement place)
{
    step *step = fusion_target(self, stage, place);
    if (!step) {
        TRY(add_step(self, STEP_KERNEL, stage, place));
        step = &self->plan->steps[self->plan->step_count - 1];
    } else if (!add_stage_to(step, stage)) {
        return weir_no_memory(self->error);
    }
    self->makers[stage->index] = (size_t)(step - self->plan->steps);
    if (!is_fragment(stage, place)) {
        step->map = stage;
        step->place = place;
    }
    for (size_t i = 0; i < stage->table_count; i++) {
        float *entry = APPEND(step->tables, step->table_count);
        if (!entry)
            return weir_no_memory(self->error);
        *entry = stage->table[i];
    }
    return WEIR_OK;
}

static weir_status add_source(builder *self, weir_stage *stage, placement place)
{
    const weir_source *source = &operator_of(stage)->source;
    weir_decoding decoding = {.size = sizeof decoding};
    self->values[stage->index] = self->sources++;
    if (!source->decoding || !source->decoding(stage, &decoding))
        return WEIR_OK;
    TRY(add_step(self, STEP_DECODE, stage, place));
    self->plan->steps[self->plan->step_count - 1].decoding = decoding;
    return WEIR_OK;
}

static weir_status add_sink(builder *self, weir_stage *stage, placement place)
{
    const weir_operator *op = operator_of(stage);
    if (op->sink.encoding)
        TRY(add_step(self, STEP_ENCODE, stage, place));
    if (op->sink.draft || op->ports.fields_only)
        TRY(add_step(self, STEP_DRAFT, stage, (placement){0}));
    return WEIR_OK;
}

static weir_status add_stage(builder *self, weir_stage *stage)
{
    placement place;
    TRY(place_stage(self->plan, stage, &place, self->error));
    self->makers[stage->index] = SIZE_MAX;
    if (stage->op->role == ROLE_SOURCE)
        return add_source(self, stage, place);
    self->values[stage->index] = self->values[stage->inputs[0]->index];
    if (stage->op->role == ROLE_SINK)
        return add_sink(self, stage, place);
    if (stage->op->role == ROLE_REDUCE)
        return add_step(self, STEP_REDUCE, stage, place);
    bool is_kernel = place.device && !operator_of(stage)->kernels;
    return is_kernel ? add_kernel(self, stage, place) : add_step(self, STEP_HOST, stage, place);
}

static weir_status add_commits(builder *self, bool of_fields)
{
    const graph *graph = self->plan->graph;
    for (size_t i = 0; i < graph->stage_count; i++) {
        weir_stage *stage = graph->stages[i];
        if (stage->op->role == ROLE_SINK && operator_of(stage)->ports.fields_only == of_fields)
            TRY(add_step(self, STEP_COMMIT, stage, (placement){0}));
    }
    return WEIR_OK;
}

/* Commits come last, so that an input that fails on any branch leaves nothing on the others. Those
 * of reports are last of all, and so know whether the other commits succeeded. */
static weir_status add_all(builder *self)
{
    const graph *graph = self->plan->graph;
    for (size_t i = 0; i < graph->stage_count; i++)
        self->plan->source_count += graph->stages[i]->op->role == ROLE_SOURCE;
    self->plan->value_count = self->plan->source_count;
    for (size_t i = 0; i < graph->stage_count; i++)
        TRY(add_stage(self, graph->stages[i]));
    TRY(add_commits(self, false));
    return add_commits(self, true);
}

weir_status plan_steps(plan *plan, weir_error *error)
{
    size_t count = plan->graph->stage_count;
    size_t *numbers = calloc(2 * count, sizeof *numbers);
    if (!numbers)
        return weir_no_memory(error);
    weir_status status = add_all(&(builder){plan, numbers, numbers + count, 0, error});
    free(numbers);
    return status;
}

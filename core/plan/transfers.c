/* Following each value through the steps: where it must be moved, and when it can be freed. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/prebuilt.h"
#include "plan/plan.h"

typedef struct whereabouts {
    bool on_host;
    uint32_t on_devices;
    device *home; /* the last device to have it */
} whereabouts;

static bool uses(const step *step, size_t value)
{
    for (size_t port = 0; port < step->input_count; port++)
        if (step->inputs[port] == value)
            return true;
    return false;
}

static bool looks_at_payload(const step *step)
{
    return step->kind != STEP_DECODE && !operator_of(step_stage(step))->ports.fields_only;
}

/* The device of the first kernel that takes a value, perhaps through filters and contracts. */
static device *next_device(const step *from, const step *end, size_t value)
{
    device *found = NULL;
    for (; from < end && !found; from++) {
        if (from->kind == STEP_KERNEL && uses(from, value))
            found = from->place.device;
        else if (from->kind == STEP_HOST && from->inputs[0] == value && !looks_at_payload(from))
            found = next_device(from + 1, end, from->output);
    }
    return found;
}

/* A codec left on `auto`, with no device of its own, may use the one where the pixels are or are
 * going, or else the plan's. A plan without kernels has one only if it was named. */
static void place_codec(const plan *plan, step *step, device *pixels)
{
    pixels = pixels ? pixels : plan->device;
    step->side = plan_codec_side(plan, step->stages[0]);
    if (step->side == WEIR_SIDE_AUTO && !step->place.device && pixels &&
        device_runs_programs(pixels))
        step->place.device = pixels;
}

static bool add_transfer(plan *plan, const step *needing, size_t value, whereabouts *at)
{
    device *to = needing->kind == STEP_KERNEL ? needing->place.device : NULL;
    if (!looks_at_payload(needing) || (to ? at->on_devices & device_bit(to) : at->on_host))
        return true;
    step *transfer = APPEND(plan->steps, plan->step_count);
    if (!transfer || !APPEND(transfer->stages, transfer->stage_count))
        return false;
    transfer->kind = STEP_TRANSFER;
    transfer->stages[0] = needing->stages[0];
    transfer->place.device = to;
    transfer->near = at->on_host ? NULL : at->home;
    transfer->conditional = needing->kind == STEP_ENCODE && needing->place.device;
    transfer->inputs[transfer->input_count++] = transfer->output = value;
    if (to) {
        at->on_devices |= device_bit(to);
        at->home = to;
    } else {
        at->on_host = !transfer->conditional;
    }
    return true;
}

static whereabouts output_whereabouts(const step *step, const whereabouts *values)
{
    const weir_operator *op = operator_of(step_stage(step));
    device *device = step->place.device;
    if (step->kind == STEP_KERNEL && !op->map.passes)
        return (whereabouts){false, device_bit(device), device};
    bool passes = step->kind == STEP_KERNEL || (op->ports.fields_only && step->kind == STEP_HOST);
    /* What a device may have decoded is fetched by whoever needs it on the host. */
    device = step->kind == STEP_DECODE ? device : NULL;
    return passes ? values[step->inputs[0]] : (whereabouts){.on_host = true, .home = device};
}

/* Moves the steps from `old` back into the plan, with transfers between them. */
static bool insert_transfers(plan *plan, step *old, size_t count, whereabouts *values)
{
    for (size_t i = 0; i < plan->source_count; i++)
        values[i].on_host = true;
    for (step *next = old; next < old + count; next++) {
        next->near = next_device(next + 1, old + count, next->output);
        if (next->kind == STEP_DECODE || next->kind == STEP_ENCODE)
            place_codec(plan, next,
                        next->kind == STEP_DECODE ? next->near : values[next->inputs[0]].home);
        for (size_t port = 0; port < next->input_count; port++)
            if (!add_transfer(plan, next, next->inputs[port], &values[next->inputs[port]]))
                return false;
        values[next->output] = output_whereabouts(next, values);
        step *moved = APPEND(plan->steps, plan->step_count);
        if (!moved)
            return false;
        *moved = *next;
        *next = (step){0};
    }
    return true;
}

static void find_lifetimes(plan *plan, bool *needed_later)
{
    bool light = true;
    plan->light_from = plan->step_count;
    for (size_t i = plan->step_count; i-- > 0;) {
        step *step = &plan->steps[i];
        for (size_t port = step->input_count; port-- > 0;) {
            step->last_use[port] = !needed_later[step->inputs[port]];
            needed_later[step->inputs[port]] = true;
        }
        const weir_operator *op = operator_of(step_stage(step));
        light &= step->kind == STEP_COMMIT && (op->sink.draft || op->ports.fields_only);
        if (light)
            plan->light_from = i;
    }
}

weir_status plan_transfers(plan *plan, weir_error *error)
{
    step *old = plan->steps;
    size_t count = plan->step_count;
    whereabouts *values = calloc(plan->value_count, sizeof *values);
    bool *needed_later = calloc(plan->value_count, sizeof *needed_later);
    plan->steps = NULL;
    plan->step_count = 0;
    bool done = values && needed_later && insert_transfers(plan, old, count, values);
    if (done)
        find_lifetimes(plan, needed_later);
    for (size_t i = 0; i < count; i++) {
        free(old[i].stages);
        free(old[i].tables);
    }
    free(old);
    free(needed_later);
    free(values);
    return done ? WEIR_OK : weir_no_memory(error);
}

const step *sparing_step(const plan *plan, const step *transfer)
{
    for (const step *other = plan->steps; other < plan->steps + plan->step_count; other++) {
        bool decodes = other->kind == STEP_DECODE && other->output == transfer->output;
        bool encodes = other->kind == STEP_ENCODE && other->inputs[0] == transfer->output;
        if ((decodes && other->place.device == transfer->place.device) ||
            (encodes && other > transfer && transfer->conditional))
            return other;
    }
    return NULL;
}

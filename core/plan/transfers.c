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

static bool looks_at_payload(const step *step)
{
    return step->kind != STEP_DECODE && !step_crosses(step) &&
           !operator_of(step_stage(step))->ports.fields_only;
}

/* The device of the first kernel that takes a value, perhaps through filters and contracts. */
static device *next_device(const step *maker, const step *end)
{
    device *found = NULL;
    for (const step *next = maker + 1; next < end && !found; next++) {
        if (next->team != maker->team || !step_uses(next, maker->output))
            continue;
        if (next->kind == STEP_KERNEL)
            found = next->place.device;
        else if (next->kind == STEP_HOST && next->inputs[0] == maker->output &&
                 !looks_at_payload(next))
            found = next_device(next, end);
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
        device_runs_programs(pixels) && team_is_here(plan->graph, step->team))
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
    transfer->team = needing->team;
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

/* A send is `near` the device that has the value, if the host has not. It fetches for itself, since
 * it does nothing for a batch that stays on its rank. */
static void follow_crossing(const plan *plan, step *step, whereabouts *at)
{
    if (step->kind == STEP_SEND)
        step->near = at->on_host || !step->crossing.payloads ? NULL : at->home;
    else if (crosses_directly(plan, step))
        *at = (whereabouts){false, device_bit(step->near), step->near};
    else
        *at = (whereabouts){.on_host = true};
}

/* Moves the steps from `old` back into the plan, with transfers between them. `known` has the
 * whereabouts of each value for each team. */
static bool insert_transfers(plan *plan, step *old, size_t count, whereabouts *known)
{
    for (size_t i = 0; i < plan->source_count; i++)
        known[i].on_host = true;
    for (step *next = old; next < old + count; next++) {
        whereabouts *values = known + next->team * plan->value_count;
        next->near = next->input_count ? next_device(next, old + count) : NULL;
        if (next->kind == STEP_DECODE || next->kind == STEP_ENCODE)
            place_codec(plan, next,
                        next->kind == STEP_DECODE ? next->near : values[next->inputs[0]].home);
        for (size_t port = 0; port < next->input_count; port++)
            if (!add_transfer(plan, next, next->inputs[port], &values[next->inputs[port]]))
                return false;
        if (!step_crosses(next))
            values[next->output] = output_whereabouts(next, values);
        else if (next->input_count)
            follow_crossing(plan, next, &values[next->output]);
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
    size_t team_count = plan->graph->teams ? plan->graph->teams->count : 1;
    whereabouts *values = calloc(team_count * plan->value_count, sizeof *values);
    bool *needed_later = calloc(plan->value_count, sizeof *needed_later);
    plan->steps = NULL;
    plan->step_count = 0;
    bool done = values && needed_later && insert_transfers(plan, old, count, values);
    if (done)
        find_lifetimes(plan, needed_later);
    steps_free(old, count);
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
        if (other->team == transfer->team &&
            ((decodes && other->place.device == transfer->place.device) ||
             (encodes && other > transfer && transfer->conditional)))
            return other;
    }
    return NULL;
}

/* Lining up a step's inputs by identity. */
#include <stdlib.h>

#include "base/shape.h"
#include "run/journal/journal.h"

bool port_takes(const weir_stage *stage, size_t port, const slot *slot)
{
    if (receipt_has_done(slot->input->receipt, stage))
        return false;
    uint32_t takes = operator_of(stage)->ports.takes[port];
    if (is_live(slot) && !(slot->item->shape.payload & takes)) {
        weir_error error;
        weir_fail(&error, WEIR_FAILED, "[%s] takes %s, not %s", weir_stage_name(stage),
                  payload_name(takes), payload_name(slot->item->shape.payload));
        absorb(slot->input, stage, WEIR_FAILED, &error);
    }
    return is_live(slot);
}

/* Branches keep their order, so the search starts after the last match and is seldom long. */
static const slot *find_partner(const batch *batch, size_t *cursor, const weir_item *item)
{
    for (size_t tried = 0; tried < batch->count; tried++) {
        const slot *slot = &batch->slots[(*cursor)++ % batch->count];
        if (slot->item->input == item->input && slot->item->part == item->part)
            return slot;
    }
    return NULL;
}

weir_status join_inputs(job *job, const step *step, match **matches, size_t *count,
                        weir_error *error)
{
    const batch *first = &job->batches[step->inputs[0]];
    size_t cursors[WEIR_MAX_PORTS] = {0};
    *count = 0;
    *matches = calloc(first->count + 1, sizeof **matches);
    if (!*matches)
        return weir_no_memory(error);
    for (const slot *lead = first->slots; lead < first->slots + first->count; lead++) {
        match *match = &(*matches)[*count];
        match->input = lead->input;
        size_t port = 0;
        for (; port < step->input_count; port++) {
            const batch *batch = &job->batches[step->inputs[port]];
            const slot *slot = port ? find_partner(batch, &cursors[port], lead->item) : lead;
            if (!slot || !port_takes(step->stages[0], port, slot))
                break;
            match->items[port] = slot->item;
        }
        *count += port == step->input_count;
    }
    return WEIR_OK;
}

weir_item *match_result(const match *match, size_t ports)
{
    weir_item *result = item_without_payload(match->items[0]);
    for (size_t port = 1; result && port < ports; port++) {
        if (!item_merge_fields(result, match->items[port])) {
            weir_item_free(result);
            return NULL;
        }
    }
    return result;
}

/* Taking what a stage emits, and giving it an identity. */
#include <math.h>

#include "base/clock.h"
#include "run/rehearsal.h"

static weir_status emit_mapped(weir_emitter *out, weir_item *item, weir_error *error)
{
    bool many = operator_of(out->stage)->ports.many;
    if (out->emitted++ && !many) {
        weir_item_free(item);
        return weir_fail(error, WEIR_FATAL, "[%s] emits several items for one without ports.many",
                         weir_stage_name(out->stage));
    }
    item->input = out->parent->input;
    item->arrival = out->parent->arrival;
    item->part = many ? out->next_part++ : out->parent->part;
    return batch_add(out->batch, item, out->input, error);
}

/* What a reduce passes on belongs to its input still. Anything else must not be lost if the input
 * that happened to set it off should fail, and so gets a stand-in. */
static weir_status emit_reduced(weir_emitter *out, weir_item *item, weir_error *error)
{
    job *job = out->job;
    if (out->parent && item->input == out->parent->input)
        return batch_add(out->batch, item, out->input, error);
    uint64_t number = out->input ? out->input->number : job->next_number;
    if (item->input == NO_INPUT) {
        item->input = number;
        item->arrival = wall_time();
        item->part = out->run->posts[out->stage->index].next_part++;
    }
    input *extra = input_new(number, item, out->run->feed_count);
    if (extra && input_list_add(&job->extras, &job->extra_count, extra))
        return batch_add(out->batch, item, extra, error);
    if (extra)
        input_free(extra, 0);
    weir_item_free(item);
    return weir_no_memory(error);
}

weir_status weir_emit(weir_emitter *out, weir_item *item, weir_error *error)
{
    if (!item)
        return weir_no_memory(error);
    if (out->samples)
        return rehearsal_take(out->run, out->feed, item, error);
    if (out->feed)
        return feed_item(out->run, out->feed, item, INFINITY, error);
    return out->stage->op->role == ROLE_REDUCE ? emit_reduced(out, item, error)
                                               : emit_mapped(out, item, error);
}

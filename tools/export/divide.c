/* Dividing the stages among Flink's operators. They stay together where they can, so that they
 * fuse, pixels stay on the device, and an input that fails does so on every branch. */
#include <sys/param.h>

#include "job.h"

static segment *begin_segment(job *job, const stage *head, segment *above)
{
    segment *added = &job->segments[job->segment_count++];
    *added = (segment){job->segment_count, head, .above = above};
    if (above)
        added->outlet = above->outlet_count++;
    return added;
}

/* Whether nothing else in the segment takes from what lies above this stage. */
static bool ends_chain(const stage *last)
{
    const stage *head = last->inputs[0]->segment->head;
    for (const stage *at = last; at != head; at = at->inputs[0])
        if (at->input_count != 1 || at->inputs[0]->consumer_count != 1)
            return false;
    return true;
}

/* Such a stage has a say in how far a JPEG is reduced as it is decoded. */
static bool sees_decoded_pixels(const stage *last)
{
    const stage *at = last->inputs[0];
    while (at->kind == COMPUTATION && (at->fields_only || is_word(at->op, "classify")))
        at = at->inputs[0];
    return at->kind == PICTURE_SOURCE;
}

/* An input's own bytes and the numbers of its parts do not pass from one worker to another. */
static bool needs_whole_input(const job *job, const stage *first)
{
    for (const stage *at = first; at < job->outline->stages + job->outline->stage_count; at++)
        if (names_files_by(at, "{part") ||
            (at->kind == FILE_SINK && is_word(key_of(at, "format"), "copy")))
            return true;
    return false;
}

static segment *segment_for(job *job, const stage *stage)
{
    segment *above = stage->inputs[0]->segment;
    int wanted = parallelism_of(stage);
    if (!wanted || !above->parallelism || wanted == above->parallelism) {
        above->parallelism = MAX(above->parallelism, wanted);
        return above;
    }
    if (ends_chain(stage) && !sees_decoded_pixels(stage) && !needs_whole_input(job, stage)) {
        segment *own = begin_segment(job, stage->inputs[0], above);
        own->receiver = stage;
        own->parallelism = wanted;
        return own;
    }
    above->parallelism = MIN(above->parallelism, wanted);
    note(
        "[%s] has to share an operator with stages of another parallelism; they get the lesser, %d",
        stage->name, above->parallelism);
    return above;
}

static weir_status place(job *job, stage *stage, weir_error *error)
{
    segment *above = stage->inputs[0]->segment;
    for (size_t port = 1; port < stage->input_count; port++)
        if (stage->inputs[port]->segment != above)
            return refuse(job->outline, stage, "from", error,
                          "a window lies between [%s] and [%s], which it joins",
                          stage->inputs[0]->name, stage->inputs[port]->name);
    if (stage->kind == WINDOW) {
        stage->segment = begin_segment(job, stage, above);
    } else if (stage->kind == REPORT) {
        stage->segment = above;
        stage->outlet = above->outlet_count++;
    } else {
        stage->segment = segment_for(job, stage);
    }
    return WEIR_OK;
}

weir_status divide(job *job, weir_error *error)
{
    stage *source = job->outline->stages;
    job->segments = allocate(job->outline->stage_count, sizeof *job->segments);
    source->segment = begin_segment(job, source, NULL);
    for (size_t i = 1; i < job->outline->stage_count; i++)
        TRY(place(job, &job->outline->stages[i], error));
    /* The results of a window are few. */
    for (segment *at = job->segments; at < job->segments + job->segment_count; at++)
        if (!at->parallelism)
            at->parallelism = at->above ? 1 : parallelism_of(source);
    return WEIR_OK;
}

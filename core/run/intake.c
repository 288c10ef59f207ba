/* A job's first step: loading its inputs and learning their sizes. Only then is it known how many
 * make a batch, so the rest are handed on as another job. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "host/decode.h"
#include "host/engine.h"
#include "plan/variant.h"
#include "run/journal/journal.h"

enum {
    MOST_ITEMS = 256,       /* in a batch that is sized in bytes */
    HUGE = 256 << 20,       /* bytes; a larger item goes alone, so that it also fails alone */
    MOST_GROWN = 192 << 20, /* bytes of a batch's largest value; see intake_learn */
    USUAL_LAUNCHES = 20,    /* of a batch; one that takes more is made larger, to pay for them */
};

static weir_status probe(const step *step, arrival *arrival, weir_error *error)
{
    weir_header header;
    TRY(probe_file(arrival->item, &step->decoding, &arrival->codec, &header, error));
    arrival->shape = step_decoded_shape(step, arrival->item, &header);
    arrival->scratch = header.scratch;
    if (header.device_scratch && step_device_form(step, arrival->codec))
        arrival->scratch += header.device_scratch + weir_shape_size(&arrival->shape);
    return WEIR_OK;
}

static weir_status examine(const job *job, size_t source, arrival *arrival, weir_error *error)
{
    arrival->shape = arrival->item->shape;
    const step *step = decode_step(job->plan, source);
    bool encoded = step && arrival->shape.payload == WEIR_BYTES;
    return encoded ? probe(step, arrival, error) : WEIR_OK;
}

static weir_status load(job *job, size_t source, arrival *arrival, weir_error *error)
{
    weir_stage *stage = job->run->feeds[source].stage;
    const weir_source *role = &operator_of(stage)->source;
    if (role->load)
        TRY(role->load(stage, arrival->item, error));
    return examine(job, source, arrival, error);
}

weir_status arrive_loaded(job *job, size_t source, input *input, const weir_item *file,
                          weir_error *error)
{
    arrival *arrival = &input->arrivals[source];
    weir_item_free(arrival->item);
    arrival->item = weir_item_copy(file);
    return arrival->item ? examine(job, source, arrival, error) : weir_no_memory(error);
}

/* Once it is under way, it is skipped only by some of the sinks. */
static bool goes_on(const input *input, size_t source)
{
    const arrival *arrival = &input->arrivals[source];
    return arrival->item && !input->failed && (!input->skipped || arrival->taken);
}

/* Does nothing for one that was loaded by the job that handed it on. */
static weir_status load_input(job *job, input *input, weir_error *error)
{
    for (size_t source = 0; source < job->run->feed_count; source++) {
        arrival *arrival = &input->arrivals[source];
        if (!goes_on(input, source) || arrival->shape.payload)
            continue;
        weir_status status = load(job, source, arrival, error);
        if (status == WEIR_DROPPED) {
            input->skipped = true;
            receipt_withdraw(input->receipt);
        }
        TRY(absorb(input, job->run->feeds[source].stage, status, error));
    }
    return WEIR_OK;
}

static footprint weigh(const job *job, const input *input, weir_shape *shapes)
{
    uint64_t files = 0;
    memset(shapes, 0, job->plan->value_count * sizeof *shapes);
    for (size_t source = 0; source < job->run->feed_count; source++) {
        const arrival *arrival = &input->arrivals[source];
        if (goes_on(input, source)) {
            shapes[source] = arrival->shape;
            files += arrival->codec ? arrival->item->shape.length + arrival->scratch : 0;
        }
    }
    footprint own = plan_footprint(job->plan, input->label, shapes);
    own.peak += files;
    return own;
}

static void warn_of_excess(weir_run *run, const input *input, uint64_t bytes)
{
    if (bytes > run->memory && !atomic_exchange(&run->warned_of_memory, true))
        engine_log(
            run->engine, WEIR_WARNING,
            "%s needs about %zu MiB, which is over the memory budget; such items go one at a "
            "time",
            weir_item_path(input->label), divide_up(bytes, MEBIBYTE));
}

void intake_learn(const job *job)
{
    const plan *plan = job->plan;
    uint64_t crossed = MAX(job->sent, job->fetched);
    if (!crossed || !job->memory || !plan->device || plan->device->info.type == WEIR_CPU)
        return;
    /* With other ranks, more batches are in flight, and the memory of each has to be pinned. */
    crossed += job->consigned_bytes / 2;
    size_t base = plan->batch_bytes * job->run->routing.current.batch_scale;
    double for_launches = MIN(MAX((double)job->launches / USUAL_LAUNCHES, 1), 4);
    double for_bus = for_launches * (double)base / (double)crossed;
    double for_memory = (double)job->run->memory / (double)(job->run->crew * job->memory);
    double bytes = MIN((double)job->largest * MIN(for_bus, for_memory), MOST_GROWN);
    job->route->growth = (size_t)MAX(bytes - (double)base, 0);
}

static bool has_room(const job *job, size_t count, const footprint *sum, const footprint *next)
{
    return count != job->most_items && next->largest <= HUGE &&
           sum->peak + next->peak <= job->run->memory &&
           (!job->most_bytes || sum->largest + next->largest <= job->most_bytes);
}

static weir_status take(job *job, input *input, weir_error *error)
{
    for (size_t source = 0; source < job->run->feed_count; source++) {
        arrival *arrival = &input->arrivals[source];
        if ((arrival->taken = goes_on(input, source)))
            TRY(batch_add(&job->batches[source], weir_item_copy(arrival->item), input, error));
    }
    return WEIR_OK;
}

/* Loads inputs until they make a batch, and counts those that do. A job that a reduce has seen
 * stays whole. */
static weir_status fill(job *job, weir_shape *shapes, size_t *taken, footprint *sum,
                        weir_error *error)
{
    size_t enough = job->plan->batch ? SIZE_MAX : job->batch_bytes;
    for (bool full = false; *taken < job->input_count && !full; ++*taken) {
        input *input = job->inputs[*taken];
        TRY(load_input(job, input, error));
        footprint own = weigh(job, input, shapes);
        if (*taken && !job->reduced && !has_room(job, *taken, sum, &own))
            break;
        warn_of_excess(job->run, input, own.peak);
        sum->largest += own.largest;
        sum->peak += own.peak;
        full = !job->reduced && (sum->largest >= enough || own.largest > HUGE);
        TRY(take(job, input, error));
    }
    return WEIR_OK;
}

/* With the lock held. */
static bool hand_on_rest(job *head, size_t keep)
{
    job *rest = job_new(head->run, route_for_rest(head));
    for (size_t i = keep; rest && i < head->input_count; i++) {
        if (!input_list_add(&rest->inputs, &rest->input_count, head->inputs[i])) {
            rest->input_count = 0;
            job_free(rest);
            return false;
        }
    }
    if (!rest)
        return false;
    rest->end_place = head->end_place;
    rest->place = head->end_place = head->place + keep;
    head->input_count = keep;
    schedule_add(head->run, rest);
    return true;
}

weir_status intake(job *job, weir_error *error)
{
    weir_run *run = job->run;
    const plan *plan = job->plan;
    if (!job->input_count || run->rank)
        return WEIR_OK;
    TRY(journal_take_off(job, error));
    double start = now();
    size_t taken = 0;
    footprint sum = {0};
    weir_shape *shapes = calloc(plan->value_count, sizeof *shapes);
    weir_status status = shapes ? fill(job, shapes, &taken, &sum, error) : weir_no_memory(error);
    free(shapes);
    TRY(status);
    job->memory = sum.peak;
    job->largest = sum.largest;
    double end = now();
    trace_span(run, "load", run->feeds[0].stage, start, end, taken);

    pthread_mutex_lock(&run->lock);
    run->posts[run->feeds[0].stage->index].seconds += end - start;
    run->totals.batches++;
    bool handed_on = foresee_routes(job) && (taken == job->input_count || hand_on_rest(job, taken));
    size_t bytes = job->most_bytes ? MIN(job->batch_bytes, job->most_bytes) : job->batch_bytes;
    job->route->batch_guess = MAX(MIN(divide_up(bytes * taken, sum.largest + 1), MOST_ITEMS), 1);
    pthread_mutex_unlock(&run->lock);
    return handed_on ? WEIR_OK : weir_no_memory(error);
}

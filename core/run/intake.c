/* A job's first step: loading its inputs and learning their sizes. Only then is it known how many
 * make a batch, so the rest are handed on as another job. */
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "host/decode.h"
#include "run/job.h"

enum {
    MOST_ITEMS = 256, /* in a batch that is sized in bytes */
    HUGE = 256 << 20, /* bytes; a larger item goes alone, so that it also fails alone */
};

static const step *decode_step(const plan *plan, size_t source)
{
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->kind == STEP_DECODE && step->inputs[0] == source)
            return step;
    return NULL;
}

static weir_status probe(const step *step, arrival *arrival, weir_error *error)
{
    weir_header header;
    TRY(probe_file(arrival->item, &step->decoding, &arrival->codec, &header, error));
    arrival->shape = step_decoded_shape(step, arrival->item, &header);
    return WEIR_OK;
}

static weir_status load(job *job, size_t source, arrival *arrival, weir_error *error)
{
    weir_stage *stage = job->run->feeds[source].stage;
    const weir_source *role = &operator_of(stage)->source;
    if (role->load)
        TRY(role->load(stage, arrival->item, error));
    arrival->shape = arrival->item->shape;
    const step *step = decode_step(job->plan, source);
    bool encoded = step && arrival->shape.payload == WEIR_BYTES;
    return encoded ? probe(step, arrival, error) : WEIR_OK;
}

/* Does nothing for one that was loaded by the job that handed it on. */
static weir_status load_input(job *job, input *input, weir_error *error)
{
    for (size_t source = 0; source < job->run->feed_count; source++) {
        arrival *arrival = &input->arrivals[source];
        if (arrival->item && !arrival->shape.payload && !input->failed && !input->skipped)
            TRY(absorb(input, job->run->feeds[source].stage, load(job, source, arrival, error),
                       error));
    }
    return WEIR_OK;
}

typedef struct weight {
    size_t payloads; /* once decoded */
    uint64_t memory;
} weight;

static weight add_weight(const job *job, const input *input, weight sum)
{
    /* A value is alive beside the one made from it, and a discrete device has its own copy. */
    size_t copies = MAX(job->plan->peak_copies, 2);
    for (size_t source = 0; source < job->run->feed_count; source++) {
        const arrival *arrival = &input->arrivals[source];
        if (!arrival->item || input->failed || input->skipped)
            continue;
        size_t size = weir_shape_size(&arrival->shape);
        sum.payloads += size;
        sum.memory += (uint64_t)size * copies + (arrival->codec ? arrival->item->shape.length : 0);
    }
    return sum;
}

/* Loads inputs until they make a batch, and counts those that do. */
static weir_status fill(job *job, size_t *taken, weight *sum, weir_error *error)
{
    size_t enough = job->plan->batch ? SIZE_MAX : job->plan->batch_bytes;
    for (bool huge = false; *taken < job->input_count && sum->payloads < enough && !huge;
         ++*taken) {
        input *input = job->inputs[*taken];
        TRY(load_input(job, input, error));
        weight more = add_weight(job, input, *sum);
        huge = more.payloads - sum->payloads > HUGE;
        if (*taken && (huge || more.memory > job->run->memory))
            break;
        *sum = more;
        for (size_t source = 0; source < job->run->feed_count; source++)
            if (input->arrivals[source].item && !input->failed && !input->skipped)
                TRY(batch_add(&job->batches[source], weir_item_copy(input->arrivals[source].item),
                              input, error));
    }
    return WEIR_OK;
}

/* With the lock held. */
static bool hand_on_rest(job *head, size_t keep)
{
    job *rest = job_new(head->run, head);
    for (size_t i = keep; rest && i < head->input_count; i++) {
        if (!input_list_add(&rest->inputs, &rest->input_count, head->inputs[i])) {
            rest->input_count = 0;
            job_free(rest);
            return false;
        }
    }
    if (!rest)
        return false;
    rest->first_number = head->first_number + keep;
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
    if (!job->input_count)
        return WEIR_OK;
    double start = now();
    size_t taken = 0;
    weight sum = {0};
    TRY(fill(job, &taken, &sum, error));
    job->memory = sum.memory;
    double end = now();
    trace_span(run, "load", run->feeds[0].stage, NULL, start, end, taken);

    pthread_mutex_lock(&run->lock);
    run->posts[run->feeds[0].stage->index].seconds += end - start;
    run->totals.batches++;
    run->batch_guess =
        MIN(divide_up(plan->batch_bytes, sum.payloads / MAX(taken, 1) + 1), MOST_ITEMS);
    bool handed_on = taken == job->input_count || hand_on_rest(job, taken);
    pthread_mutex_unlock(&run->lock);
    return handed_on ? WEIR_OK : weir_no_memory(error);
}

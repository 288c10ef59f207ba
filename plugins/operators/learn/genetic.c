/* Launching genetic.cl. The host sees a population before its first generation and after its last.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "genetic.h"

enum {
    LONGEST_SPAN = 500,  /* generations between looks at whether to stop */
    GOAL_SPAN = 20,      /* and at the goal, if there is one */
    ROWS_FOR_A_GENE = 5, /* with fewer, the rows do not settle every gene */
};

enum {
    FITTER,
    CHILD
};

/* Operations in a span, which keep a CPU busy for about a second. */
static const double SPAN_WORK = 5e10;
/* Enough that rounding errors in the moments never reward a huge gene. */
static const double LEAST_PENALTY = 1e-6;

/* One call's share of the algorithm. Terms and targets are centred, which takes a0 out of it. */
typedef struct evolution {
    const weir_stage *stage;
    const moments *moments;
    const population *before;
    size_t genes, length, size, first_target, outputs;
    double variance; /* of a target, on average, which errors on the device leave out */

    float *genes_after;
    uint32_t *order;
    uint64_t generations, owed;
    curve curve;
} evolution;

/* Of one generation. */
typedef struct brood {
    weir_memory *genes, *errors;
} brood;

typedef struct arena {
    weir_memory *form, *pulls, *order, *best;
    brood now, next;
} arena;

uint64_t chance(uint64_t seed, uint64_t number)
{
    uint64_t x = seed * 0xd1342543de82ef95 + (number + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++)
        x = (x ^ x >> 31) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}

size_t population_stride(const weir_stage *stage, const model *model)
{
    return padded((size_t)weir_key_int(stage, "population")) * padded(model_genes(model));
}

static size_t first_target(const model *model)
{
    return model_targets(model) == 2;
}

static bool populate(population *population, const weir_stage *stage, const model *model)
{
    size_t stride = population_stride(stage, model), genes = model_genes(model);
    float *all = reallocarray(population->genes, model_targets(model), stride * sizeof *all);
    if (!all)
        return false;
    uint64_t seed = chance((uint64_t)weir_key_int(stage, "seed"), 1);
    double reach = 0.1 / sqrt((double)genes);
    for (size_t i = population->targets * stride; i < model_targets(model) * stride; i++)
        all[i] = i % padded(genes) < genes
                     ? (float)(reach * ((double)(chance(seed, i) >> 40) / 0x1p23 - 1))
                     : 0;
    population->genes = all;
    population->targets = model_targets(model);
    return true;
}

static double penalty_of(const evolution *run)
{
    if (weir_key_given(run->stage, "penalty"))
        return weir_key_float(run->stage, "penalty");
    double genes_a_row = (double)run->genes / run->moments->sums[0];
    return genes_a_row * ROWS_FOR_A_GENE > 1 ? 0.05 * genes_a_row : LEAST_PENALTY;
}

static weir_memory *upload_form(weir_work *work, const evolution *run)
{
    size_t bytes = run->length * run->length * sizeof(float);
    float *form = weir_work_pinned(work, bytes);
    if (!form)
        return NULL;
    memset(form, 0, bytes);
    double penalty = penalty_of(run);
    for (size_t j = 0; j < run->genes; j++) {
        for (size_t k = 0; k <= j; k++) {
            double covariance = moments_covariance(run->moments, 1 + j, 1 + k);
            form[k * run->length + j] = (float)(k < j ? 2 * covariance : covariance + penalty);
        }
    }
    return weir_work_upload(work, form, bytes);
}

static weir_memory *upload_pulls(weir_work *work, const evolution *run)
{
    size_t count = run->outputs * run->length, target = 1 + run->genes + run->first_target;
    float *pulls = weir_work_pinned(work, count * sizeof *pulls);
    for (size_t i = 0; pulls && i < count; i++) {
        size_t j = i % run->length;
        pulls[i] =
            j < run->genes
                ? (float)(-2 * moments_covariance(run->moments, target + i / run->length, 1 + j))
                : 0;
    }
    return weir_work_upload(work, pulls, count * sizeof *pulls);
}

static size_t chromosomes_of(const evolution *run)
{
    return run->outputs * padded(run->size);
}

static arena arena_open(weir_work *work, const evolution *run)
{
    size_t column = chromosomes_of(run) * sizeof(float);
    const float *genes = run->before->genes + run->first_target * padded(run->size) * run->length;
    arena arena = {.form = upload_form(work, run)};
    arena.pulls = upload_pulls(work, run);
    arena.order = weir_work_scratch(work, column);
    arena.best = weir_work_scratch(work, LONGEST_SPAN * run->outputs * sizeof(float));
    arena.now.genes = weir_work_upload(work, genes, column * run->length);
    arena.now.errors = weir_work_scratch(work, column);
    arena.next.genes = weir_work_scratch(work, column * run->length);
    arena.next.errors = weir_work_scratch(work, column);
    return arena;
}

static weir_grid grid_of_litters(const weir_work *work, const evolution *run)
{
    size_t litter = weir_work_device(work)->type == WEIR_CPU ? BLOCK : 1;
    return grid_of_strips(work, padded(run->size) / litter, run->outputs);
}

static void assess(weir_work *work, const evolution *run, const arena *at)
{
    weir_grid grid = grid_of_litters(work, run);
    weir_work_launch(work, "assess", &grid,
                     WEIR_ARGS(WEIR_MEMORY_ARG(at->form), WEIR_MEMORY_ARG(at->pulls),
                               COUNT_ARG(run->length), WEIR_MEMORY_ARG(at->now.genes),
                               WEIR_MEMORY_ARG(at->now.errors)));
}

static void rank(weir_work *work, const evolution *run, const arena *at, size_t place_in_span)
{
    weir_grid grid = grid_of_strips(work, howmany(run->size, STRIP), run->outputs);
    weir_work_launch(work, "rank", &grid,
                     WEIR_ARGS(WEIR_MEMORY_ARG(at->now.errors), WEIR_MEMORY_ARG(at->order),
                               COUNT_ARG(run->size), WEIR_MEMORY_ARG(at->best),
                               COUNT_ARG(place_in_span)));
}

/* Where every child survives, wider steps would scatter the population. */
static void breed_span(weir_work *work, const evolution *run, arena *at, size_t count)
{
    const weir_stage *stage = run->stage;
    bool contested = weir_key_int(stage, "survival") == FITTER;
    uint64_t seed = chance((uint64_t)weir_key_int(stage, "seed"), 2);
    int64_t elite = weir_key_int(stage, "elite"), selection = weir_key_int(stage, "selection");
    int64_t rivals = weir_key_int(stage, "tournament");
    float crossover = (float)weir_key_float(stage, "crossover"),
          mutation = (float)weir_key_float(stage, "mutation");
    weir_grid grid = grid_of_litters(work, run);
    for (size_t i = 0; i < count; i++) {
        weir_work_launch(
            work, "breed", &grid,
            WEIR_ARGS(WEIR_MEMORY_ARG(at->form), WEIR_MEMORY_ARG(at->pulls), COUNT_ARG(run->length),
                      WEIR_MEMORY_ARG(at->now.genes), WEIR_MEMORY_ARG(at->now.errors),
                      WEIR_MEMORY_ARG(at->order), WEIR_MEMORY_ARG(at->next.genes),
                      WEIR_MEMORY_ARG(at->next.errors), COUNT_ARG(run->size), COUNT_ARG(run->genes),
                      COUNT_ARG(elite), COUNT_ARG(contested), COUNT_ARG(selection),
                      COUNT_ARG(rivals), WEIR_VALUE_ARG(float, crossover),
                      WEIR_VALUE_ARG(float, mutation),
                      WEIR_VALUE_ARG(float, contested ? 1.1F : 0.6F),
                      COUNT_ARG(chance(seed, run->generations + i))));
        brood past = at->now;
        at->now = at->next;
        at->next = past;
        rank(work, run, at, i);
    }
}

/* Reads the best errors of the last `count` rankings, the first of which was of that generation. */
static weir_status note_span(weir_work *work, evolution *run, const arena *at, float *best,
                             uint64_t first, size_t count)
{
    TRY(weir_work_read(work, at->best, 0, best, count * run->outputs * sizeof *best));
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t output = 0; output < run->outputs; output++)
            sum += *best++;
        curve_add(&run->curve, first + i, 1 - run->variance - sum / (double)run->outputs);
    }
    return WEIR_OK;
}

/* A stream that never ends is stopped as a matter of course, and finishes the window that it is in.
 */
static bool is_interrupted(const weir_stage *stage)
{
    return weir_stage_stopping(stage) && !weir_stage_request(stage)->endless;
}

static double variance_of(const evolution *run)
{
    double mean = 0;
    for (size_t i = 0, target = 1 + run->genes + run->first_target; i < run->outputs; i++)
        mean += moments_covariance(run->moments, target + i, target + i) / (double)run->outputs;
    return mean;
}

static weir_status evolve(weir_work *work, void *user)
{
    evolution *run = user;
    run->generations = run->before->generations;
    run->owed = run->before->owed;
    run->variance = variance_of(run);
    run->curve = run->before->curve;
    arena at = arena_open(work, run);
    float *best = weir_work_pinned(work, LONGEST_SPAN * run->outputs * sizeof *best);
    assess(work, run, &at);
    rank(work, run, &at, 0);
    TRY(note_span(work, run, &at, best, run->generations, 1));

    double goal =
        weir_key_given(run->stage, "goal") ? weir_key_float(run->stage, "goal") : INFINITY;
    double work_each = (double)(chromosomes_of(run) * (run->length * run->length + run->size));
    size_t span =
        (size_t)fmax(fmin(SPAN_WORK / work_each, isfinite(goal) ? GOAL_SPAN : LONGEST_SPAN), 1);
    while (run->owed && run->curve.latest < goal && !is_interrupted(run->stage)) {
        size_t count = MIN(span, run->owed);
        breed_span(work, run, &at, count);
        TRY(note_span(work, run, &at, best, run->generations + 1, count));
        run->generations += count;
        run->owed -= count;
    }
    run->owed = run->curve.latest < goal ? run->owed : 0;
    weir_work_read(work, at.order, 0, run->order, chromosomes_of(run) * sizeof *run->order);
    return weir_work_read(work, at.now.genes, 0, run->genes_after,
                          chromosomes_of(run) * run->length * sizeof(float));
}

static void adopt_fittest(const evolution *run, float *coefficients)
{
    for (size_t output = 0; output < run->outputs; output++, coefficients += 1 + run->genes) {
        size_t first = output * padded(run->size);
        const float *genes = run->genes_after + (first + run->order[first]) * run->length;
        double constant = moments_mean(run->moments, 1 + run->genes + run->first_target + output);
        for (size_t j = 0; j < run->genes; j++)
            constant -= genes[j] * moments_mean(run->moments, 1 + j);
        coefficients[0] = (float)constant;
        memcpy(coefficients + 1, genes, run->genes * sizeof *genes);
    }
}

weir_status population_evolve(population *population, const weir_stage *stage,
                              const moments *moments, model *model, weir_emitter *out,
                              weir_error *error)
{
    size_t genes = model_genes(model), outputs = model_outputs(model),
           stride = population_stride(stage, model);
    evolution run = {stage,
                     moments,
                     population,
                     genes,
                     padded(genes),
                     (size_t)weir_key_int(stage, "population"),
                     first_target(model),
                     .outputs = outputs};
    run.genes_after = calloc(outputs * stride, sizeof *run.genes_after);
    run.order = calloc(chromosomes_of(&run), sizeof *run.order);
    free(model->coefficients);
    model->coefficients = calloc(outputs * (1 + genes), sizeof *model->coefficients);
    bool is_ready =
        run.genes_after && run.order && model->coefficients && populate(population, stage, model);
    weir_status status = is_ready ? weir_compute(out, evolve, &run, error) : weir_no_memory(error);
    if (status == WEIR_OK) {
        adopt_fittest(&run, model->coefficients);
        memcpy(population->genes + run.first_target * stride, run.genes_after,
               outputs * stride * sizeof(float));
        population->generations = run.generations;
        population->owed = run.owed;
        population->curve = run.curve;
    }
    free(run.genes_after);
    free(run.order);
    return status;
}

double fitness_of(const model *model, const moments *moments)
{
    size_t genes = model_genes(model), outputs = model_outputs(model);
    double error = 0;
    for (size_t output = 0; output < outputs; output++) {
        const float *w = model->coefficients + output * (1 + genes);
        size_t target = 1 + genes + first_target(model) + output;
        error += moments_covariance(moments, target, target);
        for (size_t j = 1; j <= genes; j++) {
            double sum = -2 * moments_covariance(moments, target, j);
            for (size_t k = 1; k <= j; k++)
                sum += (k < j ? 2.0 : 1.0) * w[k] * moments_covariance(moments, j, k);
            error += w[j] * sum;
        }
    }
    return 1 - fmax(error, 0) / (double)outputs;
}

/* Sparse linear systems: an item is a right-hand side, and becomes the solution. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <weir/operator.h>
#include <weir/rows.h>

#include "gradients.cl.h"
#include "gradients.h"
#include "vectors.cl.h"

#define LARGEST_MATRIX_FILE ((size_t)1 << 32)

enum {
    ITERATIONS_TO_A_ROW = 10,
    MOST_SIDES = 65536, /* of one item */
};

static const weir_param params[] = {
    {"matrix", WEIR_PATH,
     "A Matrix Market file; else a tridiagonal matrix, as large as the input is long",
     .fallback = NULL},
    {"diagonal", WEIR_FLOAT, "Of the tridiagonal matrix", .fallback = "4", .min = 1e-30,
     .max = 1e30},
    {"beside", WEIR_FLOAT, "Its entries next to the diagonal", .fallback = "-1", .min = -1e30,
     .max = 1e30},
    {"tolerance", WEIR_FLOAT, "Stop when the residual is this share of the right-hand side",
     .fallback = "1e-10", .min = 1e-40, .max = 0.5},
    {"max_iterations", WEIR_INT, "Fail after this many; else ten for each row", .min = 1,
     .max = 4e9},
    {0},
};

static weir_status load_matrix(weir_stage *stage, weir_error *error)
{
    size_t size;
    char *text = weir_key_file(stage, "matrix", LARGEST_MATRIX_FILE, &size, error);
    if (!text)
        return error->status;
    market entries;
    weir_error cause;
    weir_status status = market_read((span){text, text + size}, &entries, &cause);
    free(text);
    bool is_read = status == WEIR_OK;
    if (is_read)
        status = matrix_from_entries(weir_stage_state(stage), &entries, &cause);
    free(entries.entries);
    if (status != WEIR_FAILED)
        return status == WEIR_OK ? WEIR_OK : weir_no_memory(error);
    return weir_key_error(stage, "matrix", error,
                          is_read ? "has the matrix %s, which %s" : "cannot read %s: %s",
                          weir_key_text(stage, "matrix"), cause.message);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    if (!weir_key_given(stage, "matrix")) {
        double diagonal = weir_key_float(stage, "diagonal");
        *(matrix *)weir_stage_state(stage) = (matrix){
            .scale = 1 / sqrt(diagonal), .beside = weir_key_float(stage, "beside") / diagonal};
        return WEIR_OK;
    }
    if (weir_key_given(stage, "diagonal") || weir_key_given(stage, "beside"))
        return weir_key_error(stage, "matrix", error,
                              "takes a matrix or diagonal and beside, not both");
    return load_matrix(stage, error);
}

static void release(weir_stage *stage)
{
    matrix_free(weir_stage_state(stage));
}

static weir_status shape_of_table(const weir_item *item, weir_shape *sides, weir_error *error)
{
    weir_rows rows;
    if (weir_item_rows(item, &rows, error) != WEIR_OK)
        return error->status;
    for (size_t i = 0; i < rows.width; i++)
        if (rows.columns[i].text)
            return weir_fail(error, WEIR_FAILED,
                             "column %zu (%s) is text, and so no right-hand side", i + 1,
                             rows.columns[i].name);
    *sides = (weir_shape){WEIR_TENSOR, .rank = rows.width > 1 ? 2 : 1, .dimensions = {rows.count}};
    sides->dimensions[1] = rows.width > 1 ? rows.width : 0;
    return WEIR_OK;
}

static size_t count_sides(const weir_shape *sides)
{
    return sides->rank > 1 ? sides->dimensions[1] : 1;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    const matrix *matrix = weir_stage_state(stage);
    if (inputs->payload != WEIR_TENSOR && shape_of_table(item, output, error) != WEIR_OK)
        return error->status;
    if (output->sample == WEIR_F16)
        return weir_fail(error, WEIR_FAILED, "a right-hand side cannot be in half precision");
    output->sample = WEIR_F64;
    uint64_t size = output->dimensions[0];
    if (output->rank < 1 || output->rank > 2 || !size || size > MARKET_LONGEST_SIDE ||
        !count_sides(output) || count_sides(output) > MOST_SIDES)
        return weir_fail(error, WEIR_FAILED,
                         "a right-hand side is a vector, or up to %d as columns, of 1 to %d rows",
                         MOST_SIDES, MARKET_LONGEST_SIDE);
    if (matrix->size && size != matrix->size)
        return weir_fail(error, WEIR_FAILED,
                         "the right-hand side has %" PRIu64 " rows, but the matrix has %u", size,
                         matrix->size);
    /* The least eigenvalue of a tridiagonal matrix is known. */
    if (2 * fabs(matrix->beside) * cos(M_PI / ((double)size + 1)) >= 1)
        return weir_fail(error, WEIR_FAILED,
                         "with %" PRIu64 " rows the matrix is not positive definite; make diagonal "
                         "at least twice as large as beside",
                         size);
    return WEIR_OK;
}

static equations describe(const weir_work *work, size_t index, size_t side)
{
    const weir_shape *input = weir_work_shape(work, index, 0);
    const weir_shape *output = weir_work_shape(work, index, WEIR_OUTPUT);
    const weir_column *column = weir_item_column(weir_work_input(work, index, 0), side);
    int64_t most = weir_key_int(weir_work_stage(work), "max_iterations");
    uint32_t size = (uint32_t)output->dimensions[0], width = (uint32_t)count_sides(output);
    return (equations){
        .input = weir_work_frame(work, index, 0)->offset +
                 (column ? column->offset : side * weir_sample_size(input->sample)),
        .output = weir_work_frame(work, index, WEIR_OUTPUT)->offset + side * sizeof(double),
        .size = size,
        .stride = column ? 1 : width,
        .output_stride = width,
        .sample = column ? column->sample : input->sample,
        .most_iterations = most ? (uint32_t)most : ITERATIONS_TO_A_ROW * size,
    };
}

static double residual_of(const progress *outcome)
{
    return outcome->is_loaded ? sqrt(outcome->squares / outcome->first_squares) : 0;
}

static void explain(weir_work *work, size_t index, const progress *outcome)
{
    if (outcome->verdict == EXHAUSTED)
        weir_work_fail(work, index,
                       "no convergence in %u iterations: the residual is %.3g; raise "
                       "max_iterations or tolerance",
                       outcome->iterations, residual_of(outcome));
    else if (outcome->verdict == INDEFINITE)
        weir_work_fail(work, index,
                       "no convergence: the matrix is not positive definite, as iteration %u shows",
                       outcome->iterations + 1);
    else
        weir_work_fail(
            work, index,
            "the right-hand side has a missing or infinite number, or is outside 1e-130 to 1e130");
}

/* The fields are those of the item's worst column. False when out of memory. */
static bool conclude(weir_work *work, size_t index, const progress *outcomes, size_t count)
{
    uint32_t iterations = 0;
    double residual = 0;
    for (const progress *outcome = outcomes; outcome < outcomes + count; outcome++) {
        if (outcome->verdict != SOLVED) {
            explain(work, index, outcome);
            return true;
        }
        iterations = outcome->iterations > iterations ? outcome->iterations : iterations;
        residual = fmax(residual, residual_of(outcome));
    }
    weir_item *solution = weir_work_output(work, index);
    return weir_item_set_field(solution, "iterations", weir_int(iterations)) &&
           weir_item_set_field(solution, "residual", weir_real(residual));
}

static size_t sides_of(const weir_work *work, size_t index)
{
    return count_sides(weir_work_shape(work, index, WEIR_OUTPUT));
}

static weir_status solve_all(weir_work *work, equations *systems, progress *outcomes)
{
    const weir_stage *stage = weir_work_stage(work);
    size_t count = 0;
    for (size_t i = 0; i < weir_work_count(work); i++)
        for (size_t side = 0; side < sides_of(work, i); side++)
            systems[count++] = describe(work, i, side);
    weir_status status =
        run_gradients(work, weir_stage_state(stage), weir_key_float(stage, "tolerance"), systems,
                      count, outcomes);
    for (size_t i = 0; i < weir_work_count(work) && status == WEIR_OK;
         outcomes += sides_of(work, i++))
        if (!conclude(work, i, outcomes, sides_of(work, i)))
            status = weir_no_memory(weir_work_error(work));
    return status;
}

static weir_status enqueue(weir_work *work)
{
    size_t count = 0;
    for (size_t i = 0; i < weir_work_count(work); i++)
        count += sides_of(work, i);
    equations *systems = calloc(count + 1, sizeof *systems);
    progress *outcomes = calloc(count + 1, sizeof *outcomes);
    weir_status status = systems && outcomes ? solve_all(work, systems, outcomes)
                                             : weir_no_memory(weir_work_error(work));
    free(systems);
    free(outcomes);
    return status;
}

static const weir_form forms[] = {
    {vectors_cl gradients_cl, enqueue, .extension = "cl_khr_fp64"},
    {0},
};

static const weir_operator solve = {
    .size = sizeof(weir_operator),
    .name = "solve",
    .help = "Solve a sparse linear system by conjugate gradients, for each column of the input\n"
            "The matrix must be symmetric and positive definite. The result is an array of "
            "doubles, with the fields iterations and residual; an item that does not converge "
            "fails. A device without double precision leaves the stage to one that has it.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_TENSOR | WEIR_TABLE}, .gives = WEIR_TENSOR},
    .map = {.forms = WEIR_FORMS(forms), .shape = shape},
    .state_size = sizeof(matrix),
    .prepare = prepare,
    .release = release,
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&solve));

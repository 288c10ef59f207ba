/* Maps that launch their own kernels: read-backs, refined shapes, tensors and tables. */
#include <stdlib.h>

#include <weir/operator.h>

#include "measure.cl.h"

static weir_status launch_each(weir_work *work, const char *kernel, const weir_arg *args,
                               size_t count)
{
    return weir_work_launch(work, kernel, &(weir_grid){.groups = {weir_work_count(work)}}, args,
                            count);
}

/* Attaches each item's largest byte, and returns them all. */
static uint32_t *find_peaks(weir_work *work)
{
    size_t count = weir_work_count(work);
    uint32_t *peaks = calloc(count, sizeof *peaks);
    weir_memory *found = weir_work_scratch(work, count * sizeof *peaks);
    launch_each(work, "peak", WEIR_ARGS(WEIR_MEMORY_ARG(found)));
    weir_work_read(work, found, 0, peaks, count * sizeof *peaks);
    for (size_t i = 0; i < count && peaks; i++)
        weir_item_set_field(weir_work_output(work, i), "peak", weir_int(peaks[i]));
    return peaks;
}

static weir_status enqueue_peak(weir_work *work)
{
    free(find_peaks(work));
    return WEIR_OK;
}

/* Goes on after a read-back: lifts each item until its peak is 250. */
static weir_status enqueue_lift(weir_work *work)
{
    static const uint32_t headroom = 5;
    size_t count = weir_work_count(work);
    uint32_t *amounts = find_peaks(work);
    for (size_t i = 0; i < count && amounts; i++)
        amounts[i] = 255 - amounts[i];
    weir_memory *uploaded = weir_work_upload(work, amounts, count * sizeof *amounts);
    free(amounts);
    weir_memory *constant = weir_work_constant(work, &headroom, sizeof headroom);
    return launch_each(work, "lift",
                       WEIR_ARGS(WEIR_MEMORY_ARG(uploaded), WEIR_MEMORY_ARG(constant)));
}

/* For these, the kernel has the operator's name. */
static weir_status enqueue_named(weir_work *work)
{
    return launch_each(work, weir_stage_name(weir_work_stage(work)), WEIR_NO_ARGS);
}

static weir_status one_sum_a_row(const weir_stage *stage, const weir_item *item,
                                 const weir_shape *inputs, weir_shape *output, weir_error *error)
{
    (void)stage, (void)item, (void)error;
    *output = (weir_shape){
        .payload = WEIR_TENSOR, .sample = WEIR_I32, .rank = 1, .dimensions = {inputs->height}};
    return WEIR_OK;
}

static const weir_form peak_forms[] = {{.source = measure_cl, .enqueue = enqueue_peak}, {0}};
static const weir_form lift_forms[] = {{.source = measure_cl, .enqueue = enqueue_lift}, {0}};
static const weir_form named_forms[] = {{.source = measure_cl, .enqueue = enqueue_named}, {0}};
static const char *const trim_failures[] = {"it is all black", NULL};

static const weir_operator operators[] = {
    {sizeof(weir_operator), "peak", .map = {.forms = WEIR_FORMS(peak_forms), .passes = true}},
    {sizeof(weir_operator), "lift", .map = {.forms = WEIR_FORMS(lift_forms)}},
    {sizeof(weir_operator), "trim",
     .map = {.forms = WEIR_FORMS(named_forms), .refines = true, .failures = trim_failures}},
    {sizeof(weir_operator), "row_sums", .ports = {.gives = WEIR_TENSOR},
     .map = {.forms = WEIR_FORMS(named_forms), .shape = one_sum_a_row}},
    {sizeof(weir_operator), "twice", .ports = {.takes = {WEIR_TABLE}},
     .map = {.forms = WEIR_FORMS(named_forms)}},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(operators, operators + 1, operators + 2, operators + 3,
                                        operators + 4));

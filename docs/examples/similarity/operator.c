/* The operator that propagates similarity. */
#include "elements.h"
#include "elements_propagate.cl.h"
#include "similarity.cl.h"

static const weir_param params[] = {
    {"steps", WEIR_INT, "How often similarity moves", .fallback = "10", .min = 0, .max = 100000},
    {"share", WEIR_FLOAT, "What a pair hands on in a step", .fallback = "0.25", .min = 0, .max = 1},
    {0},
};

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    elements_counts counts = propagate_count(item);
    if (counts.Element_similarity != counts.Element * counts.Element)
        return weir_fail(error, WEIR_FAILED, "each element needs a similarity to every one");
    return propagate_shape(stage, item, inputs, output, error);
}

static weir_status enqueue(weir_work *work)
{
    const weir_device_info *device = weir_work_device(work);
    bool cpu = device->type == WEIR_CPU;
    elements_counts most = propagate_begin(work);
    size_t items = weir_work_count(work), lanes = cpu ? 8 : 1;
    size_t sums = most.Element * (lanes + cpu) * sizeof(float);
    if (sums > device->local_memory)
        return weir_fail(weir_work_error(work), WEIR_FAILED, "too many elements for local memory");
    weir_memory *spare = weir_work_scratch(work, items * most.Element_similarity * sizeof(float));
    int32_t steps = (int32_t)weir_key_int(weir_work_stage(work), "steps"), to_spare = steps % 2;
    weir_arg args[] = {WEIR_MEMORY_ARG(spare),
                       WEIR_VALUE_ARG(uint64_t, most.Element_similarity),
                       {.kind = WEIR_ARG_VALUE, .size = sizeof to_spare, .value = &to_spare},
                       WEIR_LOCAL_ARG(sums)};
    weir_grid grid = {.groups = {most.Element, items}, .group_size = {cpu ? 1 : 256}};
    weir_status status = weir_work_launch(work, "begin", &grid, args, 3);
    grid.groups[0] = (most.Element + lanes - 1) / lanes;
    while (steps--) {
        to_spare = steps % 2;
        status = weir_work_launch(work, "flow", &grid, args, 4);
    }
    return status;
}

static const weir_form forms[] = {
    {.source = elements_propagate_cl similarity_cl, .enqueue = enqueue},
    {0},
};

static const weir_operator propagate = {
    .size = sizeof(weir_operator),
    .name = "propagate",
    .help = "Spread the similarity of pairs of elements to neighbouring pairs",
    .params = WEIR_PARAMS(params),
    .ports.takes = {WEIR_TABLE},
    .map = {.forms = WEIR_FORMS(forms), .shape = shape},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&propagate));

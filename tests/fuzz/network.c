/* Lowering a model. Kernels trust their operands, so those must lie inside their buffers. */
#include "network.h"

enum {
    OPEN_SIDE = 8 /* for one that the model leaves open */
};

static void check_operand(const network *network, const layer *layer, const operand *operand)
{
    int64_t first = operand->offset, last = first;
    for (int i = 0; i < RANK; i++)
        *(operand->strides[i] < 0 ? &first : &last) +=
            (int64_t)operand->strides[i] * (layer->sides[i] - 1);
    EXPECT(first >= 0);
    if (operand->size)
        EXPECT(last < operand->size && operand->base + operand->size <= network->arena_size);
    else
        EXPECT((size_t)(operand->base + last) < network->weight_count);
}

static void check_network(const network *network)
{
    for (size_t i = 0; i < network->step_count; i++) {
        const layer *layer = &network->steps[i].layer;
        check_operand(network, layer, &layer->out);
        if (is_contraction(layer))
            continue;
        check_operand(network, layer, &layer->a);
        check_operand(network, layer, &layer->b);
        check_operand(network, layer, &layer->c);
    }
}

static void lower(workspace *space, const graph *graph, bool as_picture)
{
    check_graph(space, graph, NULL);
    gives_logits(graph, NULL);
    sides input =
        graph->inputs->sides.rank == FREE ? (sides){2, {FREE, FREE}} : graph->inputs->sides;
    for (int i = 0; i < input.rank; i++)
        input.of[i] = input.of[i] != FREE ? input.of[i] : i ? OPEN_SIDE : 1;
    as_picture &= input.rank == 4;
    network made = lower_graph(space, graph, (purpose){input, as_picture, .halved = as_picture});
    check_network(&made);
}

weir_status lower_model(graph (*read)(workspace *space, const char *path), const char *data,
                        size_t size, weir_error *error)
{
    static workspace space; /* so that it keeps its value over the jump */
    space = (workspace){.error = error};
    if (setjmp(space.escape)) {
        workspace_free(&space);
        return error->status;
    }
    graph graph = read(&space, as_path(data, size));
    lower(&space, &graph, size % 2);
    workspace_free(&space);
    return WEIR_OK;
}

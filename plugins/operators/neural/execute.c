/* Launching a network's steps. */
#include "neural.h"

enum {
    GROUP_SIZE = 64,
    /* Bytes of activations in one pass: a CPU wants them in its cache, and a GPU wants work. */
    CPU_ARENA = 32 << 20,
    GPU_ARENA = 512 << 20,
    GPU_SHARES = 64, /* of its memory, since each worker has an arena */
};

weir_grid grid_for(size_t count, size_t items)
{
    return (weir_grid){.groups = {howmany(count, GROUP_SIZE), items}, .group_size = {GROUP_SIZE}};
}

static weir_grid grid_of(const layer *layer, size_t instances, bool on_cpu)
{
    if (is_contraction(layer)) {
        size_t pixels =
            instances * layer->images * (size_t)layer->down.outputs * (size_t)layer->across.outputs;
        size_t across = howmany(layer->width, TILE_PANELS * PANEL);
        if (on_cpu)
            return (weir_grid){.groups = {howmany(pixels, CPU_TILE_PIXELS), across, layer->groups}};
        return (weir_grid){.groups = {howmany(pixels, GPU_TILE_PIXELS) * across, 1, layer->groups},
                           .group_size = {GPU_TILE_PIXELS}};
    }
    size_t vectors = howmany(layer->sides[RANK - 1], on_cpu ? CPU_LANES : GPU_LANES);
    for (int i = 0; i < RANK - 1; i++)
        vectors *= layer->sides[i];
    return on_cpu ? (weir_grid){.groups = {howmany(vectors, CPU_VECTORS), instances}}
                  : grid_for(vectors, instances);
}

static weir_status launch_steps(const pass *pass)
{
    weir_work *work = pass->work;
    const network *network = pass->network;
    bool on_cpu = weir_work_device(work)->type == WEIR_CPU;
    weir_memory *weights =
        weir_work_constant(work, network->weights, network->weight_count * sizeof(float));
    weir_memory *halves =
        network->halves && !on_cpu
            ? weir_work_constant(work, network->halves, network->weight_count * sizeof(uint16_t))
            : NULL;
    weir_status status = WEIR_OK;
    for (const step *step = network->steps; step < network->steps + network->step_count; step++) {
        weir_grid grid = grid_of(&step->layer, pass->instances, on_cpu);
        status = weir_work_launch(work, step->kernel, &grid,
                                  WEIR_ARGS(WEIR_MEMORY_ARG(pass->arena), WEIR_MEMORY_ARG(weights),
                                            WEIR_MEMORY_ARG(halves),
                                            WEIR_VALUE_ARG(uint32_t, (uint32_t)pass->instances),
                                            STRUCT_ARG(step->layer)));
    }
    return status;
}

static port port_of(const terminal *terminal, const pass *pass, size_t packing, size_t first)
{
    size_t length = 1;
    for (int i = 0; i < terminal->sides.rank; i++)
        length *= (size_t)terminal->sides.of[i];
    return (port){terminal->base * pass->instances,
                  terminal->size,
                  (uint32_t)(length / packing),
                  (uint32_t)packing,
                  (uint32_t)first,
                  (uint32_t)(first + pass->count - 1),
                  0};
}

weir_status execute(weir_work *work, const network *network, size_t first, size_t end,
                    size_t packing, const route *route)
{
    const weir_device_info *device = weir_work_device(work);
    size_t each = network->arena_size * sizeof(float);
    size_t room =
        device->type == WEIR_CPU ? CPU_ARENA : MIN(GPU_ARENA, device->memory / GPU_SHARES);
    size_t all = howmany(end - first, packing);
    size_t passes = howmany(all, MAX(MIN(room, device->max_buffer) / each, 1));
    size_t most = howmany(all, passes);
    pass pass = {work, network, weir_work_scratch(work, most * each), .route = route};
    weir_status status = WEIR_OK;
    for (; first < end && status == WEIR_OK; first += pass.count) {
        pass.count = MIN(most * packing, end - first);
        pass.instances = howmany(pass.count, packing);
        pass.input = port_of(&network->input, &pass, packing, first);
        pass.output = port_of(&network->output, &pass, packing, first);
        if ((status = route->fill(&pass)) == WEIR_OK && (status = launch_steps(&pass)) == WEIR_OK)
            status = route->drain(&pass);
    }
    return status;
}

static weir_status fill_with_pictures(const pass *pass)
{
    return feed_into(pass->work, pass->route->feed, pass->arena, pass->input,
                     pass->instances * pass->input.packing);
}

weir_status execute_pictures(weir_work *work, const network *network,
                             const preparation *preparation, pass_function drain, void *user)
{
    feed feed;
    weir_status status = feed_begin(work, preparation, &feed);
    return status != WEIR_OK ? status
                             : execute(work, network, 0, weir_work_count(work),
                                       (size_t)network->input.sides.of[0],
                                       &(route){fill_with_pictures, drain, &feed, user});
}

/* Enqueueing conjugate gradients in rounds of many iterations, between which the host looks. */
#include <string.h>

#include "gradients.h"

enum {
    VECTORS = 5,
    GPU_GROUP_SIZE = 128,
    /* Rows and entries that are worth a work-group of their own. */
    GPU_GRAIN = 1024,
    CPU_GRAIN = 32768,
    GROUPS_TO_A_UNIT = 8,
    /* Iterations. Those after the last that is needed cost their launches and nothing else. */
    FIRST_ROUND = 24,
    LONGEST_ROUND = 256,
};

typedef struct solver {
    weir_work *work;
    weir_grid grid;
    double tolerance;
    weir_memory *systems, *states, *scratch, *sums;
    weir_memory *scales, *starts, *columns, *values;
    const matrix *matrix;
    size_t most_turns; /* by which every system has a verdict */
    uint32_t turn;     /* its lowest bit says which of a system's two states is the newer */
} solver;

#define STATE(self) \
    WEIR_MEMORY_ARG((self)->systems), WEIR_MEMORY_ARG((self)->states), \
        WEIR_MEMORY_ARG((self)->scratch)
#define MATRIX(self) \
    WEIR_MEMORY_ARG((self)->starts), WEIR_MEMORY_ARG((self)->columns), \
        WEIR_MEMORY_ARG((self)->values), WEIR_VALUE_ARG(double, (self)->matrix->beside)

#define SCALING(self) WEIR_MEMORY_ARG((self)->scales), WEIR_VALUE_ARG(double, (self)->matrix->scale)

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Where there is a system for each core, sharing one out only adds launches. */
static weir_grid choose_grid(const weir_device_info *device, size_t load, size_t count)
{
    bool is_cpu = device->type == WEIR_CPU;
    size_t units = device->compute_units ? device->compute_units : 1;
    size_t groups = is_cpu ? least(load / CPU_GRAIN + 1, (units + count - 1) / count)
                           : least(load / GPU_GRAIN + 1, units * GROUPS_TO_A_UNIT);
    return (weir_grid){.groups = {groups, count}, .group_size = {is_cpu ? 1 : GPU_GROUP_SIZE}};
}

static void send_matrix(solver *self)
{
    const matrix *matrix = self->matrix;
    if (!matrix->size)
        return;
    size_t start_count = count_slices(matrix->size) + 1;
    self->scales = weir_work_constant(self->work, matrix->scales, matrix->size * sizeof(double));
    self->starts = weir_work_constant(self->work, matrix->starts, start_count * sizeof(uint32_t));
    self->columns =
        weir_work_constant(self->work, matrix->columns, matrix->count * sizeof(uint32_t));
    self->values = weir_work_constant(self->work, matrix->values, matrix->count * sizeof(double));
}

static void place_systems(solver *self, equations *systems, size_t count)
{
    size_t doubles = 0, longest = 0;
    for (equations *system = systems; system < systems + count; system++) {
        system->scratch = doubles;
        doubles += SLICE * (1 + VECTORS * (count_slices(system->size) + 1));
        longest = system->size > longest ? system->size : longest;
        if (system->most_iterations >= self->most_turns)
            self->most_turns = (size_t)system->most_iterations + 1;
    }
    self->grid = choose_grid(weir_work_device(self->work), longest + self->matrix->count, count);
    self->systems = weir_work_upload(self->work, systems, count * sizeof *systems);
    self->scratch = weir_work_scratch(self->work, doubles * sizeof(double));
    self->sums = weir_work_scratch(self->work, count * self->grid.groups[0] * 2 * sizeof(double));
}

static weir_status launch_scaling(const solver *self, const char *kernel)
{
    /* As in the kernel `iterate`. */
    if (self->grid.groups[0] == 1 && weir_work_device(self->work)->type == WEIR_CPU)
        return WEIR_OK;
    return weir_work_launch(self->work, kernel, &self->grid, WEIR_ARGS(STATE(self), SCALING(self)));
}

static void enqueue_round(solver *self, size_t iterations)
{
    weir_arg sums = WEIR_MEMORY_ARG(self->sums),
             tolerance = WEIR_VALUE_ARG(double, self->tolerance);
    weir_arg turn = {WEIR_ARG_VALUE, sizeof self->turn, &self->turn, 0};
    if (self->grid.groups[0] == 1) {
        weir_work_launch(self->work, "iterate", &self->grid,
                         WEIR_ARGS(STATE(self), MATRIX(self), SCALING(self), tolerance, turn,
                                   WEIR_VALUE_ARG(uint32_t, LONGEST_ROUND)));
        self->turn++;
        return;
    }
    for (; iterations-- && self->turn < self->most_turns; self->turn++) {
        weir_work_launch(self->work, "multiply", &self->grid,
                         WEIR_ARGS(STATE(self), MATRIX(self), sums, turn));
        weir_work_launch(self->work, "update", &self->grid,
                         WEIR_ARGS(STATE(self), sums, tolerance, turn));
    }
}

weir_status run_gradients(weir_work *work, const matrix *matrix, double tolerance,
                          equations *systems, size_t count, progress *outcomes)
{
    solver self = {work, .tolerance = tolerance, .matrix = matrix};
    send_matrix(&self);
    place_systems(&self, systems, count);
    size_t bytes = 2 * count * sizeof(progress);
    progress *zeros = weir_work_pinned(work, bytes), *states = weir_work_pinned(work, bytes);
    if (!zeros || !states)
        return weir_work_error(work)->status;
    self.states = weir_work_upload(work, memset(zeros, 0, bytes), bytes);
    launch_scaling(&self, "begin");
    for (size_t running = count; running;) {
        enqueue_round(&self, least(FIRST_ROUND + self.turn / 2, LONGEST_ROUND));
        weir_status status = weir_work_read(work, self.states, 0, states, bytes);
        if (status != WEIR_OK)
            return status;
        running = 0;
        for (size_t i = 0; i < count; i++) {
            outcomes[i] = states[2 * i + self.turn % 2];
            running += outcomes[i].verdict == RUNNING;
        }
    }
    return launch_scaling(&self, "finish");
}
